#include "tilewave/codelets/objects/object_batch.cuh"

namespace tilewave::detail::cuda {

void paint_ids(std::span<const Object> objects, std::span<const Index> ids, const View& labels,
               Gpu& gpu) {
  constexpr Index threads_per_run = 16;
  std::vector<std::int32_t> narrow(ids.size());
  std::transform(ids.begin(), ids.end(), narrow.begin(), label_for);
  const std::int32_t* label = gpu.upload<std::int32_t>(narrow).data();
  const ObjectBatch batch(objects, gpu);
  for_each_item(gpu, {batch.run_count() * threads_per_run, 1}, [=] __device__(Point item) {
    const Index run = item.x / threads_per_run;
    const Box part = intersection(batch.run(run).box(), labels.box);
    if (part.empty()) return;
    const std::int32_t own = label[batch.object_of_run(run)];
    auto* row = labels.row<std::int32_t>(part.begin.y - labels.box.begin.y);
    for (Index x = part.begin.x + item.x % threads_per_run; x < part.end.x; x += threads_per_run)
      row[x - labels.box.begin.x] = own;
  });
}

}  // namespace tilewave::detail::cuda
