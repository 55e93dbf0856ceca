#include "tilewave/io/files/slide_parts.hpp"

#include <algorithm>
#include <fstream>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/openslide/dicom.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave {
namespace {

using detail::dicom_series;
namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored);
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (is_file(entry)) files.push_back(folder / entry.path().filename());
  }
  std::sort(files.begin(), files.end());
  return files;
}

/// A VMS or VMU file has lines such as "ImageFile(1,0)=name.jpg".
std::vector<fs::path> files_named_by(const fs::path& index) {
  std::vector<fs::path> files;
  std::ifstream text(index);
  for (std::string line; std::getline(text, line);) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    const fs::path file = index.parent_path() / trimmed(std::string_view(line).substr(equals + 1));
    if (is_file(file)) files.push_back(file);
  }
  return files;
}

/// Without the labels that lie within it, which are images of their own.
std::vector<fs::path> files_of_zarr(const fs::path& directory) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(directory, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().filename() == "labels" ||
        entry->path().filename().string().starts_with(".tilewave-"))
      entry.disable_recursion_pending();
    if (entry->is_regular_file(ignored)) files.push_back(*entry);
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace

bool is_zarr(const fs::path& path) {
  return is_file(path / "zarr.json") || is_file(path / ".zgroup") || is_file(path / ".zarray");
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return is_directory(path, ignored) && !is_zarr(path);
}

bool holds_dicom_slide(const fs::path& folder) {
  const std::vector<fs::path> files = files_in(folder);
  return std::any_of(files.begin(), files.end(), [](const fs::path& file) {
    return file.filename() != "DICOMDIR" && dicom_series(file);
  });
}

std::vector<fs::path> SlideParts::of(const fs::path& file) {
  if (is_zarr(file)) return files_of_zarr(file);
  if (const std::optional<std::string> series = dicom_series(file)) {
    const auto [folder, is_new] = folders_.try_emplace(file.parent_path());
    for (const fs::path& other : is_new ? files_in(file.parent_path()) : std::vector<fs::path>()) {
      if (const auto own = dicom_series(other)) folder->second[*own].push_back(other);
    }
    if (folder->second.contains(*series)) return folder->second.at(*series);
  }
  const std::string extension = extension_of(file);
  std::vector<fs::path> files;
  if (extension == ".mrxs") files = files_in(file.parent_path() / file.stem());
  std::erase_if(files, [](const fs::path& part) {
    return extension_of(part) != ".dat" && extension_of(part) != ".ini";
  });
  if ((extension == ".vms" || extension == ".vmu") && is_file(file)) files = files_named_by(file);
  files.insert(files.begin(), file);
  return files;
}

}  // namespace tilewave
