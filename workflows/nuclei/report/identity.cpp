#include "tilewave/workflows/nuclei/report/identity.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "tilewave/core/error.hpp"
#include "tilewave/io/files/slide_parts.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

std::mutex fingerprints_mutex;
std::map<std::string, std::string> fingerprints_by_stamp;

}  // namespace

Identity::Identity(fs::path path, std::optional<int> scene, std::vector<FileStamp> files)
    : path_(std::move(path)), scene_(scene), files_(std::move(files)) {
  std::string states;
  for (const FileStamp& file : files_)
    states +=
        fmt::format("{} {} {} {}\n", file.bytes, file.modified_ns, file.changed_ns, file.inode);
  stamp_ = fingerprint_of(states);
}

Index Identity::bytes() const { return FileStamp(path_).bytes; }

std::string Identity::fingerprint() const {
  std::unique_lock lock(fingerprints_mutex);
  if (fingerprints_by_stamp.contains(stamp_)) return fingerprints_by_stamp.at(stamp_);
  lock.unlock();
  const std::string fingerprint = fingerprint_of(files_);
  check_unchanged(files_);
  lock.lock();
  return fingerprints_by_stamp[stamp_] = fingerprint;
}

Json Identity::describe() const {
  const FileStamp named(path_);
  Json input{{"path", as_utf8(path_.string())},
             {"file",
              {{"bytes", named.bytes},
               {"modified_ns", named.modified_ns},
               {"fingerprint", fingerprint()},
               {"stamp", stamp_}}}};
  if (scene_) input["scene"] = *scene_;
  return input;
}

bool Identity::has_content_of(const Json& record) const {
  const Json& input = record.at("input");
  const Json& file = input.at("file");
  // Version 0.1 took the first scene, and no fingerprint.
  if (input.value("scene", Json(1)) != scene_.value_or(1)) return false;
  if (!file.value("fingerprint", Json()).is_string()) {
    const FileStamp named(path_);
    return file.value("bytes", Json()) == named.bytes &&
           file.value("modified_ns", Json()) == named.modified_ns;
  }
  if (file.value("stamp", Json()) == stamp_) {
    const std::lock_guard lock(fingerprints_mutex);
    fingerprints_by_stamp.try_emplace(stamp_, file.at("fingerprint").get<std::string>());
    return true;
  }
  try {
    return (files_.size() > 1 || file.value("bytes", Json()) == bytes()) &&
           file.at("fingerprint") == fingerprint();
  } catch (const Error&) {
    return false;
  }
}

bool Identity::is_slide_of(const Json& record) const {
  if (!has_content_of(record)) return false;
  const fs::path original = record.at("input").at("path").get<std::string>();
  std::error_code ignored;
  if (!exists(original, ignored) || equivalent(original, path_, ignored)) return true;
  const std::vector<fs::path> parts = SlideParts().of(original);
  return !Identity(original, scene_, {parts.begin(), parts.end()}).has_content_of(record);
}

}  // namespace tilewave::detail
