// The Hopper kernel body: TMA fills a ring that consumer warps multiply from. Blocks that hold whole sums are
// persistent; blocks that share K form a cluster and take one tile. `Math` supplies the arithmetic of one
// step.
#pragma once

#include "common/family.cuh"
#include "common/hopper/merge.cuh"
#include "common/hopper/producers.cuh"
#include "common/hopper/tile.cuh"

namespace bwk::hopper {

template <class Math, class Tile>
BWK_DEVICE void consume_stages(const Problem& problem, Ring<Tile> ring, int warp) {
  using Format = typename Tile::Format;
  const int steps = problem.steps_of(blockIdx.y).count;
  const int first_panel = warp % Tile::kRowWarps * Tile::kPanels;
  const int team = Tile::kTeams == 1 ? 0 : warp / Tile::kRowWarps;
  ring.advance(team);
  ptx::wait_for_previous_kernel();

  for (int tile = blockIdx.x; tile < problem.tiles(); tile += gridDim.x) {
    // The shuffles put the origin in the warp's uniform registers: a small tile has no others to spare.
    const auto [row, token] = problem.origin<Tile>(tile);
    const TileOrigin origin{__shfl_sync(~0u, row, 0), __shfl_sync(~0u, token, 0)};
    const int first_row = origin.row + first_panel * kPanelRows;
    float2 factors[Tile::kPanels];
#pragma unroll
    for (int i = 0; i < Tile::kPanels; ++i)
      factors[i] = load_row_factors<Format>(problem.weights, first_row + i * kPanelRows);

    typename Tile::Sums sums = {};
    const auto take_steps = [&](auto math) {
#pragma unroll 1
      for (int step = team; step < steps; step += Tile::kTeams, ring.advance(Tile::kTeams)) {
        ring.wait_until_loaded();
        if (Tile::rounds(problem)) ring.wait_until_rounded();
        math.multiply(sums, problem, ring.weights() + first_panel * panel_bytes<Format>(problem.weights),
                      ring);
      }
      math.finish(sums);
    };
    if constexpr (Format::kVaries) {
      Math::choose(problem, sums, take_steps);
    } else {
      take_steps(Math(sums));
    }

    if constexpr (Tile::kStoresItself) {
      Tile::store(problem.y, origin, sums);
    } else if (Tile::kTeams > 1 || problem.splits > 1) {
      const Merge<Tile> merge(problem, ring, warp);
      merge.send(sums, factors);
      return merge.store(problem.y, origin);
    } else if constexpr (Tile::kTeams == 1) {
#pragma unroll
      for (int i = 0; i < Tile::kPanels; ++i) {
        store_panel<Format>(problem.y, {first_row + i * kPanelRows, origin.token}, sums[i], factors[i]);
      }
    }
  }
}

template <class Math, class Tile>
BWK_DEVICE void take_roles(const Problem& problem, const ptx::TensorMap& x_map) {
  extern __shared__ __align__(1024) uint8_t ring_memory[];
  const Ring<Tile> ring(ptx::shared_address(ring_memory), 0);
  if (threadIdx.x < Tile::kStages) Ring<Tile>(ring.base(), threadIdx.x).init_barriers();
  __syncthreads();

  // The shuffle tells the compiler that the whole warp goes one way.
  const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
  if (warp < Tile::kConsumers) {
    if constexpr (Tile::kTradesRegisters) ptx::grow_registers<Tile::kConsumerRegisters>();
    consume_stages<Math>(problem, ring, warp);
  } else {
    if constexpr (Tile::kTradesRegisters) ptx::shrink_registers<Tile::kProducerRegisters>();
    if (warp == Tile::kConsumers) {
      if (ptx::elect_one()) load_stages(problem, x_map, ring);
    } else if constexpr (Tile::kTakesF32) {
      if (Tile::rounds(problem)) round_stages(problem, ring, warp - Tile::kConsumers - 1);
    } else if constexpr (Tile::Format::kScalesTokens) {
      const int helper = warp - Tile::kConsumers - 1;
      if (helper < Tile::kHelpers) fetch_token_scales(problem, ring, helper);
    }
  }
}

template <class Math, class Tile>
__global__ void __launch_bounds__(Tile::kBlockThreads, kTargetHas<kWgmma> ? Tile::kResident : 1)
    gemm(const __grid_constant__ Problem problem, const __grid_constant__ ptx::TensorMap x_map) {
  if constexpr (kTargetHas<kWgmma>) {
    take_roles<Math, Tile>(problem, x_map);
  } else {
    __trap();
  }
}

template <class Math, class Tile>
Instance instance(const char* name, int step_cycles) {
  static_assert((Ring<Tile>::kBytes + 1024) * Tile::kResident <= kHopperSharedBytes);
  constexpr bwk_precision kPrecision =
      Tile::Format::kActivationBytes == 2 ? BWK_PRECISION_BF16 : BWK_PRECISION_GIVEN;
  return {{name, BWK_PATH_HOPPER, kPrecision, Tile::kTokens, Tile::kRows, Ring<Tile>::kBytes},
          reinterpret_cast<const void*>(gemm<Math, Tile>),
          Tile::kBlockThreads,
          Tile::kResident,
          step_cycles,
          Tile::kTakesF32,
          /*persistent=*/Tile::kTeams == 1,
          Tile::kPanels};
}

}  // namespace bwk::hopper
