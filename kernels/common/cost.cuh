// How long a product would take with each choice of kernel. The constants were fitted on an H100; only the
// order of the estimates matters.
#pragma once

#include "common/family.cuh"

namespace bwk {

// How many blocks run at once, one to a multiprocessor. A cluster must lie within a group of 16 or 18
// multiprocessors, so clusters of more than two leave some unused.
inline int parallel_blocks(const Instance& instance, int splits, int multiprocessors) {
  if (!instance.on_hopper() || splits <= 2 || multiprocessors < 17) return multiprocessors;
  return multiprocessors / 17 * (16 / splits) * splits;
}

inline int64_t estimate_cycles(const Instance& instance, int splits, const bwk_weights& weights,
                               const bwk_product& product) {
  constexpr int kMemoryBytesPerCycle = 13, kStoredValuesPerCycle = 8;
  constexpr int kStartCycles = 2000, kCyclesPerSplit = 190, kPassCycles = 2500;
  const bwk_instance& tile = instance.description;
  const int64_t blocks = divide_up(weights.n, tile.tile_n) * divide_up(product.m, tile.tile_m) * splits;
  const int64_t turns = divide_up(blocks, parallel_blocks(instance, splits, weights.multiprocessors));

  // A tiled kernel has so few warps that its multiprocessor idles unless all the resident blocks are there.
  const int64_t busy_turns =
      instance.on_hopper() || turns > instance.resident_blocks ? turns : instance.resident_blocks;
  const int64_t computing =
      busy_turns * divide_up(divide_up(weights.k, kStepK), splits) * instance.step_cycles;
  const int64_t reading = weights.bytes / weights.multiprocessors / kMemoryBytesPerCycle;
  const int64_t overlapped = computing > reading ? computing + reading / 8 : reading + computing / 8;

  // Rows of I32 that straddle sectors are slow to store, and far slower a panel at a time.
  const bool straddles = product.y.type == BWK_I32 && (product.y.stride ? product.y.stride : weights.n) % 8;
  const int storing =
      tile.tile_m * tile.tile_n / kStoredValuesPerCycle * (straddles ? 2 * instance.warp_panels : 1);
  int ends = storing;
  if (splits > 1 || !instance.persistent) ends += kStartCycles + storing;
  if (splits > 1) ends += splits * kCyclesPerSplit;
  const bool needs_pass = product.x.type == BWK_F32 && !instance.takes_f32;
  return overlapped + divide_up(turns, instance.resident_blocks) * ends + (needs_pass ? kPassCycles : 0);
}

}  // namespace bwk
