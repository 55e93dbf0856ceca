#pragma once

#include <chrono>
#include <string>

#include "cli/commands.hpp"

namespace tilewave::cli {

/// One line on standard error, whatever a file's name holds.
void print_problem(const std::string& message);

/// One line for each file of which a run has left out tiles, and one if it has passed over speeds.
void warn_of(const Report& report);

/// On a terminal, a bar with the time left; in a log, a line now and then. Short work shows
/// neither.
class Progress {
 public:
  Progress(std::string title, const CommonOptions& common);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// They refer to this object.
  RunOptions run_options();
  /// Makes room for a line of other text.
  void hide();

 private:
  using Clock = std::chrono::steady_clock;
  void show(double share);

  std::string title_;
  const CommonOptions& common_;
  bool is_terminal_;
  bool has_bar_ = false;
  Clock::time_point start_ = Clock::now();
  double next_update_;  ///< Seconds after the start.
};

}  // namespace tilewave::cli
