#include "tilewave/io/safetensors.hpp"

#include "tilewave/io/text/whole_numbers.hpp"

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
      const Index begin = whole_number(entry.at("data_offsets").at(0));
      const Index end = whole_number(entry.at("data_offsets").at(1));
      if (begin < 0 || begin > end || end > std::ssize(data)) throw Error("it is truncated");
      tensors[name] = {entry.at("dtype").get<std::string>(), whole_numbers(entry.at("shape")),
                       data.subspan(begin, end - begin)};
    }
  } catch (const nlohmann::json::exception&) {
    throw Error("its header is damaged");
  }
}

}  // namespace tilewave::detail
