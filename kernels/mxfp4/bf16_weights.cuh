// A panel of weights as bf16 A operands, decoded in registers. Every scaled E2M1 value is exact in bf16.
#pragma once

#include "common/ptx/floats.cuh"
#include "common/tile_loads.cuh"
#include "mxfp4/codes.cuh"

namespace bwk::mxfp4 {

// The four scale bytes of slot g in x, and of slot g+8 in y.
BWK_DEVICE uint2 load_row_scales(uint32_t panel) {
  return ptx::load_shared_u32x2(panel + scale_offset(lane_index() / 4, 0));
}

// Two blocks' scales as a bf16 pair, each x 2^126 to undo the factor that decoding leaves.
BWK_DEVICE uint32_t scale_pair(uint32_t scales, int first_block) {
  return __byte_perm(scales, 0, first_block ? 0x4342 : 0x4140) * 128 + 0x3F003F00;
}

// The operands of the four k16 instructions that cover two blocks. `words` comes from load_row_codes.
template <class Codes>
BWK_DEVICE void decode_weights(uint32_t (&operands)[4][4], const uint32_t (&words)[4], uint2 scales,
                               int first_block) {
  const uint32_t factors[2] = {scale_pair(scales.x, first_block), scale_pair(scales.y, first_block)};
#pragma unroll
  for (int word = 0; word < 4; ++word) {
    const int block = word / 2, half = word % 2;
#pragma unroll
    for (int pair = 0; pair < 4; ++pair) {
      operands[2 * block + pair / 2][pair % 2 * 2 + half] =
          ptx::scale_bf16(Codes::to_bf16(words[word], pair), factors[half], block);
    }
  }
}

}  // namespace bwk::mxfp4
