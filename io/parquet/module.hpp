#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

/// Between the library and libtilewave_parquet.so, which alone links Apache Arrow. That is 50 MB,
/// which a run without Parquet need not load, nor a program that has an Arrow of its own.
namespace tilewave::detail {

struct ParquetColumn {
  /// A row holds a `float` for the first, and a `double` for all others.
  enum class Type { float32, float64, int64, boolean, text };

  std::string name;
  Type type = Type::float64;
  std::vector<std::string> texts;  ///< For the values 1, 2 and so on.
};

struct ParquetFile {
  std::vector<ParquetColumn> columns;
  bool has_geometry = false;  ///< If so, each row ends with it, as WKB.
  std::function<void(std::string_view)> write;
};

/// Its functions throw what `write` does, or another `std::exception`.
class ParquetEncoder {
 public:
  virtual ~ParquetEncoder() = default;
  virtual void add(std::string_view row) = 0;
  virtual void finish() = 0;
};

/// The caller owns the result.
extern "C" ParquetEncoder* tilewave_new_parquet_encoder(const ParquetFile& file);

}  // namespace tilewave::detail
