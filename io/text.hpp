#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tilewave::detail {

/// As UTF-8 without a byte-order mark, with every line ended by a line feed alone.
std::string read_text(const std::filesystem::path& path);

/// Without the spaces around it, also those that do not break.
std::string_view trimmed(std::string_view text);
std::string lower_case(std::string text);
std::vector<std::string_view> lines_of(std::string_view text);

/// Comma, semicolon or tab: the one that cuts the line into most fields.
char separator_in(std::string_view line);
/// Trimmed, and without the quotes that a spreadsheet or R may have added.
std::vector<std::string> fields_of(std::string_view line, char separator);

/// To copy, compare or print JSON takes as much stack as it is deep.
bool nests_too_deeply(std::string_view json);

}  // namespace tilewave::detail
