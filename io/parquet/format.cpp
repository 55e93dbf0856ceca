#include "tilewave/io/format.hpp"

#include <dlfcn.h>

#include <bit>

#include "tilewave/io/geojson/outline.hpp"
#include "tilewave/io/parquet/module.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave::detail {
namespace {

using Type = ParquetColumn::Type;

auto* load_module() {
  void* module = dlopen("libtilewave_parquet.so", RTLD_NOW | RTLD_LOCAL);
  void* entry = module != nullptr ? dlsym(module, "tilewave_new_parquet_encoder") : nullptr;
  if (entry == nullptr) {
    throw Error(std::string("the writer of Parquet cannot be loaded (") + dlerror() +
                "); install Tilewave again, or write CSV");
  }
  return reinterpret_cast<decltype(&tilewave_new_parquet_encoder)>(entry);
}

template <class Number>
void append(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void append_wkb(std::string& bytes, const std::vector<Polygon>& pieces, const ImageInfo& image) {
  const auto begin = [&](std::uint32_t kind, std::size_t parts) {
    append<std::uint8_t>(bytes, std::endian::native == std::endian::little ? 1 : 0);
    append(bytes, kind);
    append<std::uint32_t>(bytes, parts);
  };
  constexpr std::uint32_t polygon = 3;
  constexpr std::uint32_t multi_polygon = 6;
  if (pieces.size() != 1) begin(multi_polygon, pieces.size());
  for (const Polygon& piece : pieces) {
    begin(polygon, piece.size());
    for (const Ring& ring : piece) {
      append<std::uint32_t>(bytes, ring.size() + 1);
      for (std::size_t corner = 0; corner <= ring.size(); ++corner) {
        const PerAxis at = image.to_full_resolution(ring[corner < ring.size() ? corner : 0]);
        // In 256ths, most bytes of a double are 0, and so take next to no room.
        append(bytes,
               PerAxis{std::floor(256 * at.x + 0.5) / 256, std::floor(256 * at.y + 0.5) / 256});
      }
    }
  }
}

/// Seven digits are ample for a measurement, but not for a place on a slide.
Type type_of(const ColumnInfo& column) {
  if (column.type == ColumnType::boolean) return Type::boolean;
  if (column.type == ColumnType::integer) return Type::int64;
  const bool is_place = column.unit.starts_with("px") || column.name.starts_with("box_x") ||
                        column.name.starts_with("box_y");
  return is_place ? Type::float64 : Type::float32;
}

TableSink parquet_sink(const TableLayout& table) {
  static auto* const new_encoder = load_module();
  Columns named{"id", "geometry"};
  for (const ColumnInfo& column : table.columns) named.append({as_utf8(column.name)});
  ParquetFile file{.has_geometry = table.has_outlines};
  for (std::size_t place = 0; place < table.columns.size(); ++place) {
    const std::vector<std::string>& texts = table.texts[place];
    file.columns.push_back(
        {named[place + 2].name, texts.empty() ? type_of(table.columns[place]) : Type::text, texts});
  }
  TableSink sink{.needs_objects = table.has_outlines};
  sink.append_rest = [file, image = table.image](Object object, std::span<const double> values,
                                                 std::string& bytes, Scratch& scratch) {
    for (std::size_t place = 0; place < values.size(); ++place) {
      const auto& [name, type, texts] = file.columns[place];
      if (type == Type::float32) {
        append(bytes, static_cast<float>(values[place]));
      } else {
        append(bytes, type != Type::text || text_for(values[place], texts) ? values[place] : NAN);
      }
    }
    if (file.has_geometry) append_wkb(bytes, trace_outline(object, scratch), image);
  };
  sink.make_encoder = [file](std::function<void(std::string_view)> write) {
    const std::shared_ptr<ParquetEncoder> encoder(
        new_encoder({file.columns, file.has_geometry, std::move(write)}));
    return RowEncoder{[encoder](std::string_view row) { encoder->add(row); },
                      [encoder] { encoder->finish(); }};
  };
  return sink;
}

const Format parquet({.name = "Parquet", .suffixes = {".parquet"}, .write_table = parquet_sink});

}  // namespace
}  // namespace tilewave::detail
