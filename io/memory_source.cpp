#include "tilewave/io/memory_source.hpp"

#include <fmt/core.h>

#include <mutex>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"

namespace tilewave {
namespace {

class MemorySource final : public ImageSource {
 public:
  MemorySource(const ConstView& pixels, std::shared_ptr<const void> owner)
      : ImageSource({.kind = "memory", .levels = {{pixels.box.size(), pixels.format}}}),
        pixels_(pixels.placed_at({})),
        owner_(std::move(owner)) {}

  Index read(int /*level*/, const View& pixels, Scratch& /*scratch*/) const override {
    copy_pixels(pixels_, pixels);
    return 0;
  }
  const ConstView& pixels() const { return pixels_; }

 private:
  ConstView pixels_;
  std::shared_ptr<const void> owner_;
};

class DecodedOnce final : public ImageSource {
 public:
  using Decode = std::function<void(detail::ConstBytes, const View&)>;
  DecodedOnce(SourceInfo info, Decode decode)
      : ImageSource(std::move(info)), decode_(std::move(decode)) {}

  Index read(int /*level*/, const View& pixels, Scratch& /*scratch*/) const override {
    std::unique_lock lock(mutex_);
    const bool is_first = !pixels_;
    if (is_first) pixels_ = load();
    lock.unlock();
    copy_pixels(pixels_->view(), pixels);
    return is_first ? 1 : 0;
  }

 private:
  Raster load() const {
    const std::vector<std::byte> bytes = InputFile(info().path).read_all();
    Raster pixels(info().levels[0].size, info().levels[0].format);
    try {
      decode_(bytes, pixels.view());
    } catch (const Error& error) {
      fail_on(info().path, fmt::format("the picture is truncated or damaged ({})", error.what()),
              copy_again);
    }
    return pixels;
  }

  Decode decode_;
  mutable std::mutex mutex_;
  mutable std::optional<Raster> pixels_;
};

}  // namespace

SourcePtr memory_source(Raster pixels) {
  const auto owner = std::make_shared<const Raster>(std::move(pixels));
  return view_source(owner->view(), owner);
}

SourcePtr view_source(const ConstView& pixels, std::shared_ptr<const void> owner) {
  detail::check_view(pixels);
  return std::make_shared<MemorySource>(pixels, std::move(owner));
}

const ConstView* detail::pixels_in_memory(const ImageSource& source) {
  const auto* memory = dynamic_cast<const MemorySource*>(&source);
  return memory != nullptr ? &memory->pixels() : nullptr;
}

SourcePtr detail::decoded_once(SourceInfo info, DecodedOnce::Decode decode) {
  const ImageInfo& picture = info.levels[0];
  if (picture.size.pixels() > most_bytes_at_once / picture.format.pixel_bytes()) {
    fail_on(info.path,
            fmt::format("{} pixels take more than the 4 GiB allowed for a {} picture",
                        to_string(picture.size), info.kind),
            "convert it to a tiled TIFF");
  }
  return std::make_shared<DecodedOnce>(std::move(info), std::move(decode));
}

}  // namespace tilewave
