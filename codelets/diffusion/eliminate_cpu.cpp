#include "tilewave/codelets/diffusion/kernels.hpp"
#include "tilewave/codelets/diffusion/panel.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"

namespace tilewave::detail {
namespace {

constexpr Index chunk = panel_chunk;
constexpr Index ahead = 2 * chunk;

/// Eliminates one panel of lines after another. The names are those of `Elimination`.
class Eliminator {
 public:
  Eliminator(double k, const LineCall& call, Scratch& scratch)
      : k_(k),
        call_(call),
        is_backward_(call.output.data != nullptr),
        channels_(call.inputs[0].format.channels),
        length_(call.inputs[0].box.size().*extent_along(call.axis)),
        all_lines_(call.lines()),
        samples_(scratch.array<Lanes<float>>(chunk * channels_).data()),
        g_(scratch.array<Lanes<float>>(chunk + 1).data() + 1),
        state_(scratch.array<Lanes<double>>(Elimination::carried_d + channels_).data()),
        r_(scratch.array<Lanes<double>>(chunk).data()),
        c_(scratch.array<Lanes<double>>(is_backward_ ? length_ : chunk).data()),
        e_(scratch.array<Lanes<double>>(is_backward_ ? length_ * channels_ : 0).data()) {}

  void run(Point first, Index first_line, Index lines) {
    first_line_ = first_line;
    lines_ = lines;
    forward({call_.inputs[0], call_.axis, first, lines},
            {call_.inputs[1], call_.axis, first, lines});
    if (!is_backward_) return store(state_, Elimination::carried_d + channels_);
    Lanes<double>* x = state_ + Elimination::carried_d;
    if (call_.from_after != nullptr) {
      load(call_.from_after, channels_, x);
    } else {
      for (Index channel = 0; channel < channels_; ++channel) {
        for (Index lane = 0; lane < panel_lanes; ++lane)
          x[channel][lane] /= state_[Elimination::carried_a][lane];
      }
    }
    backward({call_.output, call_.axis, first, lines}, x);
    if (call_.carry != nullptr) store(x, channels_);
  }

 private:
  void load(const double* carry, Index numbers, Lanes<double>* rows) const {
    for (Index number = 0; number < numbers; ++number)
      std::copy_n(carry + number * all_lines_ + first_line_, lines_, rows[number].begin());
  }
  void store(const Lanes<double>* rows, Index numbers) const {
    for (Index number = 0; number < numbers; ++number)
      std::copy_n(rows[number].begin(), lines_, call_.carry + number * all_lines_ + first_line_);
  }

  void forward(const Panel<const std::byte>& image, const Panel<const std::byte>& diffusivity) {
    std::fill_n(state_, Elimination::carried_d + channels_, Lanes<double>{});
    state_[Elimination::carried_a].fill(1);
    Lanes<double>& last_g = state_[Elimination::carried_g];
    if (call_.from_before != nullptr)
      load(call_.from_before, Elimination::carried_d + channels_, state_);
    std::copy(last_g.begin(), last_g.end(), g_[-1].begin());
    for (Index first = 0; first < length_; first += chunk) {
      const Index pixels = std::min(chunk, length_ - first);
      diffusivity.gather(first, pixels, g_);
      image.gather(first, pixels, samples_);
      if (first == 0 && call_.from_before == nullptr)
        std::transform(g_[0].begin(), g_[0].end(), g_[-1].begin(), std::negate<>());
      Lanes<double>* c = is_backward_ ? c_ + first : c_;
      for (Index pixel = 0; pixel < pixels; ++pixel) {
        if (first + ahead < length_) {
          diffusivity.prefetch(first + ahead, pixel);
          image.prefetch(first + ahead, pixel);
        }
        link(g_[pixel - 1].data(), g_[pixel].data(), state_[Elimination::carried_a].data(),
             r_[pixel].data(), c[pixel].data());
      }
      g_[-1] = g_[pixels - 1];
      for (Index channel = 0; channel < channels_; ++channel)
        carry_channel(channel, first, pixels, c);
    }
    std::copy(g_[-1].begin(), g_[-1].end(), last_g.begin());
  }

