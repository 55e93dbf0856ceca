#pragma once

// Exchange with OpenCV. Only programs that include this need it: link opencv_core.

#include <opencv2/core.hpp>

#include "tilewave/tilewave.hpp"

/// A `cv::Mat` has two dimensions, or three for slices, rows and columns. Channels keep their
/// order, so convert BGR to RGB for the operations on colours.
namespace tilewave {
namespace detail {

/// In the order of `SampleType`.
constexpr std::array<int, 6> opencv_depths{-1, CV_8U, CV_16U, CV_16S, CV_32S, CV_32F};

}  // namespace detail

/// The same memory.
inline View view_of(const cv::Mat& mat) {
  const auto* depth =
      std::find(detail::opencv_depths.begin(), detail::opencv_depths.end(), mat.depth());
  if (depth == detail::opencv_depths.end() || mat.empty() || mat.dims > 3) {
    throw UsageError(
        "a cv::Mat must have pixels of 8U, 16U, 16S, 32S or 32F, in 2 or 3 dimensions");
  }
  const int rows = mat.dims - 2;
  return {reinterpret_cast<std::byte*>(mat.data),
          Box::of({mat.size[rows + 1], mat.size[rows], rows > 0 ? mat.size[0] : 1}),
          {static_cast<SampleType>(depth - detail::opencv_depths.begin()), mat.channels()},
          static_cast<Index>(mat.step[rows]),
          static_cast<Index>(mat.step[0])};
}

/// The same memory, of a flat image that is not binary.
inline cv::Mat mat_of(const View& pixels) {
  if (pixels.format.is_binary() || pixels.depth() > 1 || pixels.format.channels > CV_CN_MAX)
    throw UsageError("mat_of: takes a flat image of numbers; to_mat copies any other");
  const int depth = detail::opencv_depths.at(static_cast<int>(pixels.format.type));
  return {static_cast<int>(pixels.height()), static_cast<int>(pixels.width()),
          CV_MAKETYPE(depth, pixels.format.channels), pixels.data,
          static_cast<std::size_t>(pixels.row_stride)};
}

/// A copy. A mask becomes 0 and 255.
inline cv::Mat to_mat(const ConstView& pixels) {
  const bool is_mask = pixels.format.is_binary();
  if (pixels.format.channels > CV_CN_MAX)
    throw UsageError("a cv::Mat cannot have so many channels");
  const std::array sizes{static_cast<int>(pixels.depth()), static_cast<int>(pixels.height()),
                         static_cast<int>(pixels.width())};
  const int skipped = pixels.depth() > 1 ? 0 : 1;
  const int depth =
      is_mask ? CV_8U : detail::opencv_depths.at(static_cast<int>(pixels.format.type));
  cv::Mat mat(3 - skipped, sizes.data() + skipped, CV_MAKETYPE(depth, pixels.format.channels));
  const View copy = view_of(mat).placed_at(pixels.box.begin);
  if (!is_mask) copy_pixels(pixels, copy);
  for_each_row(pixels, [&](Index y, Index z) {
    for (Index x = 0; x < pixels.width() && is_mask; ++x)
      copy.row<std::uint8_t>(y, z)[x] = bits::test(pixels.row<Word>(y, z), x) ? 255 : 0;
  });
  return mat;
}

/// Shares the matrix's pixels, which must not change while a workflow reads them.
inline SourcePtr mat_source(const cv::Mat& mat) {
  return view_source(view_of(mat), std::make_shared<cv::Mat>(mat));
}

/// An operation on the CPU, from a function that returns a matrix as large as the one that it gets.
/// That is a copy of a part of one slice, with `halo` more pixels on each side, which are cut off
/// the result. If the function looks no further, and takes no notice of where a pixel lies, there
/// are no seams. It runs on several threads at once.
inline Operation mat_operation(const std::string& name, PixelFormat input, PixelFormat output,
                               Index halo, const std::function<cv::Mat(const cv::Mat&)>& function,
                               const Border& border = {}) {
  if (input.is_binary() || output.is_binary())
    throw UsageError(name + ": OpenCV has no binary type; take uint8");
  const auto kernel = [=](const KernelCall& call) {
    for (Index z = call.output.box.begin.z; z < call.output.box.end.z; ++z) {
      Box around = call.output.box.grown({halo, halo});
      around.begin.z = z;
      around.end.z = z + 1;
      const cv::Mat result = function(to_mat(call.inputs[0].part(around)));
      const View pixels = view_of(result).placed_at(around.begin);
      if (pixels.box != around || pixels.format != output) {
        throw UsageError(name + ": its function gave " + to_string(pixels.box.size()) +
                         " pixels of " + to_string(pixels.format) + ", not " +
                         to_string(around.size()) + " of " + to_string(output));
      }
      copy_pixels(pixels, call.output);
    }
  };
  return Operation(
      detail::declare_own(name, {input}, Stencil{output, {halo, halo}, border, kernel}));
}

/// As `segment_with`, for a function from a copy of a block with its halo to a matrix of labels.
inline Objects segment_with_mat(const std::string& name, const Image& image,
                                const std::function<cv::Mat(const cv::Mat&)>& function,
                                const SegmenterOptions& options = {}) {
  return segment_with(
      name, image,
      [function](const ConstView& pixels) {
        const cv::Mat labels = function(to_mat(pixels));
        return Raster(ConstView(view_of(labels)));
      },
      options);
}

}  // namespace tilewave
