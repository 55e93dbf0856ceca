#include "tilewave/io/tiff/directory_writer.hpp"

#include <cmath>

namespace tilewave::detail {
namespace {

std::string little_endian(Index value, int width) {
  std::string bytes;
  for (int place = 0; place < width; ++place) bytes += static_cast<char>(value >> (8 * place));
  return bytes;
}

std::string padded(std::string bytes) {
  bytes.resize(round_up(std::ssize(bytes), 8));
  return bytes;
}

}  // namespace

std::string DirectoryWriter::header(Index first_directory) {
  return "II" + little_endian(43, 2) + little_endian(8, 4) + little_endian(first_directory, 8);
}

void DirectoryWriter::set(int tag, int type, int width, const std::vector<Index>& values) {
  Field& field = fields_[tag] = {type, std::ssize(values), ""};
  for (const Index value : values) field.value += little_endian(value, width);
}

void DirectoryWriter::set_fraction(int tag, double value) {
  const double denominator = std::clamp(std::floor(1e9 / value), 1.0, 1e9);
  set(tag, 5, 4, {std::llround(value * denominator), std::llround(denominator)});
  fields_[tag].count = 1;
}

void DirectoryWriter::set_text(int tag, const std::string& text) {
  fields_[tag] = {2, std::ssize(text) + 1, text + '\0'};
}

std::string DirectoryWriter::bytes(Index offset, Index next_directory) const {
  const Index values_offset = offset + round_up(16 + 20 * std::ssize(fields_), 8);
  std::string entries = little_endian(std::ssize(fields_), 8);
  std::string values;
  for (const auto& [tag, field] : fields_) {
    entries += little_endian(tag, 2) + little_endian(field.type, 2) + little_endian(field.count, 8);
    if (field.value.size() <= 8) {
      entries += padded(field.value);
    } else {
      entries += little_endian(values_offset + std::ssize(values), 8);
      values += padded(field.value);
    }
  }
  return padded(entries + little_endian(next_directory, 8)) + values;
}

}  // namespace tilewave::detail
