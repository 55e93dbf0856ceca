#include <arrow/io/interfaces.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <cmath>
#include <cstring>
#include <unordered_set>

#include "tilewave/io/parquet/module.hpp"

namespace tilewave::detail {
namespace {

using Type = ParquetColumn::Type;
using parquet::schema::PrimitiveNode;

constexpr std::size_t rows_per_group = 1 << 15;

/// The coordinates are pixels, and without "crs" a reader would take them for degrees.
constexpr const char* geo_metadata =
    R"({"version":"1.1.0","primary_column":"geometry","columns":{"geometry":)"
    R"({"encoding":"WKB","geometry_types":["Polygon","MultiPolygon"],"crs":null}}})";

class Stream final : public arrow::io::OutputStream {
 public:
  explicit Stream(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  arrow::Status Write(const void* data, std::int64_t size) override {
    if (!is_closed_) write_({static_cast<const char*>(data), static_cast<std::size_t>(size)});
    position_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override {
    is_closed_ = true;
    return arrow::Status::OK();
  }
  bool closed() const override { return is_closed_; }

 private:
  std::function<void(std::string_view)> write_;
  std::int64_t position_ = 0;
  bool is_closed_ = false;
};

parquet::schema::NodePtr node_of(const ParquetColumn& column) {
  constexpr std::array stored{parquet::Type::FLOAT, parquet::Type::DOUBLE, parquet::Type::INT64,
                              parquet::Type::BOOLEAN, parquet::Type::BYTE_ARRAY};
  return PrimitiveNode::Make(
      column.name, parquet::Repetition::OPTIONAL, stored.at(static_cast<int>(column.type)),
      column.type == Type::text ? parquet::ConvertedType::UTF8 : parquet::ConvertedType::NONE);
}

template <class Number>
double take(std::string_view& row) {
  Number number;
  std::memcpy(&number, row.data(), sizeof number);
  row.remove_prefix(sizeof number);
  return number;
}

class Encoder final : public ParquetEncoder {
 public:
  explicit Encoder(const ParquetFile& file)
      : columns_(file.columns),
        has_geometry_(file.has_geometry),
        stream_(std::make_shared<Stream>(file.write)) {
    columns_.insert(columns_.begin(), {"id", Type::int64});
    values_.resize(columns_.size());
  }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  /// After a failure, Arrow's writer would still add its footer, to a file that may be gone.
  ~Encoder() override { std::ignore = stream_->Close(); }

  void add(std::string_view row) override {
    values_[0].push_back(++last_id_);
    for (std::size_t column = 1; column < columns_.size(); ++column) {
      values_[column].push_back(columns_[column].type == Type::float32 ? take<float>(row)
                                                                       : take<double>(row));
    }
    shapes_ += row;
    shape_ends_.push_back(shapes_.size());
    if (shape_ends_.size() == rows_per_group) write_group();
  }

  void finish() override {
    if (!shape_ends_.empty()) write_group();
    writer().Close();
  }

 private:
  bool has_few_values(std::size_t column) const {
    const std::size_t count = std::min<std::size_t>(values_[column].size(), 4096);
    const std::unordered_set<double> distinct(values_[column].data(),
                                              values_[column].data() + count);
    return 3 * distinct.size() < count;
  }

  /// The first rows choose each column's encoding.
  parquet::ParquetFileWriter& writer() {
    if (writer_) return *writer_;
    parquet::WriterProperties::Builder properties;
    properties.compression(parquet::Compression::ZSTD)->compression_level(1)->disable_dictionary();
    parquet::schema::NodeVector fields;
    for (std::size_t place = 0; place < columns_.size(); ++place) {
      const auto& [name, type, texts] = columns_[place];
      const auto path = std::make_shared<parquet::schema::ColumnPath>(std::vector{name});
      fields.push_back(node_of(columns_[place]));
      if (type == Type::text || (type != Type::boolean && has_few_values(place))) {
        properties.enable_dictionary(path);
      } else if (type != Type::boolean) {
        properties.encoding(path, type == Type::int64 ? parquet::Encoding::DELTA_BINARY_PACKED
                                                      : parquet::Encoding::BYTE_STREAM_SPLIT);
      }
    }
    if (has_geometry_) {
      fields.push_back(PrimitiveNode::Make("geometry", parquet::Repetition::REQUIRED,
                                           parquet::Type::BYTE_ARRAY));
      properties.disable_statistics("geometry");
    }
    writer_ = parquet::ParquetFileWriter::Open(
        stream_,
        std::static_pointer_cast<parquet::schema::GroupNode>(
            parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, fields)),
        properties.build(),
        has_geometry_ ? arrow::key_value_metadata({"geo"}, {geo_metadata}) : nullptr);
    return *writer_;
  }

  /// What is not finite becomes null.
  template <class Writer, class Convert>
  static void write(parquet::RowGroupWriter& group, const std::vector<double>& values,
                    const Convert& convert) {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector of bool has no data().
    const auto present = std::make_unique<typename Writer::T[]>(values.size());
    std::vector<std::int16_t> levels(values.size());
    for (std::size_t row = 0, count = 0; row < values.size(); ++row) {
      levels[row] = std::isfinite(values[row]) ? 1 : 0;
      if (levels[row] == 1)
        present[count++] = static_cast<typename Writer::T>(convert(values[row]));
    }
    static_cast<Writer*>(group.NextColumn())
        ->WriteBatch(std::ssize(values), levels.data(), nullptr, present.get());
  }

  static void write(parquet::RowGroupWriter& group, const ParquetColumn& column,
                    const std::vector<double>& values) {
    switch (column.type) {
      case Type::float32:
        return write<parquet::FloatWriter>(group, values, std::identity());
      case Type::float64:
        return write<parquet::DoubleWriter>(group, values, std::identity());
      case Type::int64:
        return write<parquet::Int64Writer>(
            group, values, [](double value) { return std::clamp(value, -9e18, 9e18); });
      case Type::boolean:
        return write<parquet::BoolWriter>(group, values, std::identity());
      case Type::text:
        return write<parquet::ByteArrayWriter>(group, values, [&](double value) {
          return std::string_view(column.texts.at(static_cast<std::size_t>(value) - 1));
        });
    }
  }

  void write_group() {
    parquet::RowGroupWriter& group = *writer().AppendRowGroup();
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      write(group, columns_[column], values_[column]);
      values_[column].clear();
    }
    if (has_geometry_) {
      std::vector<parquet::ByteArray> shapes;
      for (std::size_t begin = 0; const std::size_t end : shape_ends_) {
        shapes.emplace_back(std::string_view(shapes_).substr(begin, end - begin));
        begin = end;
      }
      static_cast<parquet::ByteArrayWriter*>(group.NextColumn())
          ->WriteBatch(std::ssize(shapes), nullptr, nullptr, shapes.data());
    }
    group.Close();
    shapes_.clear();
    shape_ends_.clear();
  }

  std::vector<ParquetColumn> columns_;
  bool has_geometry_;
  std::shared_ptr<Stream> stream_;
  std::unique_ptr<parquet::ParquetFileWriter> writer_;
  double last_id_ = 0;
  std::vector<std::vector<double>> values_;
  std::string shapes_;
  std::vector<std::size_t> shape_ends_;
};

}  // namespace

ParquetEncoder* tilewave_new_parquet_encoder(const ParquetFile& file) { return new Encoder(file); }

}  // namespace tilewave::detail
