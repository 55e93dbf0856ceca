#include "tilewave/graph/argument.hpp"

#include <fmt/core.h>

#include <charconv>

#include "tilewave/io/files/file_stamp.hpp"

namespace tilewave {
namespace {

std::string hash_of(const std::vector<Polygon>& polygons) {
  std::string bytes;
  for (const Polygon& polygon : polygons) {
    for (const std::vector<PerAxis>& ring : polygon) {
      bytes += fmt::format("{} {};", polygon.size(), ring.size());
      bytes.append(reinterpret_cast<const char*>(ring.data()), ring.size() * sizeof(PerAxis));
    }
  }
  return fingerprint_of(bytes);
}

}  // namespace

std::optional<double> Argument::number() const {
  if (const auto* number = std::get_if<double>(&value_)) return *number;
  if (array() != nullptr && array()->values().size() == 1) return array()->values()[0];
  const auto* text = std::get_if<std::string>(&value_);
  if (text == nullptr) return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), number);
  if (error != std::errc{} || end != text->data() + text->size()) return std::nullopt;
  return number;
}

std::string Argument::text() const {
  if (const auto* number = std::get_if<double>(&value_)) return fmt::format("{}", *number);
  if (array() != nullptr) return array()->text();
  if (polygons() != nullptr) return hash_of(*polygons());
  return resource() != nullptr ? resource()->hash() : std::get<std::string>(value_);
}

}  // namespace tilewave
