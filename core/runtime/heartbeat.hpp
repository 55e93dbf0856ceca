#pragma once

#include <functional>
#include <future>
#include <string>

namespace tilewave::detail {

/// MPI waits for minutes on a host that has been cut off. So a thread of each rank beats to the
/// next rank, and listens to the one before. All ranks make one, and end it, together.
class Heartbeat {
 public:
  /// Calls `give_up` with the reason after so many seconds of silence, or for 0 never.
  Heartbeat(double seconds, std::function<void(const std::string&)> give_up);
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  ~Heartbeat() { stop_.set_value(); }

 private:
  std::promise<void> stop_;
  std::future<void> thread_;  ///< Waited for when it is destroyed.
};

}  // namespace tilewave::detail