  void link(const float* __restrict g_before, const float* __restrict g, double* __restrict a,
            double* __restrict r, double* __restrict c) const {
    const double k = k_;
    for (Index lane = 0; lane < panel_lanes; ++lane) {
      const double w = k * (static_cast<double>(g_before[lane]) + static_cast<double>(g[lane]));
      r[lane] = 1 / (a[lane] + w);
      c[lane] = w * r[lane];
      a[lane] = 1 + c[lane] * a[lane];
    }
  }

  static void carry(const float* __restrict u, const double* __restrict c, double* __restrict d) {
    for (Index lane = 0; lane < panel_lanes; ++lane) d[lane] = u[lane] + c[lane] * d[lane];
  }
  static void multiply(const double* __restrict d, const double* __restrict r,
                       double* __restrict e) {
    for (Index lane = 0; lane < panel_lanes; ++lane) e[lane] = d[lane] * r[lane];
  }
  static void substitute(const double* __restrict e, const double* __restrict c,
                         double* __restrict x, float* __restrict result) {
    for (Index lane = 0; lane < panel_lanes; ++lane) {
      result[lane] = static_cast<float>(x[lane]);
      x[lane] = e[lane] + c[lane] * x[lane];
    }
  }

  void carry_channel(Index channel, Index first, Index pixels, const Lanes<double>* c) {
    double* d = state_[Elimination::carried_d + channel].data();
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      if (is_backward_)
        multiply(d, r_[pixel].data(), e_[(first + pixel) * channels_ + channel].data());
      carry(samples_[pixel * channels_ + channel].data(), c[pixel].data(), d);
    }
  }

  void backward(const Panel<std::byte>& output, Lanes<double>* x) {
    for (Index first = (length_ - 1) / chunk * chunk; first >= 0; first -= chunk) {
      const Index pixels = std::min(chunk, length_ - first);
      for (Index pixel = pixels - 1; pixel >= 0; --pixel) {
        if (first >= ahead) output.prefetch(first - ahead, pixel);
        for (Index channel = 0; channel < channels_; ++channel) {
          substitute(e_[(first + pixel) * channels_ + channel].data(), c_[first + pixel].data(),
                     x[channel].data(), samples_[pixel * channels_ + channel].data());
        }
      }
      output.scatter(first, pixels, samples_);
    }
  }

  double k_;
  const LineCall& call_;
  bool is_backward_;
  Index channels_;
  Index length_;
  Index all_lines_;
  Index first_line_ = 0;
  Index lines_ = 0;
  Lanes<float>* samples_;
  Lanes<float>* g_;  ///< With the one before the chunk at -1.
  Lanes<double>* state_;
  Lanes<double>* r_;
  /// The pixel before this one is e + c x.
  Lanes<double>* c_;
  Lanes<double>* e_;
};

}  // namespace

void cpu::eliminate(const Elimination& elimination, const LineCall& call, Scratch& scratch) {
  Eliminator eliminator(elimination.k.at(static_cast<int>(call.axis)), call, scratch);
  const Size across = call.across();
  const Axis inner = call.axis == Axis::x ? Axis::y : Axis::x;
  const Axis outer = call.axis == Axis::z ? Axis::y : Axis::z;
  const Index side_by_side = across.*extent_along(inner);
  for (Index layer = 0; layer < across.*extent_along(outer); ++layer) {
    for (Index line = 0; line < side_by_side; line += panel_lanes) {
      Point first;
      first.*coordinate_along(outer) = layer;
      first.*coordinate_along(inner) = line;
      vectorised([&] {
        eliminator.run(first, layer * side_by_side + line,
                       std::min(panel_lanes, side_by_side - line));
      });
    }
  }
}

void cpu::average(const KernelCall& call) {
  const Index samples = call.output.width() * call.output.format.channels;
  for_each_row(call.output, [&](Index y, Index z) {
    const float* a = call.inputs[0].row<float>(y, z);
    const float* b = call.inputs[1].row<float>(y, z);
    const float* c = call.inputs.back().row<float>(y, z);
    float* mean = call.output.row<float>(y, z);
    vectorised([=, is_flat = call.inputs.size() == 2] {
      for (Index at = 0; at < samples; ++at)
        mean[at] = is_flat ? mean_of(a[at], b[at]) : mean_of(a[at], b[at], c[at]);
    });
  });
}

}  // namespace tilewave::detail
