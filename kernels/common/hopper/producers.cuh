// The warps that fill the ring.
#pragma once

#include "common/hopper/ring.cuh"
#include "common/ptx/dependent_launch.cuh"
#include "common/ptx/floats.cuh"
#include "common/tile_loads.cuh"

namespace bwk::hopper {

// Memory idles between two products unless the second starts fetching while the first drains. This much for
// each block fills the gap; more only delays the first one's last loads and stores.
constexpr int kOverlapBytes = 36 * 1024;

// One thread issues every copy.
template <class Tile>
BWK_DEVICE void load_stages(const Problem& problem, const ptx::TensorMap& x_map, Ring<Tile> ring) {
  constexpr int kStrips = Tile::kRows / kStripRows, kOverlapSteps = kOverlapBytes / Tile::kWeightBytes;
  const int strip_bytes = kStripPanels * panel_bytes<typename Tile::Format>(problem.weights);
  const StepRange steps = problem.steps_of(blockIdx.y);
  const bool f32 = Tile::rounds(problem);
  const uint64_t policy = ptx::cache_policy(/*read_once=*/problem.token_tiles == 1);
  ptx::prefetch_map(x_map);

  for (int tile = blockIdx.x; tile < problem.tiles(); tile += gridDim.x) {
    const TileOrigin origin = problem.origin<Tile>(tile);
    const uint8_t* strips[kStrips];
#pragma unroll
    for (int i = 0; i < kStrips; ++i) {
      strips[i] = problem.weights.strip_at(origin.row + i * kStripRows, steps.first);
      if (tile == blockIdx.x) ptx::prefetch_to_l2(strips[i], min(steps.count, kOverlapSteps) * strip_bytes);
    }
    // Any earlier, and two blocks of the next product could land on one multiprocessor.
    const int handover = tile + gridDim.x < problem.tiles() ? -1 : max(0, steps.count - 1 - kOverlapSteps);
    ptx::wait_for_previous_kernel();

#pragma unroll 1
    for (int step = 0; step < steps.count; ++step, ring.advance(1)) {
      if (step == handover) ptx::let_next_kernel_start();
      ring.wait_until_emptied();
      ptx::arrive_expecting(ring.loaded(),
                            kStrips * strip_bytes + (f32 ? ring.kTokenBytes : ring.kOperandBytes));
#pragma unroll
      for (int i = 0; i < kStrips; ++i) {
        ptx::copy_bulk(ring.weights() + i * strip_bytes, strips[i], strip_bytes, ring.loaded(), policy);
        strips[i] += strip_bytes;
      }
      const int k = (steps.first + step) * kStepK;
      ptx::copy_box(ring.tokens(), x_map, k, origin.token, ring.loaded());
      if (Tile::Format::kActivationBytes == 2 && !f32)
        ptx::copy_box(ring.tokens() + ring.kOperandBytes / 2, x_map, k + kStepK / 2, origin.token,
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
  for (int stage = rounder; stage < stages; stage += Tile::kHelpers, ring.advance(Tile::kHelpers)) {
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
      const uint32_t chunk = ring.tokens() + token_chunk_offset<Tile::kTokens>(token, lane / 2);
      ptx::store_shared(chunk + lane % 2 * 8, rounded[token]);
    }
    ptx::fence_async_proxy();
    ptx::arrive(ring.rounded());
  }
}

// TMA cannot gather the tokens' scales, so each helper warp does it for every other stage.
template <class Tile>
BWK_DEVICE void fetch_token_scales(const Problem& problem, Ring<Tile> ring, int helper) {
  const StepRange steps = problem.steps_of(blockIdx.y);
  ring.advance(helper);
  ptx::wait_for_previous_kernel();
  for (int tile = blockIdx.x, step = helper; tile < problem.tiles(); tile += gridDim.x, step -= steps.count) {
    TokenScaleLoader<Tile::kTokens, 32> scales(problem, problem.origin<Tile>(tile).token);
#pragma unroll 1
    for (; step < steps.count; step += Tile::kHelpers, ring.advance(Tile::kHelpers)) {
      scales.fetch(steps.first + step);
      ring.wait_until_emptied();
      scales.store(ring.token_scales());
      ptx::arrive(ring.loaded());
    }
  }
}

}  // namespace bwk::hopper
