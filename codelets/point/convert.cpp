#include "tilewave/codelets/point/convert.hpp"

#include <fmt/core.h>

#include "tilewave/codelets/point/kernels.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Operation copy_operation({
    .name = "copy",
    .summary = "Changes nothing, and so converts between file formats",
    .inputs = {{"image"}},
    .build = [](const Call& call) { return call.input(0); },
});

const Operation cast_operation({
    .name = "cast",
    .summary = "Changes the type and keeps the values; integers round and saturate",
    .inputs = {{"image"}},
    .parameters = {type_choice.parameter(SampleType::float32)},
    .cost = per_byte(0.4),
    .build = [](const Call& call) -> Node {
      const PixelFormat format{type_choice.of(call), call.image().format().channels};
      if (format == call.image().format()) return call.image();
      if (!format.is_binary())
        return call.emit(Pointwise{format, cpu::convert, bind_cuda<cuda::convert>()});
      if (format.channels > 1) call.refuse("only one channel can become a mask");
      return call.image() != 0;
    },
});

const Operation look_up_operation({
    .name = "look-up",
    .summary = "Replaces every sample by its entry in a table",
    .inputs = {{"image", {SampleType::uint8, SampleType::uint16}}},
    .parameters = {array_parameter("table",
                                   "for 0, 1, 2 and so on; the last serves all higher samples"),
                   type_choice.parameter(SampleType::uint8)},
    .cost = per_byte(0.8),
    .build = [](const Call& call) -> Node {
      const SampleType type = type_choice.of(call);
      const std::vector<double> entries = call.array("table").values();
      if (type == SampleType::binary) {
        return cast(look_up(call.image(), entries, SampleType::float32), type);
      }
      Raster table({std::ssize(entries), 1}, {type});
      for (Index at = 0; at < std::ssize(entries); ++at) table.set({at, 0}, entries[at]);
      return call.emit(Pointwise{{type, call.image().format().channels},
                                 std::bind_front(cpu::look_up, table),
                                 bind_cuda<cuda::look_up>(table)});
    },
});

const Operation select_operation({
    .name = "select",
    .summary = "Takes the first image where the mask is set, and the second elsewhere",
    .inputs = {mask_input(), {"first"}, {"second"}},
    .cost = per_byte(0.4, 1),
    .build = [](const Call& call) -> Node {
      const PixelFormat format = call.image(1).format();
      if (format != call.image(2).format()) {
        call.refuse(fmt::format("first and second must be of one type, not {} and {}",
                                to_string(format), to_string(call.image(2).format())));
      }
      if (format.is_binary())
        return (call.image() & call.image(1)) | (~call.image() & call.image(2));
      return call.emit(Pointwise{format, cpu::choose, bind_cuda<cuda::choose>()});
    },
});

/// Channels without a name get their number, if any other has one.
std::vector<std::string> joined_names(const ImageInfo& first, const ImageInfo& second) {
  std::vector<std::string> names;
  if (first.channel_names.empty() && second.channel_names.empty()) return names;
  for (const ImageInfo* image : {&first, &second}) {
    for (int index = 0; index < image->format.channels; ++index)
      names.push_back(image->channel_names.empty() ? std::to_string(names.size())
                                                   : image->channel_names[index]);
  }
  return names;
}

const Operation join_operation({
    .name = "join-channels",
    .summary = "Puts the channels of the second image after those of the first",
    .inputs = {{"first", numeric_types()}, {"second", numeric_types()}},
    .cost = per_byte(0.8),
    .build =
        [](const Call& call) {
          const PixelFormat first = call.image().format();
          const PixelFormat second = call.image(1).format();
          if (first.type != second.type) {
            call.refuse(fmt::format("its inputs must be of one type, not {} and {}",
                                    to_string(first.type), to_string(second.type)));
          }
          return call.emit(Pointwise{{first.type, first.channels + second.channels},
                                     cpu::join_channels,
                                     bind_cuda<cuda::join_channels>()},
                           joined_names(call.image(0).info(), call.image(1).info()));
        },
});

}  // namespace

Image cast(const Image& image, SampleType type) {
  return Image(cast_operation({image}, {{"type", type_choice(type)}}));
}

Image look_up(const Image& image, const Array& table, SampleType type) {
  return Image(look_up_operation({image}, {{"table", table}, {"type", type_choice(type)}}));
}

Image select(const Image& mask, const Image& a, const Image& b) {
  return select_operation(mask, a, b);
}

Image join_channels(const std::vector<Image>& images) {
  if (images.empty()) throw UsageError("join-channels: there are no images");
  Image joined = images[0];
  for (const Image& image : std::span(images).subspan(1)) joined = join_operation(joined, image);
  return joined;
}

}  // namespace tilewave
