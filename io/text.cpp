#include "tilewave/io/text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <cctype>

#include "tilewave/io/file.hpp"
#include "tilewave/io/limits.hpp"

namespace tilewave::detail {
namespace {

std::string from_utf16(std::string bytes, const std::filesystem::path& path) {
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
  }
  if (unread > 0) fail_on(path, "its UTF-16 text cannot be read", "save it as UTF-8");
  text.resize(text.size() - room);
  return text;
}

void unify_line_ends(std::string& text) {
  std::size_t length = 0;
  char before = '\0';
  for (const char letter : text) {
    if (letter != '\n' || before != '\r') text[length++] = letter == '\r' ? '\n' : letter;
    before = letter;
  }
  text.resize(length);
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  const InputFile file(path);
  if (file.size() > most_text_bytes)
    fail_on(path, fmt::format("text may take at most {} GiB", most_text_bytes >> 30), "split it");
  std::string text(file.size(), '\0');
  file.read(0, std::as_writable_bytes(std::span(text)));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    text = from_utf16(std::move(text), path);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos)
    fail_on(path, "it is not plain text", "save it as uncompressed text in UTF-8");
  unify_line_ends(text);
  return text;
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t length = 0; length != text.size();) {
    length = text.size();
    for (const std::string_view space : {" ", "\t", "\u00a0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string lower_case(std::string text) {
  for (char& letter : text) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return text;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

char separator_in(std::string_view line) {
  char best = ',';
  for (const char other : {';', '\t'}) {
    if (fields_of(line, other).size() > fields_of(line, best).size()) best = other;
  }
  return best;
}

std::vector<std::string> fields_of(std::string_view line, char separator) {
  std::vector<std::string> fields(1);
  bool is_quoted = false;
  char before = separator;
  for (const char letter : line) {
    if (letter == '"') {
      if (!is_quoted && before == '"') fields.back() += letter;
      is_quoted = !is_quoted;
    } else if (letter == separator && !is_quoted) {
      fields.emplace_back();
    } else {
      fields.back() += letter;
    }
    before = letter;
  }
  for (std::string& field : fields) field = std::string(trimmed(field));
  return fields;
}

bool nests_too_deeply(std::string_view json) {
  Index depth = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < json.size() && depth <= deepest_json; ++at) {
    const char letter = json[at];
    if (letter == '\\') ++at;
    if (letter == '"') is_quoted = !is_quoted;
    if (!is_quoted && (letter == '[' || letter == '{')) ++depth;
    if (!is_quoted && (letter == ']' || letter == '}')) --depth;
  }
  return depth > deepest_json;
}

}  // namespace tilewave::detail
