#include "tilewave/core/resource.hpp"

#include <fmt/core.h>

#include <boost/crc.hpp>

namespace tilewave {

Resource::Resource(std::string name, std::vector<std::byte> bytes) {
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  // As in the xz format.
  const std::uint64_t crc =
      boost::crc<64, 0x42F0E1EBA9EA3693, ones, ones, true, true>(bytes.data(), bytes.size());
  contents_ = std::make_shared<const Contents>(
      Contents{std::move(name), fmt::format("{:016x}", crc), std::move(bytes)});
}

}  // namespace tilewave
