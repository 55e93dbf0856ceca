#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tilewave {

/// As UTF-8 without a byte-order mark, with every line ended by a line feed alone. Bytes that are
/// no text become U+FFFD.
std::string read_text(const std::filesystem::path& path);

/// Replaces what is not UTF-8 by U+FFFD.
std::string as_utf8(std::string_view bytes);
inline bool has_lost_letters(std::string_view text) { return text.find("\ufffd") != text.npos; }

/// Without the spaces around it, also those that do not break.
std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// Unicode's forms NFC and NFD.
enum class Accents { composed, apart };
std::string with_accents(std::string_view text, Accents form);

}  // namespace tilewave
