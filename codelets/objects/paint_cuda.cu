#include "tilewave/codelets/objects/object_batch.cuh"

namespace tilewave::detail::cuda {
namespace {

/// Sets each pixel of the objects that lies in the view to `value(object, x, y)`.
template <class T, class Value>
void paint(const ObjectBatch& batch, const View& pixels, Gpu& gpu, Value value) {
  constexpr Index threads_per_run = 16;
  for_each_item(gpu, {batch.run_count() * threads_per_run, 1}, [=] __device__(Point item) {
    const Index run = item.x / threads_per_run;
    const Box part = intersection(batch.run(run).box(), pixels.box);
    if (part.empty()) return;
    const Index object = batch.object_of_run(run);
    T* row = pixels.row<T>(part.begin.y - pixels.box.begin.y);
    for (Index x = part.begin.x + item.x % threads_per_run; x < part.end.x; x += threads_per_run) {
      row[x - pixels.box.begin.x] = value(object, x, part.begin.y);
    }
  });
}

}  // namespace

void paint_ids(std::span<const Object> objects, std::span<const Index> ids, const View& labels,
               Gpu& gpu) {
  std::vector<std::int32_t> narrow(ids.size());
  std::transform(ids.begin(), ids.end(), narrow.begin(), label_for);
  const std::int32_t* label = gpu.upload<std::int32_t>(narrow).data();
  paint<std::int32_t>(ObjectBatch(objects, gpu), labels, gpu,
                      [=] __device__(Index object, Index, Index) { return label[object]; });
}

void paint_distance(Size image, std::span<const Object> objects, std::span<const Index> /*ids*/,
                    const View& distances, Gpu& gpu) {
  const ObjectBatch batch(objects, gpu);
  paint<float>(batch, distances, gpu, [=] __device__(Index object, Index x, Index y) {
    return distance_of(squared_distance(image, batch[object], x, y));
  });
}

}  // namespace tilewave::detail::cuda
