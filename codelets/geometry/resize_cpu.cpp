// The weights are whole numbers, and the sums are doubles in a fixed order. So 8-bit and 16-bit
// images are averaged exactly, and no result depends on the tiles.

#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/geometry/kernels.hpp"
#include "tilewave/codelets/geometry/picker.hpp"
#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail {
namespace {

/// The old pixels under a new one, counted from the input's corner. Those between the two ends
/// are covered whole.
struct Span {
  Index first;
  Index last;
  double first_weight;
  double last_weight;  ///< 0 if the last is the first.
};

std::span<const Span> spans_of(const AreaAxis& axis, const KernelCall& call) {
  const auto spans = call.scratch.array<Span>(call.output.width());
  const Index left = call.inputs[0].box.begin.x;
  Index x = call.output.box.begin.x;
  for (Span& span : spans) {
    const Index first = axis.first(x);
    const Index last = axis.end(x) - 1;
    span = {first - left, last - left, static_cast<double>(axis.overlap(x, first)),
            last > first ? static_cast<double>(axis.overlap(x, last)) : 0};
    ++x;
  }
  return spans;
}

/// For each new row: clears `sums`, calls `add(y, z, weight)` for the old rows, then `store(y, z)`.
template <class Sum, class Add, class Store>
void sum_rows(const AreaAxis& axis, const KernelCall& call, std::span<Sum> sums, Add add,
              Store store) {
  for_each_row(call.output, [&](Index y, Index z) {
    std::fill(sums.begin(), sums.end(), 0);
    const Index row = call.output.box.begin.y + y;
    for (Index old = axis.first(row); old < axis.end(row); ++old) {
      add(old - call.inputs[0].box.begin.y, z, static_cast<Sum>(axis.overlap(row, old)));
    }
    store(y, z);
  });
}

template <class T>
void resize_samples(const AreaScaling& scaling, const KernelCall& call) {
  const ConstView& input = call.inputs[0];
  const Index channels = input.format.channels;
  const auto spans = spans_of(scaling.x, call);
  const auto sums = call.scratch.array<double>(input.width() * channels);
  const auto whole = static_cast<double>(scaling.x.old_length);
  const double area = scaling.area_of_new_pixel();
  const auto add = [&](Index y, Index z, double weight) {
    const T* row = input.row<T>(y, z);
    vectorised([&] {
      for (Index x = 0; x < std::ssize(sums); ++x) sums[x] += weight * row[x];
    });
  };
  sum_rows(scaling.y, call, sums, add, [&](Index y, Index z) {
    T* result = call.output.row<T>(y, z);
    for (const Span span : spans) {
      for (const double* column = sums.data(); column < sums.data() + channels; ++column) {
        double sum = span.first_weight * column[span.first * channels];
        for (Index x = span.first + 1; x < span.last; ++x) sum += whole * column[x * channels];
        if (span.last > span.first) sum += span.last_weight * column[span.last * channels];
        *result++ = rounded_mean<T>(sum / area);
      }
    }
  });
}

/// Whether the sums down a column of bytes fit 16 bits, and those over a new pixel 31.
bool has_small_weights(const AreaScaling& scaling) {
  return scaling.y.new_length <= UINT16_MAX / 255 && scaling.x.new_length <= UINT16_MAX / 255;
}

/// The old samples under each new one: the first of all, then the second of all, and so on.
struct Taps {
  Taps(const AreaAxis& axis, const KernelCall& call) {
    const Box& box = call.output.box;
    const int channels = call.output.format.channels;
    for (Index x = box.begin.x; x < box.end.x; ++x)
      count = std::max(count, axis.end(x) - axis.first(x));
    const Index length = box.width() * channels;
    places = call.scratch.array<std::int32_t>(count * length);
    weights = call.scratch.array<std::uint16_t>(count * length);
    for (Index x = box.begin.x; x < box.end.x; ++x) {
      const Index first = axis.first(x);
      const Index last = axis.end(x) - 1;
      for (Index tap = 0; tap < count; ++tap) {
        const Index at = tap * length + (x - box.begin.x) * channels;
        const Index old = std::min(first + tap, last) - call.inputs[0].box.begin.x;
        std::iota(&places[at], &places[at] + channels, old * channels);
        std::fill_n(&weights[at], channels, std::max<Index>(0, axis.overlap(x, first + tap)));
      }
    }
  }

  Index count = 0;
  std::span<std::int32_t> places;
  std::span<std::uint16_t> weights;
};

/// As `resize_samples`, but in integers.
void resize_bytes(const AreaScaling& scaling, const KernelCall& call) {
  const int channels = call.output.format.channels;
  const Index old_length = call.inputs[0].width() * channels;
  const Index length = call.output.width() * channels;
  const Taps taps(scaling.x, call);
  const Picker picker(taps.places, sizeof(std::uint16_t));
  const auto sums = call.scratch.filled<std::uint16_t>(old_length + Picker::slack, 0);
  auto* picked = call.scratch.array<std::uint16_t>(taps.count * length + Picker::slack).data();
  auto* totals = call.scratch.array<std::int32_t>(length).data();
  const auto add = [&](Index y, Index z, std::uint16_t weight) {
    const auto* row = call.inputs[0].row<std::uint8_t>(y, z);
    for (Index x = 0; x < old_length; ++x) sums[x] += weight * row[x];
  };
  const auto store = [&, length, totals, area = scaling.area_of_new_pixel()](Index y, Index z) {
    picker.pick(sums.data(), picked);
    std::fill_n(totals, length, 0);
    for (Index first = 0; first < taps.count * length; first += length) {
      for (Index x = 0; x < length; ++x) totals[x] += taps.weights[first + x] * picked[first + x];
    }
    std::transform(totals, totals + length, call.output.row<std::uint8_t>(y, z),
                   [area](double total) { return rounded_mean<std::uint8_t>(total / area); });
  };
  vectorised([&] { sum_rows(scaling.y, call, sums, add, store); });
}

void resize_bits(const AreaScaling& scaling, const KernelCall& call) {
  const auto spans = spans_of(scaling.x, call);
  const auto sums = call.scratch.array<double>(call.output.width());
  const auto add = [&](Index y, Index z, double weight) {
    const Word* row = call.inputs[0].row<Word>(y, z);
    for (std::size_t x = 0; x < sums.size(); ++x) {
      const Span& span = spans[x];
      if (!bits::any(row, span.first, span.last + 1)) continue;
      const Index between = bits::count(row, span.first + 1, span.last) * scaling.x.old_length;
      sums[x] += weight * ((bits::test(row, span.first) ? span.first_weight : 0) +
                           (bits::test(row, span.last) ? span.last_weight : 0) +
                           static_cast<double>(between));
    }
  };
  sum_rows(scaling.y, call, sums, add, [&](Index y, Index z) {
    std::transform(sums.begin(), sums.end(), call.output.row<std::uint8_t>(y, z), [&](double sum) {
      return rounded_mean<std::uint8_t>(255 * sum / scaling.area_of_new_pixel());
    });
  });
}

}  // namespace

void cpu::resize_by_area(const AreaScaling& scaling, const KernelCall& call) {
  if (call.inputs[0].format.is_binary()) {
    resize_bits(scaling, call);
  } else if (call.output.format.type == SampleType::uint8 && has_small_weights(scaling)) {
    resize_bytes(scaling, call);
  } else {
    visit_sample_type(call.output.format.type,
                      [&]<class T>(T) { resize_samples<T>(scaling, call); });
  }
}

}  // namespace tilewave::detail
