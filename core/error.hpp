#pragma once

#include <stdexcept>
#include <string>

namespace tilewave {

/// Work that could not be done: a damaged file, a full disk. The message is one line.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A request that makes no sense: a wrong type, shape or parameter.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A fault in Tilewave itself.
class InternalError : public std::logic_error {
 public:
  explicit InternalError(const std::string& broken_rule)
      : std::logic_error("internal error, please report it: " + broken_rule) {}
};

namespace detail {

inline void ensure(bool holds, const char* broken_rule) {
  if (!holds) throw InternalError(broken_rule);
}

}  // namespace detail
}  // namespace tilewave
