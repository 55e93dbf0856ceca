#pragma once

#include <filesystem>

/// StarPU and Open MPI abort if they cannot write their own small files.
namespace tilewave::detail {

/// Creates the directory, and tries it with a file, since only that shows a full quota.
bool has_room(const std::filesystem::path& directory);

/// The first with room of `$TMPDIR` and the usual places. Throws an `Error` if there is none.
std::filesystem::path temporary_directory();

}  // namespace tilewave::detail
