#include "tilewave/codelets/functors/loop_hints.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/geometry/picker.hpp"
#include "tilewave/codelets/geometry/sampler.hpp"

namespace tilewave::detail::cpu {
namespace {

/// Samples each row of the input along x only once, for all the rows that are weighed from it.
template <class T, int Count, int Slices>
class RowSampler {
 public:
  using Real = RealFor<T, Count, Slices>;
  using Value = std::conditional_t<Count == 1, T, Real>;

  RowSampler(const SampleOnce<T, Count, Slices>& job, Scratch& scratch)
      : job_(job),
        channels_(job.output.format.channels),
        length_(job.output.width() * channels_),
        source_(scratch.filled<T>((job.input.width() + 1) * channels_ + Picker::slack, job.fill)),
        picked_(scratch.array<T>(Count * length_ + Picker::slack).data()),
        weights_(scratch.array<Real>(Count * length_).data()),
        rows_(scratch.array<Value>(kept * length_).data()),
        picker_(place_taps(scratch), sizeof(T)) {}

  void write_row(Index y, Index z) {
    const Point pixel = job_.output.box.begin + Point{0, y, z};
    const auto ys = job_.sampler.template taps<Real, Count>(1, pixel, job_.input.box);
    const auto zs = job_.sampler.template taps<Real, Slices>(2, pixel, job_.input.box);
    ++now_;
    std::array<const Value*, Count * Slices> rows{};
    for (int tap = 0; tap < Count * Slices; ++tap)
      rows[tap] = sampled(ys.places[tap % Count], zs.places[tap / Count]);
    T* result = job_.output.template row<T>(y, z);
    const Index length = length_;
    if constexpr (Count == 1) {
      std::copy_n(rows[0], length, result);
    } else {
      TILEWAVE_INDEPENDENT_STEPS
      for (Index x = 0; x < length; ++x) {
        result[x] = rounded_sample<T>(weigh_taps<Real, Slices>(zs.weights, [&](int slice) {
          return weigh_taps<Real, Count>(ys.weights,
                                         [&](int row) { return rows[slice * Count + row][x]; });
        }));
      }
    }
  }

 private:
  static constexpr int kept = Count * Slices;
  struct Slot {
    Point row{1};  ///< No row has this x.
    Index last_use = 0;
  };

  /// Also sets their weights. All first taps come before all second ones.
  std::span<const std::int32_t> place_taps(Scratch& scratch) {
    const auto places = scratch.array<std::int32_t>(Count * length_);
    for (Index x = 0; x < job_.output.width(); ++x) {
      const Point pixel = job_.output.box.begin + Point{x};
      const auto taps = job_.sampler.template taps<Real, Count>(0, pixel, job_.input.box);
      for (int tap = 0; tap < Count; ++tap) {
        const Index place = taps.places[tap] == taps.beyond ? job_.input.width() : taps.places[tap];
        for (Index channel = 0; channel < channels_; ++channel) {
          const Index at = tap * length_ + x * channels_ + channel;
          places[at] = static_cast<std::int32_t>(place * channels_ + channel);
          weights_[at] = taps.weights[tap];
        }
      }
    }
    return places;
  }

  const Value* sampled(Index y, Index z) {
    auto slot = std::find_if(slots_.begin(), slots_.end(), [&](const Slot& held) {
      return held.row == Point{0, y, z};
    });
    const bool is_new = slot == slots_.end();
    if (is_new) {
      slot = std::min_element(slots_.begin(), slots_.end(),
                              [](const Slot& a, const Slot& b) { return a.last_use < b.last_use; });
    }
    *slot = {{0, y, z}, now_};
    Value* values = rows_ + (slot - slots_.begin()) * length_;
    if (is_new) sample_along_x(y, z, values);
    return values;
  }

  void sample_along_x(Index y, Index z, Value* values) {
    if (y < 0 || z < 0) {
      std::fill(source_.begin(), source_.end(), job_.fill);
    } else {
      std::copy_n(job_.input.template row<T>(y, z), job_.input.width() * channels_,
                  source_.begin());
    }
    const Index length = length_;
    picker_.pick(source_.data(), picked_);
    const T* picked = picked_;
    const Real* all_weights = weights_;
    const auto weigh = [&](Index first, Index count) {
      TILEWAVE_INDEPENDENT_STEPS
      for (Index x = first; x < first + count; ++x) {
        std::array<Real, Count> weights;
        for (int tap = 0; tap < Count; ++tap) weights[tap] = all_weights[tap * length + x];
        values[x] =
            weigh_taps<Real, Count>(weights, [&](int tap) { return picked[tap * length + x]; });
      }
    };
    // The next row comes from memory meanwhile, two cache lines for each stretch.
    constexpr Index stretch = 64;
    const auto* next =
        job_.input.template row<std::byte>(std::max<Index>(y, 0), std::max<Index>(z, 0)) +
        job_.input.row_stride;
    const Index bytes = job_.input.format.row_bytes(job_.input.width());
    Index x = 0;
    for (; x + stretch <= length; x += stretch) {
      if (2 * x < bytes) {
        __builtin_prefetch(next + 2 * x);
        __builtin_prefetch(next + 2 * x + stretch);
      }
      weigh(x, stretch);
    }
    weigh(x, length - x);
  }

