#include "tilewave/io/zarr/array.hpp"

#include <fmt/ranges.h>

#include <boost/endian/conversion.hpp>
#include <numeric>
#include <utility>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/text/whole_numbers.hpp"
#include "tilewave/io/zarr/codecs.hpp"

namespace tilewave::detail {
namespace {

using Json = nlohmann::json;
using Stored = std::vector<std::byte>;

struct StoredType {
  SampleType type;
  Stored (*convert)(const Stored&);  ///< Null if the bytes stay.
};

template <class From, class To>
Stored as_type(const Stored& bytes) {
  Stored result(bytes.size() / sizeof(From) * sizeof(To));
  const auto* from = reinterpret_cast<const From*>(bytes.data());
  std::transform(from, from + bytes.size() / sizeof(From), reinterpret_cast<To*>(result.data()),
                 [](From value) {
                   if constexpr (std::is_integral_v<To>) {
                     if (!std::in_range<To>(value))
                       throw UsageError(fmt::format("its value {} does not fit in int32", value));
                   }
                   return static_cast<To>(value);
                 });
  return result;
}

const std::map<std::string, StoredType> stored_types{
    {"b1", {SampleType::uint8}},
    {"u1", {SampleType::uint8}},
    {"u2", {SampleType::uint16}},
    {"i2", {SampleType::int16}},
    {"i4", {SampleType::int32}},
    {"f4", {SampleType::float32}},
    {"i1", {SampleType::int16, as_type<std::int8_t, std::int16_t>}},
    {"u4", {SampleType::int32, as_type<std::uint32_t, std::int32_t>}},
    {"i8", {SampleType::int32, as_type<std::int64_t, std::int32_t>}},
    {"u8", {SampleType::int32, as_type<std::uint64_t, std::int32_t>}},
    {"f8", {SampleType::float32, as_type<double, float>}}};

const std::map<std::string, std::string> version_3_types{
    {"bool", "b1"},   {"uint8", "u1"},   {"uint16", "u2"}, {"uint32", "u4"},
    {"uint64", "u8"}, {"int8", "i1"},    {"int16", "i2"},  {"int32", "i4"},
    {"int64", "i8"},  {"float32", "f4"}, {"float64", "f8"}};

std::optional<double> fill_value_in(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (value.is_null() || value.is_boolean()) return value == true ? 1 : 0;
  if (value == "NaN") return NAN;
  if (value == "Infinity" || value == "-Infinity")
    return value == "Infinity" ? INFINITY : -INFINITY;
  return std::nullopt;
}

/// A name alone stands for an object with that name.
std::string name_of(const Json& part) { return part.is_string() ? part : part.at("name"); }
Json settings_of(const Json& part) {
  return part.is_string() ? Json::object() : part.value("configuration", Json::object());
}

bool are_sides(const ZarrArray::Shape& sides, std::size_t axes) {
  return sides.size() == axes && std::all_of(sides.begin(), sides.end(), [](Index side) {
           return side >= 1 && side <= longest_side;
         });
}

}  // namespace

ZarrArray::ZarrArray(std::filesystem::path directory) : directory_(std::move(directory)) {
  const Json newer = read_zarr_json(directory_ / "zarr.json");
  const Json stated = newer.is_null() ? read_zarr_json(directory_ / ".zarray") : newer;
  if (stated.is_null()) fail_on(directory_, "this level is missing", copy_again);
  shape_ = whole_numbers(stated.at("shape"));
  if (!are_sides(shape_, shape_.size()) || shape_.size() > 8)
    refuse(fmt::format("its shape is {}",
                       fmt::join(stated.at("shape").get<std::vector<double>>(), " x ")));
  newer.is_null() ? read_version_2(stated) : read_version_3(stated);
  if (!stored_types.contains(stored_type_)) refuse("its samples are of the type " + stored_type_);
  for (const std::string& codec : codecs_) {
    if (!is_known_codec(codec)) refuse("it has the codec " + codec);
  }
  if (separator_ != "/" && separator_ != ".")
    refuse("its chunks' names are parted by " + separator_);
  const std::optional<double> fill = fill_value_in(stated.value("fill_value", Json()));
  if (!fill) refuse("its fill value is no plain number");
  fill_value_ = *fill;
}

void ZarrArray::refuse(const std::string& cause) const { fail_on(directory_, cause, convert_zarr); }

SampleType ZarrArray::type() const { return stored_types.at(stored_type_).type; }

void ZarrArray::read_version_2(const Json& stated) {
  const std::string type = stated.at("dtype");
  is_big_endian_ = type.starts_with('>');
  stored_type_ = type.substr(type.empty() ? 0 : 1);
  chunk_ = whole_numbers(stated.at("chunks"));
  separator_ = stated.value("dimension_separator", ".");
  if (!stated.value("filters", Json()).empty()) refuse("it has filters");
  if (!stated.at("compressor").is_null()) codecs_.push_back(stated.at("compressor").at("id"));
  std::vector<std::size_t> order(shape_.size());
  std::iota(order.begin(), order.end(), 0);
  if (stated.at("order") == "F") std::reverse(order.begin(), order.end());
  lay_out(order);
}

void ZarrArray::read_version_3(const Json& stated) {
  stored_type_ = name_of(stated.at("data_type"));
  if (version_3_types.contains(stored_type_)) stored_type_ = version_3_types.at(stored_type_);
  if (name_of(stated.at("chunk_grid")) != "regular") refuse("its chunks are not regular");
  if (!stated.value("storage_transformers", Json()).empty()) refuse("it has storage transformers");
  chunk_ = whole_numbers(settings_of(stated.at("chunk_grid")).at("chunk_shape"));
  const Json& keys = stated.at("chunk_key_encoding");
  const bool has_prefix = name_of(keys) == "default";
  if (!has_prefix && name_of(keys) != "v2") refuse("its chunks are named by " + name_of(keys));
  separator_ = settings_of(keys).value("separator", has_prefix ? "/" : ".");
  key_prefix_ = has_prefix ? 'c' + separator_ : "";
  std::vector<std::size_t> order(shape_.size());
  std::iota(order.begin(), order.end(), 0);

  Json codecs = stated.at("codecs");
  if (codecs.size() == 1 && name_of(codecs.at(0)) == "sharding_indexed") {
    const Json settings = settings_of(codecs.at(0));
    const Json& index = settings.at("index_codecs");
    const Shape shard = std::exchange(chunk_, whole_numbers(settings.at("chunk_shape")));
    if (!are_sides(shard, shape_.size()) || !are_sides(chunk_, shape_.size()))
      refuse("its shards do not suit its shape");
    sharding_ = {shard, settings.value("index_location", "end") == "start", index.size() == 2};
    double chunks = 1;
    for (std::size_t axis = 0; axis < shard.size(); ++axis) {
      if (shard[axis] % chunk_[axis] != 0) refuse("its chunks do not divide its shards");
      chunks *= static_cast<double>(sharding_->chunks[axis] /= chunk_[axis]);
    }
    if (chunks > 1e7 || index.size() > 2 ||
        settings_of(index.at(0)).value("endian", "") != "little" ||
        (sharding_->has_checksum && name_of(index.at(1)) != "crc32c"))
      refuse("its shards have an unusual index");
    codecs = settings.at("codecs");
  }
  read_codecs(codecs, order);
  lay_out(order);
}

void ZarrArray::read_codecs(const Json& codecs, std::vector<std::size_t>& order) {
  for (const Json& codec : codecs) {
    const std::string name = name_of(codec);
    if (name == "bytes") {
      is_big_endian_ = settings_of(codec).value("endian", "little") == "big";
    } else if (name == "transpose") {
      const Shape axes = whole_numbers(settings_of(codec).at("order"));
      std::vector<std::size_t> turned(axes.begin(), axes.end());
      if (!std::is_permutation(turned.begin(), turned.end(), order.begin(), order.end()))
        refuse("its axes are in no order");
      for (std::size_t& axis : turned) axis = order[axis];
      order = turned;
    } else {
      codecs_.push_back(name.starts_with("numcodecs.") ? name.substr(name.find('.') + 1) : name);
    }
  }
}

void ZarrArray::lay_out(const std::vector<std::size_t>& order) {
  if (!are_sides(chunk_, shape_.size())) refuse("its chunks do not suit its shape");
  strides_.resize(order.size());
  for (const std::size_t axis : std::vector(order.rbegin(), order.rend())) {
    strides_[axis] = static_cast<Index>(chunk_samples_);
    chunk_samples_ *= chunk_[axis];
    if (chunk_samples_ > most_bytes_at_once / sizeof(double))
      refuse("a chunk has over 2^29 samples");
  }
}

std::filesystem::path ZarrArray::file_of(Shape cell) const {
  for (std::size_t axis = 0; sharding_ && axis < cell.size(); ++axis)
    cell[axis] /= sharding_->chunks[axis];
  return directory_ / fmt::format("{}{}", key_prefix_, fmt::join(cell, separator_));
}

std::optional<Stored> ZarrArray::stored_bytes(const Shape& cell) const {
  const std::filesystem::path path = file_of(cell);
  // A link to nothing, or a folder that may not be read, is not the same as no chunk.
  std::error_code ignored;
  if (symlink_status(path, ignored).type() == std::filesystem::file_type::not_found)
    return std::nullopt;
  const InputFile file(path);
  if (!sharding_) return file.read_all();
  Index place = 0;
  Index count = 1;
  for (std::size_t axis = 0; axis < cell.size(); ++axis) {
    place = place * sharding_->chunks[axis] + cell[axis] % sharding_->chunks[axis];
    count *= sharding_->chunks[axis];
  }
  Stored index(16 * count + (sharding_->has_checksum ? 4 : 0));
  if (std::ssize(index) > file.size()) throw Error("it is truncated");
  file.read(sharding_->has_index_first ? 0 : file.size() - std::ssize(index), index);
  if (sharding_->has_checksum) index = decode_by("crc32c", index, index.size());
  const auto* entry = reinterpret_cast<const unsigned char*>(&index[16 * place]);
  const Index offset = boost::endian::load_little_s64(entry);
  const Index size = boost::endian::load_little_s64(entry + 8);
  if (offset == -1 && size == -1) return std::nullopt;
  if (offset < 0 || size < 0 || size > file.size() - offset) throw Error("it is truncated");
  Stored bytes(size);
  file.read(offset, bytes);
  return bytes;
}

Stored ZarrArray::converted(Stored bytes) const {
  const auto sample_bytes = static_cast<std::size_t>(stored_type_[1] - '0');
  const std::size_t size = chunk_samples_ * sample_bytes;
  // An inner codec's bytes may be a little more than the samples'.
  for (auto codec = codecs_.rbegin(); codec != codecs_.rend(); ++codec)
    bytes = decode_by(*codec, bytes, codec + 1 == codecs_.rend() ? size : size + size / 8 + 1024);
  if (bytes.size() != size) throw Error(fmt::format("it has {} bytes, not {}", bytes.size(), size));
  for (std::size_t at = 0; is_big_endian_ && at < size; at += sample_bytes)
    std::reverse(bytes.data() + at, bytes.data() + at + sample_bytes);
  const auto convert = stored_types.at(stored_type_).convert;
  return convert != nullptr ? convert(bytes) : bytes;
}

std::optional<Stored> ZarrArray::read_chunk(const Shape& cell) const {
  try {
    std::optional<Stored> bytes = stored_bytes(cell);
    return bytes ? std::optional(converted(*std::move(bytes))) : std::nullopt;
  } catch (const UsageError& error) {
    fail_on(file_of(cell), error.what(), "number the labels from 1, or convert it to float32");
  } catch (const Error& error) {
    throw DamagedChunk(fmt::format("{}: this chunk cannot be read ({}); {}", file_of(cell).string(),
                                   error.what(), copy_again));
  }
}

}  // namespace tilewave::detail
