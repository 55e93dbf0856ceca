#pragma once

#include "script.hpp"
#include "tape.hpp"

namespace tilewave::detail {

/// One step of a rehearsed run.
struct Note {
  script::Line line;
  std::string name;
  std::string model;
  TimeEstimate estimate;
  std::vector<script::Operand> operands;
  Index turn = 0;  ///< In the real run.
};
using Notes = std::deque<Note>;

/// Gives the tasks their times and sizes from the tape. The table's bytes are shared among the
/// tasks that write it, by the size of their inputs.
void add_measurements(Notes& notes, Tape& tape, Index table_bytes);
/// Turns the estimates into what calibrated models would expect.
void calibrate(Notes& notes);

}  // namespace tilewave::detail
