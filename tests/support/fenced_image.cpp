#include "support/fenced_image.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

namespace tilewave::test {
namespace {

constexpr std::byte untouched{0x5a};

Index page_bytes() { return sysconf(_SC_PAGESIZE); }

}  // namespace

FencedImage::FencedImage(Size size, PixelFormat format, int layout) {
  const Index row = format.row_bytes(size.width);
  const Index stride = row + format.row_bytes(3);
  const Index bytes = (size.height * size.depth - 1) * stride + row;
  room_bytes_ = round_up(bytes, page_bytes());
  room_ = static_cast<std::byte*>(mmap(nullptr, room_bytes_ + 2 * page_bytes(), PROT_NONE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) +
          page_bytes();
  mprotect(room_, room_bytes_, PROT_READ | PROT_WRITE);
  std::fill_n(room_, room_bytes_, untouched);
  view_ = {room_, Box::of(size), format, stride, stride * size.height};
  if (layout % 2 == 0) view_.data += room_bytes_ - bytes;
  if (layout % 3 == 0) {
    view_.data += (size.height - 1) * stride;
    view_.row_stride = -stride;
  }
}

FencedImage::~FencedImage() { munmap(room_ - page_bytes(), room_bytes_ + 2 * page_bytes()); }

SourcePtr FencedImage::source(const Raster& pixels, int layout) {
  const auto image = std::make_shared<FencedImage>(pixels.size(), pixels.format(), layout);
  copy_pixels(pixels.view(), image->view_);
  mprotect(image->room_, image->room_bytes_, PROT_READ);
  return view_source(image->view_, image);
}

Raster FencedImage::take_pixels() {
  Raster pixels(view_.box.size(), view_.format);
  copy_pixels(view_, pixels.view());
  for_each_row(view_, [&](Index y, Index z) {
    std::fill_n(view_.row<std::byte>(y, z), view_.format.row_bytes(view_.width()), untouched);
  });
  if (std::count(room_, room_ + room_bytes_, untouched) != room_bytes_)
    throw std::logic_error("bytes beside an image have been written to");
  return pixels;
}

}  // namespace tilewave::test
