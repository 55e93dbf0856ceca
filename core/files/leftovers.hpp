#pragma once

#include <filesystem>
#include <string>

/// A process that is killed cannot remove its temporary files. So their names tell who made them,
/// and a later process clears them away.
namespace tilewave {

/// A hidden name in the directory that no other has. The first call for a directory removes what
/// ended processes of this machine have left there, and what other machines left a week ago.
std::filesystem::path temporary_name_in(const std::filesystem::path& directory,
                                        const std::string& extension);

}  // namespace tilewave
