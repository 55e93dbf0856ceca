#pragma once

namespace tilewave {

/// Of OME-Zarr. More programs read the first, which is in Zarr 2; the second is in Zarr 3.
enum class ZarrVersion { v0_4, v0_5 };

/// How an image is written, where its format leaves a choice.
struct ImageOptions {
  ZarrVersion zarr_version = ZarrVersion::v0_4;
};

}  // namespace tilewave
