#pragma once

#include <filesystem>
#include <optional>

#include "tilewave/core/resource.hpp"
#include "tilewave/graph/node.hpp"

/// Convolutional networks in 8-bit integers. docs/network.md describes their files.
namespace tilewave {

/// Throws an `Error` that names the file, if it is damaged or could not be run exactly.
Resource read_model(const std::filesystem::path& path);

/// The weights that are built into the library, for the nuclei of bright-field images.
Resource nuclei_model();
/// The same for the levels of a nuclear stain that glows, as `fluorescence_levels` gives them.
Resource fluorescence_model();

/// What a model's file says of it.
struct ModelInfo {
  int input_channels = 0;
  int output_channels = 0;
  std::string outputs;        ///< What those mean, if it says.
  std::optional<double> mpp;  ///< The pixel size that it was trained at.
};

ModelInfo describe_model(const Resource& model);

/// Runs a network on a flat `uint8` image, and gives `uint8` of the same size. Beyond its border,
/// the image is reflected. The arithmetic is exact, so every processor and GPU gives the same
/// bytes.
Image infer(const Image& image, const Resource& model = nuclei_model());

}  // namespace tilewave
