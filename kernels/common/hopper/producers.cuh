// The warps that fill the ring.
#pragma once

#include "common/hopper/ring.cuh"
#include "common/ptx/dependent_launch.cuh"
#include "common/ptx/floats.cuh"
#include "common/tile_loads.cuh"

namespace bwk::hopper {

// Memory idles between two products unless the second starts fetching while the first drains. This much for
// each block fills the gap; more only delays the first one's last loads and stores.
constexpr int kOverlapBytes = 8 * kStripStepBytes;

// One thread issues every copy.
template <class Tile>
BWK_DEVICE void load_stages(const Problem& problem, const ptx::TensorMap& x_map, Ring<Tile> ring) {
  constexpr int kStrips = Tile::kRows / kStripRows, kOverlapSteps = kOverlapBytes / Tile::kWeightBytes;
  const StepRange steps = problem.steps_of(blockIdx.y);
  const bool f32 = Tile::rounds(problem);
  const uint64_t policy = ptx::cache_policy(/*read_once=*/problem.token_tiles == 1);
  ptx::prefetch_map(x_map);

  for (int tile = blockIdx.x; tile < problem.tiles(); tile += gridDim.x) {
    const TileOrigin origin = problem.origin<Tile>(tile);
    const uint8_t* strips[kStrips];
#pragma unroll
    for (int i = 0; i < kStrips; ++i) {
      strips[i] = problem.weights.panels.strip_at(origin.row + i * kStripRows, steps.first);
      if (tile == blockIdx.x)
        ptx::prefetch_to_l2(strips[i], min(steps.count, kOverlapSteps) * kStripStepBytes);
    }
    // Any earlier, and two blocks of the next product could land on one multiprocessor.
    const int handover = tile + gridDim.x < problem.tiles() ? -1 : max(0, steps.count - 1 - kOverlapSteps);
    ptx::wait_for_previous_kernel();

#pragma unroll 1
    for (int step = 0; step < steps.count; ++step, ring.advance(1)) {
      if (step == handover) ptx::let_next_kernel_start();
      ring.wait_until_emptied();
      ptx::arrive_expecting(ring.loaded(), Tile::kWeightBytes + (f32 ? ring.kTokenBytes : ring.kBf16Bytes));
#pragma unroll
      for (int i = 0; i < kStrips; ++i) {
        ptx::copy_bulk(ring.weights() + i * kStripStepBytes, strips[i], kStripStepBytes, ring.loaded(),
                       policy);
        strips[i] += kStripStepBytes;
      }
      const int k = (steps.first + step) * kStepK;
      ptx::copy_box(ring.tokens(), x_map, k, origin.token, ring.loaded());
      if (!f32)
        ptx::copy_box(ring.tokens() + ring.kBf16Bytes / 2, x_map, k + kStepK / 2, origin.token,
                      ring.loaded());
    }
  }
}

// Turns F32 activations into the swizzled bf16 tile, in place. Each rounder warp takes whole stages.
template <class Tile>
BWK_DEVICE void round_stages(const Problem& problem, Ring<Tile> ring, int rounder) {
  const int stages =
      divide_up(problem.tiles() - int(blockIdx.x), gridDim.x) * problem.steps_of(blockIdx.y).count;
  const int lane = lane_index();
  ring.advance(rounder);
#pragma unroll 1
  for (int stage = rounder; stage < stages; stage += Tile::kRounders, ring.advance(Tile::kRounders)) {
    ring.wait_until_loaded();
    uint2 rounded[Tile::kTokens];
#pragma unroll
    for (int token = 0; token < Tile::kTokens; ++token) {
      const float4 values = ptx::load_shared_f32x4(ring.tokens() + (token * 32 + lane) * 16);
      rounded[token] = {ptx::pack_bf16(values.x, values.y), ptx::pack_bf16(values.z, values.w)};
    }
    __syncwarp();
#pragma unroll
    for (int token = 0; token < Tile::kTokens; ++token) {
      const uint32_t chunk = ring.tokens() + bf16_chunk_offset<Tile::kTokens>(token, lane / 2);
      ptx::store_shared(chunk + lane % 2 * 8, rounded[token]);
    }
    ptx::fence_async_proxy();
    ptx::arrive(ring.rounded());
  }
}

}  // namespace bwk::hopper
