#include "tilewave/codelets/regions/likeness.hpp"

#include <boost/multiprecision/cpp_int.hpp>

namespace tilewave::detail {
namespace {

using Huge = boost::multiprecision::int512_t;

/// The two squared distances, over one denominator.
template <class Number>
Number difference_of_distances(const ColourSums& from, const ColourSums& a, const ColourSums& b) {
  const auto squared = [](Index area) {
    return static_cast<Number>(area) * static_cast<Number>(area);
  };
  return scaled_distance<Number>(from, a) * squared(b.area) -
         scaled_distance<Number>(from, b) * squared(a.area);
}

template <class Number>
int sign_of(const Number& number) {
  return static_cast<int>(number > 0) - static_cast<int>(number < 0);
}

}  // namespace

bool regions_merge(Likeness likeness, const ColourSums& a, const ColourSums& b) {
  return likeness.merges<Huge>(a, b);
}

int compare_distances(const ColourSums& from, const ColourSums& a, const ColourSums& b) {
  const double areas =
      static_cast<double>(from.area) * static_cast<double>(a.area) * static_cast<double>(b.area);
  const auto rough = difference_of_distances<double>(from, a, b);
  if (std::abs(rough) > too_close_to_call * areas * areas) return sign_of(rough);
  return areas < 0x1p50 ? sign_of(difference_of_distances<__int128>(from, a, b))
                        : sign_of(difference_of_distances<Huge>(from, a, b));
}

}  // namespace tilewave::detail
