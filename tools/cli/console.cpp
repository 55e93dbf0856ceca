#include "cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "cli/quantities.hpp"

namespace tilewave::cli {
namespace {

constexpr const char* clear_line = "\r\033[K";

std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

}  // namespace

void print_problem(const std::string& message) {
  std::cerr << "tilewave: " + printable(message) + '\n';
}

void warn_of(const Report& report) {
  if (report.uncalibrated_ranks > 0 && report.uncalibrated_ranks < std::ssize(report.ranks)) {
    print_problem(
        fmt::format("warning: {} rank(s) have no measured speed, so none was used; run 'tilewave "
                    "calibrate' on all",
                    report.uncalibrated_ranks));
  }
  const std::vector<BadTile>& tiles = report.bad_tiles;
  for (auto first = tiles.begin(); first != tiles.end();) {
    const auto end = std::find_if(first, tiles.end(),
                                  [&](const BadTile& tile) { return tile.file != first->file; });
    print_problem(fmt::format(
        "warning: {}: {} bad tile(s) were taken as background, the first at x {}, y {} of level {}",
        first->file, end - first, first->box.begin.x, first->box.begin.y, first->level));
    first = end;
  }
}

Progress::Progress(std::string title, const CommonOptions& common)
    : title_(printable(std::move(title))),
      common_(common),
      is_terminal_(isatty(STDERR_FILENO) != 0),
      next_update_(is_terminal_ ? 0.5 : 10) {}

Progress::~Progress() { hide(); }

void Progress::hide() {
  if (has_bar_) std::cerr << clear_line;
  has_bar_ = false;
}

RunOptions Progress::run_options() {
  RunOptions options = common_.run;
  if (!common_.quiet) options.progress = [this](double share) { show(share); };
  return options;
}

void Progress::show(double share) {
  const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
  if (elapsed < next_update_) return;
  next_update_ = elapsed + (is_terminal_ ? 0.2 : std::max(10.0, elapsed / 5));
  std::string state = fmt::format("{:.0f}%", std::floor(100 * share));
  if (share > 0.03)
    state += fmt::format(", {} left", format_duration(elapsed * (1 - share) / share));
  if (!is_terminal_) {
    std::cerr << fmt::format("{}: {}\n", title_, state);
    return;
  }
  constexpr int width = 24;
  const std::string filled(static_cast<std::size_t>(share * width), '#');
  std::cerr << fmt::format("{}{:.28} [{:-<{}}] {}", clear_line, title_, filled, width, state);
  has_bar_ = true;
}

}  // namespace tilewave::cli
