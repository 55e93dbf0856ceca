#include "tilewave/io/volume_writer.hpp"

#include "tilewave/io/picture.hpp"

namespace tilewave::detail {

VolumeWriter::VolumeWriter(const RowSink& sink, const ImageInfo& image)
    : image_(image.with_format(stored_format(image.format))),
      interleaved_(sink.is_planar ? 1 : image_.format.channels),
      header_(sink.header) {}

void VolumeWriter::write_rows(const ConstView& rows, Scratch& scratch, const Write& write) const {
  const PixelFormat together{image_.format.type, interleaved_};
  const Index bytes = together.pixel_bytes();
  const Index all_bytes = image_.format.pixel_bytes();
  for (Index z = rows.box.begin.z; z < rows.box.end.z; ++z) {
    const Scratch::Scope scope(scratch);
    const Box box = Box::at({0, rows.box.begin.y, z}, {rows.width(), rows.height()});
    const ConstView slice = as_stored(rows.part(box), scratch);
    const View packed = scratch.image(box, together);
    for (Index volume = 0; volume < all_bytes / bytes; ++volume) {
      if (bytes == all_bytes) copy_pixels(slice, packed);
      for (Index y = 0; y < box.height() && bytes != all_bytes; ++y) {
        for (Index x = 0; x < box.width(); ++x) {
          std::copy_n(slice.row<std::byte>(y) + x * all_bytes + volume * bytes, bytes,
                      packed.row<std::byte>(y) + x * bytes);
        }
      }
      const Index first_row = (volume * image_.size.depth + z) * image_.size.height + box.begin.y;
      write(std::ssize(header_) + first_row * packed.row_stride,
            {packed.data, static_cast<std::size_t>(packed.plane_stride)});
    }
  }
}

}  // namespace tilewave::detail
