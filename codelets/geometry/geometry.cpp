#include "tilewave/codelets/geometry/geometry.hpp"

#include <fmt/core.h>

#include "tilewave/codelets/geometry/kernels.hpp"
#include "tilewave/codelets/geometry/size_rules.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

void move_on_cpu(const KernelCall& call) {
  copy_pixels(call.inputs[0].placed_at(call.output.box.begin), call.output);
}

void move_on_gpu(const CudaCall& call) {
  const PixelCopy all{call.inputs[0].placed_at(call.output.box.begin), call.output,
                      call.output.box};
  call.gpu.copy_pixels({&all, 1});
}

const Operation crop_operation({
    .name = "crop",
    .summary = "Cuts out a box",
    .inputs = {{"image"}},
    .parameters = {pixels_parameter("x", "of the first pixel"),
                   pixels_parameter("y", "of the first pixel"),
                   pixels_parameter("z", "of the first slice"), side_parameter("width"),
                   side_parameter("height"),
                   pixels_parameter("depth", "of the result; 0 takes all further slices")},
    .cost = 0.2,
    .build = [](const Call& call) -> Node {
      const ImageInfo& info = call.image().info();
      const Point corner{call.integer("x"), call.integer("y"), call.integer("z")};
      Size size{call.integer("width"), call.integer("height"), call.integer("depth")};
      if (size.depth == 0) size.depth = std::max<Index>(1, info.size.depth - corner.z);
      if (!Box::of(info.size).contains(Box::at(corner, size))) {
        call.refuse(fmt::format(
            "{} pixels from {}, {}{} do not lie within the image's {}", to_string(size), corner.x,
            corner.y, corner.z > 0 ? fmt::format(", {}", corner.z) : "", to_string(info.size)));
      }
      if (size == info.size) return call.image();
      const Affine shift =
          Affine::scaling({1, 1, 1}, {call.number("x"), call.number("y"), call.number("z")});
      return call.emit(Warp{info.mapped(size, shift),
                            [corner](const Box& box) { return box.moved(corner); }, move_on_cpu,
                            move_on_gpu});
    },
});

const Operation resize_operation({
    .name = "resize-area",
    .summary = "Resamples, by averaging over the area of each new pixel",
    .inputs = {{"image"}},
    .parameters = {side_parameter("width"), side_parameter("height")},
    .cost = per_byte(0.5),
    .build = [](const Call& call) -> Node {
      const ImageInfo& input = call.image().info();
      ImageInfo output =
          input.resampled({call.integer("width"), call.integer("height"), input.size.depth});
      if (input.format.is_binary()) {
        output.format = grey_format;
      } else if (output.size == input.size) {
        return call.image();
      }
      const AreaScaling scaling(input.size, output.size);
      return call.emit(Warp{output, [scaling](const Box& box) { return scaling.footprint(box); },
                            std::bind_front(cpu::resize_by_area, scaling),
                            bind_cuda<cuda::resize_by_area>(scaling)});
    },
});

const Operation thin_operation({
    .name = "thin-out",
    .summary = "Keeps evenly spaced pixels",
    .inputs = {{"image", numeric_types()}},
    .parameters = {{"most-pixels", "of a slice of the result", std::nullopt, 1, 1e18, true}},
    .cost = 0.05,
    .build = [](const Call& call) -> Node {
      const ImageInfo& input = call.image().info();
      const auto size_for = [&](Index step) {
        return Size{divide_up(input.size.width, step), divide_up(input.size.height, step),
                    input.size.depth};
      };
      Index step = 1;
      while (size_for(step).pixels() / input.size.depth > call.integer("most-pixels")) ++step;
      if (step == 1) return call.image();
      const auto footprint = [step](const Box& box) {
        return Box{{box.begin.x * step, box.begin.y * step, box.begin.z},
                   {(box.end.x - 1) * step + 1, (box.end.y - 1) * step + 1, box.end.z}};
      };
      return call.emit(Warp{input.resampled(size_for(step)), footprint,
                            std::bind_front(cpu::thin_out, step), bind_cuda<cuda::thin_out>(step)});
    },
});

const Operation keep_where_operation({
    .name = "keep-where",
    .summary = "Fills the image wherever a coarse mask is not set, and skips that work",
    .inputs = {{"image"}, mask_input("cells")},
    .parameters = {{"fill", "the value outside the cells", 0}},
    .cost = 0.1,
    .build =
        [](const Call& call) {
          if (call.image(1).size().depth > 1 || call.image(1).size().pixels() > Index{1} << 32) {
            call.refuse("the cells must be a flat image of at most 2^32 pixels");
          }
          return call.emit(Gate{call.number("fill")});
        },
});

const Operation keep_near_operation({
    .name = "keep-near",
    .summary = "Fills the cells of the image in which a mask is empty, and skips the work on them",
    .inputs = {{"image"}, mask_input()},
    .parameters = {{"cell", "the longest side of a cell, in pixels", 64, 1, longest_side, true},
                   {"fill", "the value of empty cells", 0}},
    .build = [](const Call& call) -> Node {
      const Size size = call.image(1).size();
      if (size.depth > 1 || call.image().size().depth > 1)
        call.refuse("takes flat images, not volumes");
      const Index cell = call.integer("cell");
      const Image shares =
          resize_by_area(cast(call.image(1), SampleType::float32), divide_up(size.width, cell),
                         divide_up(size.height, cell));
      return keep_where(call.image(), shares > 0, call.number("fill"));
    },
});

}  // namespace

Image crop(const Image& image, const Box& box) {
  if (box.depth() < 1) throw UsageError("crop: the box has no slice");
  return Image(crop_operation({image}, {{"x", box.begin.x},
                                        {"y", box.begin.y},
                                        {"z", box.begin.z},
                                        {"width", box.width()},
                                        {"height", box.height()},
                                        {"depth", box.depth()}}));
}

Image resize_by_area(const Image& image, Index width, Index height) {
  return Image(resize_operation({image}, {{"width", width}, {"height", height}}));
}

Image thin_out(const Image& image, Index most_pixels) {
  return Image(thin_operation({image}, {{"most-pixels", most_pixels}}));
}

Image keep_where(const Image& image, const Image& cells, double fill) {
  return Image(keep_where_operation({image, cells}, {{"fill", fill}}));
}

Image keep_near(const Image& image, const Image& mask, Index cell, double fill) {
  return Image(keep_near_operation({image, mask}, {{"cell", cell}, {"fill", fill}}));
}

}  // namespace tilewave
