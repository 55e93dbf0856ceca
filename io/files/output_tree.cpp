#include "tilewave/io/files/output_tree.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <fstream>

#include "tilewave/core/files/leftovers.hpp"
#include "tilewave/io/files/file.hpp"

namespace tilewave::detail {

namespace fs = std::filesystem;

OutputTree::OutputTree(const fs::path& destination)
    : destination_(destination),
      hidden_path_(temporary_name_in(destination.parent_path(), ".partial")) {
  if (mkdir(hidden_path_.c_str(), 0777) != 0) fail();
  cleanup_.emplace(hidden_path_);
}

OutputTree::OutputTree(fs::path destination, fs::path hidden_path)
    : destination_(std::move(destination)), hidden_path_(std::move(hidden_path)) {}

void OutputTree::fail() const {
  const bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  fail_on(destination_, fmt::format("cannot write ({})", system_cause()),
          is_full ? "free some space or choose another disk"
                  : "choose a directory that exists, and that all ranks can write to");
}

void OutputTree::write(const fs::path& relative, ConstBytes bytes) const {
  // The tree itself is never made here: it may have been removed after a failure.
  fs::path folder = hidden_path_;
  for (const fs::path& name : relative.parent_path()) {
    if (mkdir((folder /= name).c_str(), 0777) != 0 && errno != EEXIST) fail();
  }
  std::ofstream file(hidden_path_ / relative, std::ios::binary);
  file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  if (file.is_open()) file.close();
  if (file.fail()) fail();
}

void OutputTree::commit() const {
  const fs::path earlier = temporary_name_in(destination_.parent_path(), ".partial");
  const bool replaces = rename(destination_.c_str(), earlier.c_str()) == 0;
  if (rename(hidden_path_.c_str(), destination_.c_str()) != 0) {
    const int cause = errno;
    if (replaces) rename(earlier.c_str(), destination_.c_str());
    errno = cause;
    fail();
  }
  const TemporaryPath removed(earlier);
}

}  // namespace tilewave::detail
