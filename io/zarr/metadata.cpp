#include "tilewave/io/zarr/metadata.hpp"

#include <fmt/core.h>

#include "tilewave/core/error.hpp"
#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave::detail {

using Json = nlohmann::json;

Json read_zarr_json(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!exists(file, ignored)) return nullptr;
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest_json)
      fail_on(file, fmt::format("its JSON is more than {} levels deep", deepest_json), copy_again);
    return true;
  };
  Json json = Json::parse(read_text(file), limit_depth, false);
  if (!json.is_object()) fail_on(file, "it is no valid JSON object", copy_again);
  return json;
}

Json ome_attributes_of(const std::filesystem::path& group) {
  const Json newer = read_zarr_json(group / "zarr.json");
  return newer.is_null() ? read_zarr_json(group / ".zattrs")
                         : newer.value("/attributes/ome"_json_pointer, Json());
}

}  // namespace tilewave::detail
