#include "tilewave/codelets/diffusion/kernels.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"

namespace tilewave::detail {
namespace {

constexpr Index lanes = 4;
using Doubles = double __attribute__((vector_size(lanes * sizeof(double))));

template <class T>
void load(const T* from, Doubles& to) {
  to = Doubles{from[0], from[1], from[2], from[3]};
}
template <class T>
void load(const T* from, double& to) {
  to = *from;
}

/// Written in vectors, since GCC would else keep the totals in memory.
template <class Vector, Index... Places, class T>
void weigh_some(std::span<const double> weights, const T* centre, Index stride, double* sums) {
  Vector totals[sizeof...(Places)];
  ((load(centre + lanes * Places, totals[Places]), totals[Places] *= weights[0]), ...);
  for (Index away = 1; away < std::ssize(weights); ++away) {
    const T* first = centre - away * stride;
    const T* second = centre + away * stride;
    Vector before;
    Vector after;
    ((load(first + lanes * Places, before), load(second + lanes * Places, after),
      totals[Places] += (before + after) * weights[away]),
     ...);
  }
  (std::memcpy(sums + lanes * Places, &totals[Places], sizeof(Vector)), ...);
}

template <class T>
void weigh(std::span<const double> weights, const T* centre, Index stride, Index length,
           double* sums) {
  Index at = 0;
  for (; at + 8 * lanes <= length; at += 8 * lanes)
    weigh_some<Doubles, 0, 1, 2, 3, 4, 5, 6, 7>(weights, centre + at, stride, sums + at);
  for (; at + lanes <= length; at += lanes)
    weigh_some<Doubles, 0>(weights, centre + at, stride, sums + at);
  for (; at < length; ++at) weigh_some<double, 0>(weights, centre + at, stride, sums + at);
}

/// A part of a tile whose blurred slices stay in the cache, through all its depth.
class Block {
 public:
  Block(const Gradient& gradient, const ConstView& input, const View& output, Scratch& scratch)
      : gradient_(gradient),
        input_(input),
        output_(output),
        radius_(gradient.radius()),
        channels_(input.format.channels),
        length_((output.width() + 2) * channels_),
        wide_length_(length_ + 2 * radius_.x * channels_),
        pitch_(round_up(wide_length_, lanes)),
        along_z_(scratch.array<double>(pitch_ * (output.height() + 2 + 2 * radius_.y)).data()),
        row_(scratch.array<double>(pitch_).data()) {
    for (Index slice = 0; slice <= 2 * gradient.step().z; ++slice)
      slices_.push_back(scratch.array<double>(pitch_ * (output.height() + 2)).data());
  }

  template <Response::Kind Kind>
  void respond(Response response) {
    const Index step = gradient_.step().z;
    for (Index z = -step; z < output_.depth() + step; ++z) {
      std::rotate(slices_.begin(), slices_.begin() + 1, slices_.end());
      blur(z, slices_.back());
      for (Index y = 0; y < output_.height() && z >= step; ++y) {
        square_gradients(y);
        float* result = output_.row<float>(y, z - step);
        const double* squares = row_;
        for (Index x = 0, width = output_.width(); x < width; ++x)
          result[x] = response.of<Kind>(squares[x]);
      }
    }
  }

 private:
  /// With a margin of one pixel.
  void blur(Index z, double* slice) {
    const auto& [across, down, deep] = gradient_.half_bells;
    const Index rows = output_.height() + 2;
    for (Index y = 0; y < rows + 2 * radius_.y; ++y) {
      weigh(deep, input_.row<float>(y - 1 - radius_.y, z) - (1 + radius_.x) * channels_,
            input_.plane_stride / Index{sizeof(float)}, wide_length_, along_z_ + y * pitch_);
    }
    for (Index y = 0; y < rows; ++y) {
      weigh(down, along_z_ + (y + radius_.y) * pitch_, pitch_, wide_length_, row_);
      weigh(across, row_ + radius_.x * channels_, channels_, length_, slice + y * pitch_);
    }
  }

  void square_gradients(Index y) {
    const auto [slope_x, slope_y, slope_z] = gradient_.slopes;
    const Index first = (y + 1) * pitch_ + channels_;
    const Index channels = channels_;
    const Index pitch = pitch_;
    const Index samples = length_ - 2 * channels;
    const double* centre = slices_[slices_.size() / 2] + first;
    double* squares = row_;
    for (Index at = 0; at < samples; ++at) {
      const double dx = (centre[at + channels] - centre[at - channels]) * slope_x;
      const double dy = (centre[at + pitch] - centre[at - pitch]) * slope_y;
      squares[at] = dx * dx + dy * dy;
    }
    if (slices_.size() > 1) {
      const double* before = slices_[0] + first;
      const double* after = slices_[2] + first;
      for (Index at = 0; at < samples; ++at) {
        const double dz = (after[at] - before[at]) * slope_z;
        squares[at] += dz * dz;
      }
    }
    if (channels == 3) return add_channels(3);
    if (channels > 1) add_channels(channels);
  }

  void add_channels(Index channels) {
    double* squares = row_;
    for (Index x = 0, width = output_.width(); x < width; ++x) {
      double sum = squares[x * channels];
      for (Index channel = 1; channel < channels; ++channel) sum += squares[x * channels + channel];
      squares[x] = sum;
    }
  }

  const Gradient& gradient_;
  ConstView input_;
  View output_;
  Point radius_;
  Index channels_;
  Index length_;       ///< Of a blurred row, in samples.
  Index wide_length_;  ///< Of one that is still to be blurred along x.
  Index pitch_;
  double* along_z_;
  double* row_;
  std::vector<double*> slices_;
};

}  // namespace

void cpu::respond_to_gradient(const Gradient& gradient, Response response, const KernelCall& call) {
  const Box& tile = call.output.box;
  const Point radius = gradient.radius();
  const Index widest = std::max<Index>(280, 8 * radius.x);
  const Size size{divide_up(tile.width(), divide_up(tile.width(), widest)),
                  std::max<Index>(64 / std::min(call.inputs[0].format.channels, 2), 4 * radius.y),
                  tile.depth()};
  for (Index y = tile.begin.y; y < tile.end.y; y += size.height) {
    for (Index x = tile.begin.x; x < tile.end.x; x += size.width) {
      const Scratch::Scope scope(call.scratch);
      const Box box = intersection(tile, Box::at({x, y, tile.begin.z}, size));
      Block block(gradient, call.inputs[0].part(box), call.output.part(box), call.scratch);
      response.visit([&](auto kind) { vectorised([&] { block.respond<kind.value>(response); }); });
    }
  }
}

}  // namespace tilewave::detail
