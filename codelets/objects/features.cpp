#include "tilewave/codelets/objects/features.hpp"

#include "tilewave/codelets/objects/kernels.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Operation measure_operation({
    .name = "measure",
    .summary = "Measures the position, shape and mean intensity of each object",
    .inputs = {objects_input(), {"image", numeric_types()}},
    .cost = 1,
    .build =
        [](const Call& call) {
          ImageInfo info = call.input(0).info();
          if (!info.mpp) info.mpp = call.image(1).info().mpp;
          return call.emit(Measure{basic_columns(info, call.image(1).format().channels),
                                   std::bind_front(cpu::measure, info),
                                   bind_cuda<cuda::measure>(info)});
        },
});

}  // namespace

std::vector<std::string> detail::basic_columns(const ImageInfo& image, int channels) {
  const std::string unit = image.mpp ? "_um" : "_px";
  std::vector<std::string> columns{"x", "y", "area", "area" + unit + "2"};
  for (const char* length :
       {"box_x", "box_y", "box_width", "box_height", "perimeter", "major_axis", "minor_axis"}) {
    columns.push_back(length + unit);
  }
  columns.insert(columns.end(), {"eccentricity", "orientation", "circularity", "extent"});
  for (int channel = 0; channel < channels; ++channel) {
    columns.push_back("mean_intensity" + (channels > 1 ? "_" + std::to_string(channel) : ""));
  }
  return columns;
}

Table measure(const Objects& objects, const Image& image) {
  return Table(measure_operation({objects, image}));
}

}  // namespace tilewave