  const SampleOnce<T, Count, Slices> job_;
  const Index channels_;
  const Index length_;
  std::span<T> source_;  ///< A row of the input, then a pixel of the constant border.
  T* picked_;
  Real* weights_;
  Value* rows_;
  Picker picker_;
  std::array<Slot, kept> slots_;
  Index now_ = 0;
};

/// Samples a stretch of a row at any angle. Only the fetching goes pixel by pixel.
template <class T, int Count, int Slices>
class StretchSampler {
 public:
  static constexpr int length = 32;

  explicit StretchSampler(const SampleOnce<T, Count, Slices>& job) : job_(job) {}

  void write_row(Index y, Index z) {
    const Index width = job_.output.width();
    const Index channels = job_.output.format.channels;
    for (Index first = 0; first < width; first += length) {
      const Index x = std::min(first, width - length);
      if (x >= 0 && locate(job_.output.box.begin + Point{x, y, z})) {
        write(job_.output.template row<T>(y, z) + x * channels);
        continue;
      }
      for (Index at = first * channels; at < std::min(width, first + length) * channels; ++at)
        job_({at, y, z});
    }
  }

 private:
  using Real = RealFor<T, Count, Slices>;

  /// False if the stretch comes near the image's border.
  bool locate(Point first) {
    const Size size = job_.sampler.input;
    return locate<Count>(0, first, size.width) && locate<Count>(1, first, size.height) &&
           locate<Slices>(2, first, size.depth);
  }

  template <int Taps>
  bool locate(int axis, Point first, Index extent) {
    const auto place_of = [&, source = job_.sampler.source](int x) {
      const double place = source.along(axis, static_cast<double>(first.x) + x,
                                        static_cast<double>(first.y), static_cast<double>(first.z));
      return Taps == 1 ? place + 0.5 : place;
    };
    constexpr int before = (Taps - 1) / 2;
    constexpr int after = Taps / 2;
    const auto limit = static_cast<double>(std::min<Index>(extent, INT32_MAX) - after);
    for (const double place : {place_of(0), place_of(length - 1)}) {
      if (!(place >= before && place < limit)) return false;
    }
    for (int x = 0; x < length; ++x) {
      const double place = place_of(x);
      const auto whole = static_cast<std::int32_t>(place);
      corners_[axis][x] = whole - before;
      parts_[axis][x] = as_weight<Real>(place - whole);
    }
    return true;
  }

  void fetch(int channel) {
    const ConstView input = job_.input;
    const Index channels = input.format.channels;
    for (int x = 0; x < length; ++x) {
      const Point at = Point{corners_[0][x], corners_[1][x], corners_[2][x]} - input.box.begin;
      for (int row = 0; row < Slices * Count; ++row) {
        const T* samples = input.row<T>(at.y + row % Count, at.z + row / Count) + at.x * channels;
        for (int tap = 0; tap < Count; ++tap)
          samples_[row * Count + tap][x] = samples[tap * channels + channel];
      }
    }
  }

  void weigh() {
    for (int x = 0; x < length; ++x) {
      const auto across = weights_at<Count>(parts_[0][x]);
      const auto down = weights_at<Count>(parts_[1][x]);
      samples_[0][x] =
          rounded_sample<T>(weigh_taps<Real, Slices>(weights_at<Slices>(parts_[2][x]), [&](int z) {
            return weigh_taps<Real, Count>(down, [&](int y) {
              return weigh_taps<Real, Count>(
                  across, [&](int tap) { return samples_[(z * Count + y) * Count + tap][x]; });
            });
          }));
    }
  }

  void write(T* result) {
    const int channels = job_.output.format.channels;
    for (int channel = 0; channel < channels; ++channel) {
      fetch(channel);
      if constexpr (Count > 1) weigh();
      for (int x = 0; x < length; ++x) result[x * channels + channel] = samples_[0][x];
    }
  }

  const SampleOnce<T, Count, Slices> job_;
  std::array<std::array<std::int32_t, length>, 3> corners_;
  std::array<std::array<Real, length>, 3> parts_;
  std::array<std::array<T, length>, Slices * Count * Count> samples_;
};

template <class Rows>
void write_rows(Rows rows, const View& output) {
  vectorised([&] { for_each_row(output, [&](Index y, Index z) { rows.write_row(y, z); }); });
}

}  // namespace

void sample(const Sampler& sampler, const KernelCall& call) {
  visit_sampling(sampler, call.inputs[0], call.output, [&](const auto& job) {
    if (sampler.keeps_axes()) {
      write_rows(RowSampler(job, call.scratch), call.output);
    } else {
      write_rows(StretchSampler(job), call.output);
    }
  });
}

}  // namespace tilewave::detail::cpu
