// The element's passes are run in stages. A stage loads a patch with its halo into shared memory
// and does several passes there; a pass too long for that is a stage of its own, in global memory.
// Each stage's result is smaller than its input by the stage's reach.

#include "tilewave/codelets/morphology/cells.cuh"
#include "tilewave/codelets/morphology/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {
namespace {

constexpr int patch_side = 64;  ///< In cells and in rows.
constexpr int most_halo_cells = 8;
constexpr int most_halo_rows = 16;
constexpr int most_passes = 12;

/// A distance in bits along a row, and in rows.
struct Step {
  Index bits = 0;
  Index rows = 0;
};

struct Stage {
  bool fits_patch() const {
    return reach.bits <= cell_bits * most_halo_cells && reach.rows <= most_halo_rows;
  }

  Step steps[most_passes][2];
  int passes = 0;
  Step reach;
};

std::vector<Stage> stages_of(const Decomposition& element, Index pixel_bits) {
  std::vector<Stage> stages(1);
  for (const auto& [step, second] : element.passes) {
    const Step reach{std::max(std::abs(step.x), std::abs(second.x)) * pixel_bits,
                     step.y + second.y};
    const auto with_pass = [&, step = step, second = second](Stage stage) {
      stage.steps[stage.passes][0] = {step.x * pixel_bits, step.y};
      stage.steps[stage.passes++][1] = {second.x * pixel_bits, second.y};
      stage.reach = {stage.reach.bits + reach.bits, stage.reach.rows + reach.rows};
      return stage;
    };
    const Stage& last = stages.back();
    if (last.passes == most_passes || (last.passes > 0 && !with_pass(last).fits_patch())) {
      stages.emplace_back();
    }
    stages.back() = with_pass(stages.back());
  }
  return stages;
}

/// One pass for one cell, in the CPU's order. `load(sign, index)` takes one of the two steps.
template <class Pick, class Load>
__device__ Cell apply_pass(Cell centre, bool is_cross, Load load) {
  const Pick pick;
  const Cell result = pick(centre, pick(load(-1, 0), load(1, 0)));
  return is_cross ? pick(result, pick(load(-1, 1), load(1, 1))) : result;
}

/// A patch is one flat array, as on the CPU: what wraps around a row's end spoils only the halo.
template <class Pick>
__global__ void __launch_bounds__(block_threads)
    filter_patches(CellRows<const std::byte> input, CellRows<std::byte> output,
                   const __grid_constant__ Stage stage) {
  constexpr int size = patch_side * patch_side;
  constexpr int slack = most_halo_cells + 1;
  __shared__ Cell patches[2][slack + size + slack];
  const auto halo_rows = static_cast<int>(stage.reach.rows);
  const int columns = patch_side - static_cast<int>(divide_up(2 * stage.reach.bits, cell_bits));
  const Index left = Index{blockIdx.x} * columns;
  const Index top = Index{blockIdx.y} * (patch_side - 2 * halo_rows);
  const int end = patch_side * static_cast<int>(std::min(input.rows - top, Index{patch_side}));
  const auto thread = static_cast<int>(threadIdx.x);

  Cell* from = patches[0] + slack;
  Cell* to = patches[1] + slack;
#pragma unroll 4
  for (int at = thread; at < end; at += block_threads) {
    from[at] = input.load((left + at % patch_side) * cell_bits, top + at / patch_side, blockIdx.z);
  }
  const auto shifted = [&](int at, int bits) {
    const Cell* cells = from + at + (bits >> 5);
    return bits % cell_bits == 0 ? cells[0] : __funnelshift_r(cells[0], cells[1], bits);
  };

  int spent = 0;
  for (int pass = 0; pass < stage.passes; ++pass) {
    const Step* steps = stage.steps[pass];
    const int distances[2]{
        static_cast<int>(steps[0].rows * patch_side * cell_bits + steps[0].bits),
        static_cast<int>(steps[1].rows * patch_side * cell_bits + steps[1].bits)};
    spent += patch_side * static_cast<int>(steps[0].rows + steps[1].rows);
    __syncthreads();
    for (int at = spent + thread; at < end - spent; at += block_threads) {
      to[at] = apply_pass<Pick>(from[at], distances[1] != 0, [&](int sign, int index) {
        return shifted(at, sign * distances[index]);
      });
    }
    Cell* const written = to;
    to = from;
    from = written;
  }

  __syncthreads();
  for (int at = spent + thread; at < end - spent; at += block_threads) {
    const Index cell = left + at % patch_side;
    if (at % patch_side >= columns || cell * cell_bits >= output.bits) continue;
    output.store(cell, top + at / patch_side - halo_rows, blockIdx.z,
                 shifted(at, static_cast<int>(stage.reach.bits)));
  }
}

template <class Pick>
void run_stage(const Stage& stage, CellRows<const std::byte> input, CellRows<std::byte> output,
               Index depth, Gpu& gpu) {
  const Size cells{divide_up(output.bits, cell_bits), output.rows, depth};
  if (stage.fits_patch()) {
    const dim3 per_block(patch_side - divide_up(2 * stage.reach.bits, cell_bits),
                         patch_side - 2 * stage.reach.rows);
    launch(gpu, filter_patches<Pick>, blocks_for(cells, per_block), block_threads, input, output,
           stage);
    return;
  }
  const Step reach = stage.reach;
  const Step first = stage.steps[0][0];
  const Step second = stage.steps[0][1];
  for_each_item(gpu, cells, [=] __device__(Point at) {
    const auto load = [&](int sign, int index) {
      const Step step = index == 0 ? first : second;
      return input.load(at.x * cell_bits + reach.bits + sign * step.bits,
                        at.y + reach.rows + sign * step.rows, at.z);
    };
    output.store(at.x, at.y, at.z, apply_pass<Pick>(load(0, 0), second.rows != 0, load));
  });
}

template <class Pick>
void filter(const Decomposition& element, const CudaCall& call) {
  const View& result = call.output;
  const Index pixel_bits = result.format.sample_bits() * result.format.channels;
  Step left{element.radius * pixel_bits, element.radius};
  const auto rows_of = [&]<class Byte>(Byte* data, const ConstView& layout, Index first_bit) {
    return CellRows<Byte>{data,
                          layout.row_stride,
                          layout.plane_stride,
                          first_bit,
                          result.width() * pixel_bits + 2 * left.bits,
                          result.height() + 2 * left.rows};
  };

  auto input = rows_of(call.inputs[0].row<std::byte>(-left.rows), call.inputs[0], -left.bits);
  const std::vector<Stage> stages = stages_of(element, pixel_bits);
  View between[2];
  for (std::size_t index = 0; index < stages.size(); ++index) {
    left = {left.bits - stages[index].reach.bits, left.rows - stages[index].reach.rows};
    View& spare = between[index % 2];
    if (index + 1 < stages.size() && spare.data == nullptr) {
      spare = call.gpu.image(result.box.grown({left.bits / pixel_bits, left.rows}), result.format);
    }
    const View& target = index + 1 < stages.size() ? spare : result;
    run_stage<Pick>(stages[index], input, rows_of(target.data, target, 0), result.depth(),
                    call.gpu);
    input = rows_of(ConstView(target).data, target, 0);
  }
}

template <bool Lower>
void filter_any_type(const Decomposition& element, const CudaCall& call) {
  if (call.output.format.is_binary()) return filter<PickSamples<bool, Lower>>(element, call);
  visit_sample_type(call.output.format.type,
                    [&]<class T>(T) { filter<PickSamples<T, Lower>>(element, call); });
}

}  // namespace

void extremum_filter(Extremum extremum, const Decomposition& element, const CudaCall& call) {
  (extremum == Extremum::minimum ? filter_any_type<true> : filter_any_type<false>)(element, call);
}

}  // namespace tilewave::detail::cuda
