// The mma.sync kernel body: a ring of cp.async stages feeding warp tiles. `Math` supplies the activations'
// loader and the arithmetic of one step; the families, and their native and portable paths, differ only
// there.
#pragma once

#include "common/epilogue.cuh"
#include "common/family.cuh"
#include "common/ptx/dependent_launch.cuh"
#include "common/tile_loads.cuh"

namespace bwk {

// Where a warp finds its operands of one step in shared memory.
struct WarpOperands {
  uint32_t panels, tokens;
  int first_octet;
};

// What a Math has unless it says otherwise.
struct TiledMath {
  static constexpr uint32_t kNeeds = 0;

  template <class Tile>
  using Loader = TokenLoader<Tile>;

  template <class Sums>
  static BWK_DEVICE void finish(Sums&, const Problem&, int /*first_token*/) {}
};

template <class Math, class Tile>
constexpr int kTiledStageBytes = Tile::kWeightBytes + Math::template Loader<Tile>::kBytes;

template <class Math, class Tile>
BWK_DEVICE void multiply_tile(const Problem& problem) {
  extern __shared__ __align__(128) uint8_t tiled_stages[];
  using Format = typename Tile::Format;
  constexpr int kStageBytes = kTiledStageBytes<Math, Tile>;
  const uint32_t stages = ptx::shared_address(tiled_stages);
  const TileOrigin origin = problem.origin<Tile>(blockIdx.x);
  const StepRange steps = problem.steps_of(blockIdx.y);
  const int warp = threadIdx.x / 32;
  const int first_panel = warp % Tile::kRowWarps * Tile::kPanels;
  const int first_octet = warp / Tile::kRowWarps * Tile::kOctets;

  PanelLoader<Format, Tile::kRows, Tile::kThreads> weights(problem.weights, origin.row, steps.first);
  typename Math::template Loader<Tile> activations(problem, origin.token, steps.first);

  // Loads run kStages - 1 steps ahead, into the stage that the previous step has just finished with.
  typename Tile::Sums sums = {};
  uint32_t filling = stages;
#pragma unroll 1
  for (int step = 1 - Tile::kStages; step < steps.count; ++step) {
    ptx::wait_for_copies<Tile::kStages - 2>();
    __syncthreads();
    if (step + Tile::kStages - 1 < steps.count) {
      weights.load_next(filling);
      activations.load_next(filling + Tile::kWeightBytes);
    }
    ptx::commit_copies();
    filling = filling == stages + (Tile::kStages - 1) * kStageBytes ? stages : filling + kStageBytes;
    if (step >= 0) {
      const uint32_t oldest = filling;
      const uint32_t panels = oldest + first_panel * panel_bytes<Format>(problem.weights);
      Math::template multiply<Tile>(sums, problem, {panels, oldest + Tile::kWeightBytes, first_octet});
    }
  }

  ptx::let_next_kernel_start();
  Math::finish(sums, problem, origin.token + first_octet * 8);

  // With K split, problem.y is the first of the partial results, which lie one after another.
  Matrix y = problem.y;
  y.data += blockIdx.y * y.bytes();
#pragma unroll
  for (int panel = 0; panel < Tile::kPanels; ++panel) {
    const int row = origin.row + (first_panel + panel) * kPanelRows;
    store_panel<Format>(y, {row, origin.token + first_octet * 8}, sums[panel],
                        load_row_factors<Format>(problem.weights, row));
  }
}

template <class Math, class Tile>
__global__ void __launch_bounds__(Tile::kThreads, 1) tiled_gemm(const __grid_constant__ Problem problem) {
  if constexpr (kTargetHas<Math::kNeeds>) {
    multiply_tile<Math, Tile>(problem);
  } else {
    __trap();
  }
}

template <class Math, class Tile>
Instance tiled_instance(const char* name, bwk_path path, int resident_blocks, int step_cycles) {
  constexpr int kSharedBytes = Tile::kStages * kTiledStageBytes<Math, Tile>;
  static_assert(kSharedBytes <= (Math::kNeeds ? 99 : 64) * 1024,
                "sm_120 has 99 KiB for a block, sm_75 has 64");
  return {{name, path, Math::kPrecision, Tile::kTokens, Tile::kRows, kSharedBytes},
          reinterpret_cast<const void*>(tiled_gemm<Math, Tile>),
          Tile::kThreads,
          resident_blocks,
          step_cycles};
}

}  // namespace bwk
