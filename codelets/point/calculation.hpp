#pragma once

#include <optional>

#include "tilewave/codelets/point/elementary.hpp"
#include "tilewave/core/pixels/pixel.hpp"

/// The arithmetic on samples, for the CPU and the GPU alike.
namespace tilewave::detail {

enum class Operator {
  add,
  subtract,
  multiply,
  divide,
  minimum,
  maximum,
  // With a number only.
  subtract_from,
  divide_into,
  replace_nan,
  power,
  // Of one sample.
  invert,
  absolute,
  root,
  logarithm,
  exponential,
};

struct Calculation {
  Operator kind;
  std::optional<double> number;  ///< Stands for the second sample.
};

/// Holds any sum or difference of two `T`, and any `T` times a byte.
template <class T>
using Wider = std::conditional_t<std::is_floating_point_v<T>, double,
                                 std::conditional_t<(sizeof(T) < 4), int, Index>>;

/// `saturate` without branches, and from any type.
template <class T, class From>
TILEWAVE_HOST_DEVICE T narrow(From value) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    // Devices differ in the NaN that they make.
    return std::isnan(value) ? Limits::quiet_NaN() : static_cast<T>(value);
  } else if constexpr (std::is_floating_point_v<From>) {
    double rounded = std::isnan(value) ? 0 : std::floor(value + 0.5);
    rounded = rounded < Limits::lowest() ? Limits::lowest() : rounded;
    return static_cast<T>(static_cast<int>(rounded > Limits::max() ? Limits::max() : rounded));
  } else {
    using Wide = std::common_type_t<From, int>;
    return static_cast<T>(std::min<Wide>(std::max<Wide>(value, Limits::lowest()), Limits::max()));
  }
}

template <Operator Kind>
constexpr bool gives_fractions =
    Kind == Operator::multiply || Kind == Operator::divide || Kind == Operator::divide_into;

template <Operator Kind, class Number>
TILEWAVE_HOST_DEVICE Number calculated(Number a, Number b) {
  bool is_nan = false;
  if constexpr (std::is_floating_point_v<Number>) is_nan = std::isnan(a);
  switch (Kind) {
    case Operator::add:
      return a + b;
    case Operator::subtract:
      return a - b;
    case Operator::subtract_from:
      return b - a;
    case Operator::multiply:
      return a * b;
    case Operator::divide:
      return a / b;
    case Operator::divide_into:
      return b / a;
    case Operator::minimum:
      return a < b || is_nan ? a : b;
    case Operator::maximum:
      return a > b || is_nan ? a : b;
    default:
      return is_nan ? b : a;
  }
}

template <Operator Kind, class T>
struct OfTwo {
  TILEWAVE_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (std::is_floating_point_v<T> || Kind == Operator::minimum ||
                  Kind == Operator::maximum) {
      return narrow<T>(calculated<Kind>(a, b));
    } else if constexpr (std::is_unsigned_v<T> && Kind == Operator::subtract) {
      return a - std::min(a, b);
    } else {
      return narrow<T>(
          calculated<Kind, std::conditional_t<gives_fractions<Kind>, double, Wider<T>>>(a, b));
    }
  }
};

template <Operator Kind, class T>
struct WithNumber {
  using Number = std::conditional_t<gives_fractions<Kind>, double, Wider<T>>;

  explicit WithNumber(double given) {
    if constexpr (std::is_integral_v<Number>) {
      // Beyond twice the type's span, every number has the same effect.
      const double far = std::ldexp(2.0, 8 * sizeof(T));
      given = std::clamp(
          Kind == Operator::subtract ? std::ceil(given - 0.5) : std::floor(given + 0.5), -far, far);
    }
    number = static_cast<Number>(given);
  }
  TILEWAVE_HOST_DEVICE T operator()(T a, T /*same*/) const {
    return narrow<T>(calculated<Kind, Number>(a, number));
  }

  Number number;
};

/// For a number that a float holds. It rounds as `WithNumber` does, in twice as many lanes.
template <Operator Kind, class T>
struct WithFloat {
  TILEWAVE_HOST_DEVICE T operator()(T a, T /*same*/) const {
    return narrow<T>(calculated<Kind>(a, number));
  }

  T number;
};

template <Operator Kind, class T>
struct OfOne {
  TILEWAVE_HOST_DEVICE T operator()(T a, T /*same*/) const {
    if constexpr (Kind == Operator::invert && std::is_integral_v<T>) {
      return ~a;
    } else if constexpr (Kind == Operator::invert) {
      return -a;
    } else if constexpr (Kind == Operator::absolute) {
      return narrow<T>(std::abs(std::conditional_t<std::is_integral_v<T>, Wider<T>, T>{a}));
    } else if constexpr (Kind == Operator::root) {
      return narrow<T>(std::sqrt(a));
    } else {
      return narrow<T>(Kind == Operator::logarithm ? logarithm(a) : exponential(a));
    }
  }
};

struct ToPower {
  TILEWAVE_HOST_DEVICE float operator()(float a, float /*same*/) const {
    return narrow<float>(power(a));
  }

  Power power;
};

template <class T, template <Operator, class> class Function, Operator... Kinds, class Visit,
          class... Given>
void visit_among(Operator chosen, Visit& visit, Given... given) {
  ((chosen == Kinds ? visit(Function<Kinds, T>{given...}) : void()), ...);
}

template <class T, class Visit>
void visit_with_number(Operator kind, double number, Visit& visit) {
  using O = Operator;
  const auto as = [&]<template <Operator, class> class Function>(auto given) {
    visit_among<T, Function, O::add, O::subtract, O::multiply, O::divide, O::minimum, O::maximum,
                O::subtract_from, O::divide_into>(kind, visit, given);
  };
  if constexpr (std::is_floating_point_v<T>) {
    if (std::abs(number) <= std::numeric_limits<T>::max() && static_cast<T>(number) == number)
      return as.template operator()<WithFloat>(static_cast<T>(number));
  }
  as.template operator()<WithNumber>(number);
}

/// Calls `visit` with the function of two samples that does the calculation.
template <class T, class Visit>
void visit_calculation(Calculation calculation, Visit visit) {
  using O = Operator;
  if (std::is_integral_v<T> && std::isnan(calculation.number.value_or(0)))
    calculation = {O::multiply, 0};
  const auto [kind, number] = calculation;
  if (number) {
    visit_with_number<T>(kind, *number, visit);
  } else {
    visit_among<T, OfTwo, O::add, O::subtract, O::multiply, O::divide, O::minimum, O::maximum>(
        kind, visit);
    visit_among<T, OfOne, O::invert, O::absolute>(kind, visit);
  }
  if constexpr (std::is_floating_point_v<T>) {
    visit_among<T, OfOne, O::root, O::logarithm, O::exponential>(kind, visit);
    visit_among<T, WithNumber, O::replace_nan>(kind, visit, number.value_or(0));
    if (kind == O::power) visit(ToPower{Power(number.value())});
  }
}

}  // namespace tilewave::detail
