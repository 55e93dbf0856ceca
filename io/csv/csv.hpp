#pragma once

#include <string>

namespace tilewave {

/// Quoted if need be, and never taken for a formula by a spreadsheet.
std::string csv_field(std::string text);

}  // namespace tilewave
