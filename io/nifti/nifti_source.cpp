#include "tilewave/io/nifti/nifti_source.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cstring>
#include <mutex>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/nifti/header.hpp"

namespace tilewave::detail {
namespace {

struct Unpacked {
  std::vector<std::byte> bytes;
  bool was_compressed = false;
  bool is_sound = false;
};

/// The file's first bytes, or as many as it has.
Unpacked unpack(const std::filesystem::path& path, Index count) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  Unpacked unpacked;
  if (!file) return unpacked;
  unpacked.bytes.resize(count);
  unpacked.bytes.resize(gzfread(unpacked.bytes.data(), 1, count, file.get()));
  gzgetc(file.get());  // At the end, this compares the checksum.
  int error = Z_OK;
  gzerror(file.get(), &error);
  unpacked.is_sound = error == Z_OK && std::ssize(unpacked.bytes) == count;
  unpacked.was_compressed = gzdirect(file.get()) == 0;
  return unpacked;
}

template <class Visit>
void visit_stored_type(NiftiSample sample, Visit visit) {
  const std::tuple<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t,
                   std::int32_t, std::uint64_t, std::int64_t, float, double>
      types;
  int place = 0;
  std::apply(
      [&](auto... zeros) { ((place++ == static_cast<int>(sample) ? visit(zeros) : void()), ...); },
      types);
}

class NiftiSource final : public ImageSource {
 public:
  NiftiSource(const std::filesystem::path& path, const NiftiHeader& header, bool is_compressed)
      : ImageSource({path, "NIfTI", {header.image}}),
        header_(header),
        file_(path),
        is_compressed_(is_compressed),
        end_(header.data_offset +
             header.image.size.pixels() * header.image.format.channels * header.sample_bytes) {
    if (is_compressed && end_ > most_bytes_at_once) {
      fail_on(path, "a compressed NIfTI is read whole, and this one takes more than 4 GiB",
              "unpack it with gunzip");
    }
    constexpr Index best_compression = 1032;
    if (end_ > file_.size() * (is_compressed ? best_compression : 1)) {
      fail_on(path, "the file is truncated: it ends before its pixels do", copy_again);
    }
  }

  Index read(int /*level*/, const View& pixels, Scratch& scratch) const override {
    const Size size = header_.image.size;
    const Index pixel_bytes = header_.sample_bytes * header_.interleaved;
    const Index stride = size.width * pixel_bytes;
    // To read across a short gap between rows costs less than another call.
    const Index rows = stride - pixels.width() * pixel_bytes <= 4096 ? pixels.height() : 1;
    const Scratch::Scope scope(scratch);
    const Bytes stored =
        scratch.array<std::byte>((rows - 1) * stride + pixels.width() * pixel_bytes);
    for (int channel = 0; channel < pixels.format.channels; channel += header_.interleaved) {
      for_each_row(pixels, [&](Index y, Index z) {
        const Point at =
            pixels.box.begin + Point{0, y, z + channel / header_.interleaved * size.depth};
        if (y % rows == 0)
          fetch(header_.data_offset + (at.z * size.height + at.y) * stride + at.x * pixel_bytes,
                stored);
        convert(stored.data() + y % rows * stride, pixels, y, z, channel);
      });
    }
    return 0;
  }

 private:
  void fetch(Index offset, Bytes bytes) const {
    if (!is_compressed_) return file_.read(offset, bytes);
    std::unique_lock lock(mutex_);
    if (!whole_) whole_ = unpack(info().path, end_);
    lock.unlock();
    if (!whole_->is_sound)
      fail_on(info().path, "the compressed file is truncated or damaged", copy_again);
    std::copy_n(whole_->bytes.begin() + offset, bytes.size(), bytes.begin());
  }

  void convert(std::byte* stored, const View& pixels, Index y, Index z, int channel) const {
    const Index count = pixels.width() * header_.interleaved;
    for (Index at = 0; at < count && header_.is_swapped; ++at) {
      std::reverse(stored + at * header_.sample_bytes, stored + (at + 1) * header_.sample_bytes);
    }
    visit_sample_type(pixels.format.type, [&]<class T>(T) {
      visit_stored_type(header_.sample, [&]<class Stored>(Stored) {
        const auto* from = reinterpret_cast<const Stored*>(stored);
        T* to = pixels.row<T>(y, z) + channel;
        const Index channels = pixels.format.channels;
        const Index together = header_.interleaved;
        if (std::is_same_v<T, Stored> && channels == together && header_.slope == 1 &&
            header_.intercept == 0) {
          std::memcpy(to, from, count * sizeof(T));
          return;
        }
        for (Index x = 0; x < pixels.width(); ++x) {
          for (Index at = 0; at < together; ++at)
            to[x * channels + at] = shown<T>(static_cast<double>(from[x * together + at]));
        }
      });
    });
  }

  template <class T>
  T shown(double stored) const {
    if (std::is_integral_v<T> && (stored < INT32_MIN || stored > INT32_MAX)) {
      fail_on(info().path, fmt::format("its value {} does not fit in int32", stored),
              "convert the file to floats");
    }
    return static_cast<T>(stored * header_.slope + header_.intercept);
  }

  NiftiHeader header_;
  InputFile file_;
  bool is_compressed_;
  Index end_;
  mutable std::mutex mutex_;
  mutable std::optional<Unpacked> whole_;
};

}  // namespace

bool is_nifti(const std::filesystem::path& path) {
  return starts_as_nifti(unpack(path, longest_nifti_header).bytes);
}

SourcePtr open_nifti(const std::filesystem::path& path) {
  const Unpacked start = unpack(path, longest_nifti_header);
  if (!starts_as_nifti(start.bytes)) return nullptr;
  return std::make_shared<NiftiSource>(path, parse_nifti_header(start.bytes, path),
                                       start.was_compressed);
}

}  // namespace tilewave::detail
