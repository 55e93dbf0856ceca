#include "tilewave/core/runtime/ranks.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "tilewave/core/error.hpp"

namespace tilewave::detail {
namespace {

/// The message, after one letter for the kind of the error.
std::string describe(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const UsageError& error) {
    return std::string("U") + error.what();
  } catch (const std::bad_alloc&) {
    return "Ethe machine is out of memory; choose smaller tiles, or a budget that it can meet";
  } catch (const std::exception& error) {
    return std::string("E") + error.what();
  } catch (...) {
    return "Ean operation threw something that is not a std::exception";
  }
}

}  // namespace

void Ranks::agree(const std::exception_ptr& failure) {
  const std::vector<State> states = exchange(failure ? State::failed : State::working);
  const auto first_in = [&](State state) {
    return static_cast<int>(std::find(states.begin(), states.end(), state) - states.begin());
  };
  if (const int gone = first_in(State::leaving); gone < std::ssize(states)) {
    throw Error(fmt::format("rank {} ended before the others; see its own message", gone));
  }
  const int culprit = first_in(State::failed);
  if (culprit == std::ssize(states)) return;
  std::string message = culprit == rank() ? describe(failure) : "";
  broadcast_resized(message, culprit);
  if (message[0] == 'U') throw UsageError(message.substr(1));
  throw Error(message.substr(1));
}

void Ranks::together(const std::function<void()>& work) {
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  agree(failure);
}

void Ranks::leave() {
  const std::vector<State> all_leaving(count(), State::leaving);
  while (exchange(State::leaving) != all_leaving) {
  }
}

void Ranks::abort(const std::string& reason) const {
  fmt::print(stderr, "tilewave: rank {}: {}\n", rank(), reason);
  end_all_ranks();
  std::abort();
}

std::vector<std::byte> Ranks::concatenate_bytes(ConstBytes mine) {
  std::vector<std::byte> all(mine.begin(), mine.end());
  broadcast_resized(all, 0);
  return all;
}

}  // namespace tilewave::detail
