#include "tilewave/io/safetensors.hpp"

#include <array>
#include <nlohmann/json.hpp>

namespace tilewave::detail {

Safetensors::Safetensors(ConstBytes file) {
  std::uint64_t length = 0;
  if (file.size() <= sizeof length || file[sizeof length] != std::byte{'{'})
    throw Error("it is not a .safetensors file");
  std::memcpy(&length, file.data(), sizeof length);
  file = file.subspan(sizeof length);
  if (length > file.size()) throw Error("it is truncated");
  const ConstBytes data = file.subspan(length);
  try {
    const auto header =
        nlohmann::json::parse(std::string_view(reinterpret_cast<const char*>(file.data()), length));
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") {
        entry.get_to(metadata);
        continue;
      }
      const auto [begin, end] = entry.at("data_offsets").get<std::array<std::uint64_t, 2>>();
      if (begin > end || end > data.size()) throw Error("it is truncated");
      tensors[name] = {entry.at("dtype").get<std::string>(),
                       entry.at("shape").get<std::vector<Index>>(),
                       data.subspan(begin, end - begin)};
    }
  } catch (const nlohmann::json::exception&) {
    throw Error("its header is damaged");
  }
}

}  // namespace tilewave::detail
