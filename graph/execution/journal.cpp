#include "tilewave/graph/execution/journal.hpp"

#include <fmt/core.h>

#include <random>
#include <sstream>

#include <unistd.h>
#include "tilewave/io/files/file_stamp.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".tiles";
/// Every rank keeps them all open.
constexpr std::size_t most_files = 512;

struct Header {
  Journal::Key key;
  Index bytes = 0;
  std::array<char, 32> hash{};
};

std::array<char, 32> hash_of(const Journal::Key& key, ConstBytes bytes) {
  const auto text_of = [](ConstBytes all) {
    return fingerprint_of(std::string_view(reinterpret_cast<const char*>(all.data()), all.size()));
  };
  std::array<char, 32> hash{};
  fingerprint_of(text_of(std::as_bytes(std::span(&key, 1))) + text_of(bytes))
      .copy(hash.data(), hash.size());
  return hash;
}

std::string work_of(const JournalOptions& options) {
  return fingerprint_of(version() + ' ' + options.key) + '-';
}

/// The largest first.
std::vector<FileStamp> files_in(const fs::path& directory, const std::string& prefix) {
  std::vector<FileStamp> files;
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(directory, ignored)) {
    if (path.extension() == extension && path.filename().string().starts_with(prefix))
      files.emplace_back(path);
  }
  std::sort(files.begin(), files.end(),
            [](const FileStamp& a, const FileStamp& b) { return a.bytes > b.bytes; });
  return files;
}

}  // namespace

Index Journal::tile_in(const JournalOptions& options) {
  const std::string work = work_of(options);
  const std::vector<FileStamp> files = files_in(options.directory, work);
  if (!options.resume || files.empty()) return 0;
  return std::strtoll(files[0].path.filename().c_str() + work.size(), nullptr, 10);
}

Journal::Journal(const JournalOptions& options, Index tile, Ranks& ranks)
    : directory_(options.directory), prefix_(fmt::format("{}{}-", work_of(options), tile)) {
  std::random_device random;
  own_path_ = directory_ / fmt::format("{}{:08x}{:08x}{}", prefix_, random(), random(), extension);
  if (options.resume) read_earlier(ranks);
}

Journal::~Journal() { close(); }

void Journal::read_earlier(Ranks& ranks) {
  std::string names;
  if (ranks.rank() == 0) {
    for (const FileStamp& file : files_in(directory_, prefix_))
      names += file.path.filename().string() + '\n';
  }
  ranks.announce_text(names);
  std::vector<Index> unreadable;
  std::istringstream lines(names);
  for (std::string name; earlier_.size() < most_files && std::getline(lines, name);) {
    std::unique_ptr<InputFile>& file = earlier_.emplace_back();
    try {
      file = std::make_unique<InputFile>(directory_ / name);
      unreadable.push_back(0);
    } catch (const Error&) {
      unreadable.push_back(1);
    }
  }
  if (earlier_.empty()) return;
  ranks.sum(unreadable);
  std::vector<Record> own;
  ranks.together([&] {
    for (Index file = ranks.rank(); file < std::ssize(earlier_); file += ranks.count()) {
      if (unreadable[file] > 0) continue;
      const std::vector<Record> found = records_in(file);
      own.insert(own.end(), found.begin(), found.end());
    }
  });
  for (const Record& record : ranks.concatenate(own)) records_.emplace(record.key, record);
}

std::vector<Journal::Record> Journal::records_in(Index file) const {
  const InputFile& input = *earlier_[file];
  std::vector<Record> records;
  std::vector<std::byte> bytes;
  Header header;
  for (Index offset = sizeof header; offset <= input.size();
       offset += header.bytes + Index{sizeof header}) {
    input.read(offset - Index{sizeof header}, std::as_writable_bytes(std::span(&header, 1)));
    if (header.bytes <= 0 || header.bytes > std::min<Index>(input.size() - offset, INT32_MAX))
      break;
    bytes.resize(header.bytes);
    input.read(offset, bytes);
    if (hash_of(header.key, bytes) != header.hash) break;
    records.push_back({header.key, file, offset, header.bytes});
  }
  return records;
}

Task Journal::loading(const Key& key, const DatumPtr& datum) const {
  const Record& record = records_.at(key);
  Task task("journal: load", datum->owner());
  task.estimate.nanoseconds = static_cast<double>(record.bytes) / 2;
  task.body = [this, &record, output = task.write(datum)](TaskContext& context) {
    earlier_[record.file]->read(record.offset, context.resize(output, record.bytes));
  };
  return task;
}

Task Journal::saving(const Key& key, const DatumPtr& datum) {
  Task task("journal: save", datum->owner());
  task.estimate.nanoseconds_per_byte = 0.5;
  task.body = [this, key, input = task.read(datum)](TaskContext& context) {
    append(key, context.bytes(input));
  };
  return task;
}

void Journal::append(const Key& key, ConstBytes bytes) {
  const Header header{key, std::ssize(bytes), hash_of(key, bytes)};
  const std::lock_guard lock(writing_);
  if (own_path_.empty()) return;
  if (!own_.is_open()) {
    std::error_code ignored;
    fs::create_directory(directory_, ignored);
    own_.open(own_path_, std::ios::binary);
  }
  own_.write(reinterpret_cast<const char*>(&header), sizeof header);
  own_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  // On a full disk, the run does without, and the results get the room.
  if (!own_.flush()) close();
}

void Journal::close() {
  own_.close();
  std::error_code ignored;
  if (!own_path_.empty()) fs::remove(own_path_, ignored);
  own_path_.clear();
  rmdir(directory_.c_str());
}

void Journal::remove_all(Ranks& ranks) {
  ranks.together([&] {
    earlier_.clear();
    close();
  });
  if (ranks.rank() != 0) return;
  std::error_code ignored;
  for (const FileStamp& file : files_in(directory_, "")) fs::remove(file.path, ignored);
  close();
}

}  // namespace tilewave::detail
