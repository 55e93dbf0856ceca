#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/objects/kernels.hpp"
#include "tilewave/codelets/objects/shape.hpp"

namespace tilewave::detail::cpu {

void measure(const ImageInfo& image, Object object, std::span<const ConstView> images,
             std::span<double> row, Scratch& /*scratch*/) {
  ShapeSums sums{};
  vectorised([&] { sums.add_all(object); });
  describe_shape(image, object, sums, row);

  const std::span<double> means = row.last(images[0].format.channels);
  visit_sample_type(images[0].format.type, [&]<class T>(T) {
    for (int channel = 0; channel < std::ssize(means); ++channel) {
      means[channel] = static_cast<double>(sum_of_channel<T>(object, images[0], channel)) /
                       static_cast<double>(sums.area);
    }
  });
}

}  // namespace tilewave::detail::cpu
