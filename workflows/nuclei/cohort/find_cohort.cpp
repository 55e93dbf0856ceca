#include <nlohmann/json.hpp>

#include "tilewave/workflows/nuclei/cohort/directories.hpp"
#include "tilewave/workflows/nuclei/cohort/inputs.hpp"
#include "tilewave/workflows/nuclei/files.hpp"

namespace tilewave {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// As CBOR, which takes names in any bytes. No pixel size or scene is 0.
std::string packed(const Cohort& cohort) {
  Json all{Json::array(), Json::array(), cohort.sources};
  for (const CohortSlide& slide : cohort.slides)
    all[0].push_back({slide.input, slide.directory, slide.scene.value_or(0), slide.mpp.value_or(0),
                      slide.roi, slide.columns, slide.labels});
  for (const UnusedInput& unused : cohort.unused)
    all[1].push_back({unused.input, unused.kind, unused.reason, unused.source});
  std::string bytes;
  Json::to_cbor(all, bytes);
  return bytes;
}

template <class Number>
std::optional<Number> unless_zero(const Json& number) {
  return number == 0 ? std::nullopt : std::optional(number.get<Number>());
}

Cohort unpacked(const fs::path& directory, const std::string& bytes) {
  const Json all = Json::from_cbor(bytes);
  Cohort cohort{.directory = directory, .sources = all[2]};
  for (const Json& slide : all[0]) {
    cohort.slides.push_back({slide[0].get<fs::path>(), slide[1].get<fs::path>(),
                             unless_zero<int>(slide[2]), unless_zero<double>(slide[3]),
                             slide[4].get<fs::path>(), slide[5], slide[6].get<fs::path>()});
  }
  for (const Json& unused : all[1])
    cohort.unused.push_back(
        {unused[0].get<fs::path>(), unused[1], unused[2], unused[3].get<fs::path>()});
  return cohort;
}

}  // namespace

Cohort find_cohort(Runtime& runtime, const std::vector<fs::path>& inputs, const fs::path& directory,
                   const CohortOptions& options) {
  using namespace detail;
  std::string bytes;
  runtime.on_first_rank([&] {
    check_inputs_survive(inputs, cohort_outputs_in(directory));
    Cohort cohort = gather_inputs(inputs, directory, options);
    assign_directories(cohort);
    bytes = packed(cohort);
  });
  return unpacked(directory, runtime.from_first_rank(bytes));
}

}  // namespace tilewave
