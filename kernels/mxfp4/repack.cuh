// From a checkpoint's layout to panels. A row's largest scale moves into its F32 factor, so that no stored
// scale exceeds 1 and the bf16 kernels can apply scale x 2^126 in one multiplication.
#pragma once

#include "common/launch.cuh"
#include "common/problem.cuh"
#include "mxfp4/codes.cuh"

namespace bwk::mxfp4 {

struct Block {
  uint32_t codes[kBlockK];
  int scale;

  BWK_DEVICE bool is_zero() const {
    uint32_t bits = 0;
#pragma unroll
    for (uint32_t code : codes) bits |= code;
    return (bits & 7) == 0;
  }
};

struct Checkpoint {
  bwk_layout layout;
  const uint8_t* codes;
  const uint8_t* scales;
  int rows, blocks;

  BWK_DEVICE Block read(int row, int index) const {
    Block block = {};
    if (row >= rows || index >= blocks) return block;
    const size_t position = size_t(row) * blocks + index;
    const bool ggml = layout == BWK_LAYOUT_GGML;
    const uint8_t* bytes = ggml ? codes + 17 * position + 1 : codes + 16 * position;
    block.scale = ggml ? bytes[-1] : scales[position];
#pragma unroll
    for (int k = 0; k < kBlockK; ++k) {
      const int ggml_code = bytes[k % 16] >> k / 16 * 4, gpt_oss_code = bytes[k / 2] >> k % 2 * 4;
      block.codes[k] = (ggml ? ggml_code : gpt_oss_code) & 15;
    }
    return block;
  }
};

BWK_DEVICE float scale_to_float(int scale) {
  return __uint_as_float(scale == 0 ? 0x00400000 : scale == kNanScale ? 0x7FC00000 : scale << 23);
}

// One warp a row.
template <class Codes>
__global__ void repack(Checkpoint checkpoint, PackedWeights weights) {
  const int row = flat_index() / 32;
  int largest = 0;
#pragma unroll 1
  for (int index = lane_index(); index < checkpoint.blocks; index += 32) {
    // Checkpoints give all-zero blocks any scale, which must not push the others out of range.
    const Block block = checkpoint.read(row, index);
    if (!block.is_zero() || block.scale == kNanScale) largest = max(largest, block.scale);
  }
  for (int distance = 16; distance; distance /= 2)
    largest = max(largest, __shfl_xor_sync(~0u, largest, distance));
  if (lane_index() == 0) weights.row_factors()[row] = scale_to_float(largest);

#pragma unroll 1
  for (int index = lane_index(); index < weights.panels.steps * kStepBlocks; index += 32) {
    const Block block = checkpoint.read(row, index);
    const int scale = block.scale - largest + kUnitScale;
    const bool vanishes = scale < 0 || block.is_zero();
    weights.panels.store_block(row, weight_slot(row), index,
                               vanishes ? uint4{} : pack_block<Codes>(block.codes),
                               vanishes ? kUnitScale : scale);
  }
}

}  // namespace bwk::mxfp4
