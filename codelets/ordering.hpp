#pragma once

#include "tilewave/codelets/point/elementary.hpp"

/// Unsigned numbers in the order of the samples that they stand for. NaN comes last.
namespace tilewave::detail {

template <class T>
using Key = std::make_unsigned_t<std::conditional_t<std::is_floating_point_v<T>, int, T>>;

template <class T>
constexpr Key<T> highest_bit = Key<T>{1} << (8 * sizeof(T) - 1);

template <class T>
TILEWAVE_HOST_DEVICE bool is_number(T value) {
  return std::is_integral_v<T> || !std::isnan(static_cast<float>(value));
}

template <class T>
TILEWAVE_HOST_DEVICE Key<T> key_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = same_bits<Key<T>>(value);
    return is_number(value) ? bits ^ (bits < highest_bit<T> ? highest_bit<T> : ~0U) : ~0U;
  } else {
    return static_cast<Key<T>>(value) ^ (std::is_signed_v<T> ? highest_bit<T> : 0);
  }
}

template <class T>
TILEWAVE_HOST_DEVICE T value_of(Key<T> key) {
  if constexpr (std::is_floating_point_v<T>) {
    return same_bits<T>(key ^ (key < highest_bit<T> ? ~0U : highest_bit<T>));
  } else {
    return static_cast<T>(key ^ (std::is_signed_v<T> ? highest_bit<T> : 0));
  }
}

}  // namespace tilewave::detail
