// One step with bf16 activations on Turing, whose tensor cores have f16 but no bf16. f16 lacks the range, so
// each block is multiplied without its scales, which are then applied to the F32 sums.
#pragma once

#include "common/ptx/mma.cuh"
#include "mxfp4/bf16_weights.cuh"

namespace bwk::mxfp4 {

// Converts a block of activations to f16 with its largest in [2^14, 2^15), and returns the factor removed.
BWK_DEVICE float normalize_to_f16(uint32_t (&words)[4]) {
  uint32_t exponent = 15;
#pragma unroll
  for (uint32_t word : words) exponent = max(exponent, max(word >> 7 & 0xFF, word >> 23 & 0xFF));
  exponent = max(exponent, __shfl_xor_sync(~0u, exponent, 1));
  exponent = max(exponent, __shfl_xor_sync(~0u, exponent, 2));
  const float gain = __uint_as_float((2 * 127 + 14 - exponent) << 23);
#pragma unroll
  for (uint32_t& word : words) {
    const float2 pair = ptx::unpack_bf16(word);
    word = ptx::pack_f16(pair.x * gain, pair.y * gain);
  }
  return __uint_as_float((exponent - 14) << 23);
}

// The block's scale, x 2^14 to undo the factor that decoding leaves.
BWK_DEVICE float f16_row_factor(uint32_t scales, int block) {
  return __uint_as_float(((scales >> 8 * block & 0xFF) + 14) << 23);
}

template <class Tile>
BWK_DEVICE void multiply_f16(typename Tile::Sums& sums, uint32_t panels, uint32_t activations, int first_octet) {
  PanelWords words[Tile::kPanels];
  load_panels(words, panels);
#pragma unroll
  for (int block = 0; block < kStepBlocks; ++block) {
#pragma unroll
    for (int octet = 0; octet < Tile::kOctets; ++octet) {
      uint32_t b[4];
      load_bf16_block<Tile::kTokens>(b, activations, first_octet + octet, block);
      // This lane feeds token g but accumulates tokens 2t and 2t+1.
      const float removed = normalize_to_f16(b);
      const float token_factors[2] = {__shfl_sync(~0u, removed, lane_index() % 4 * 8),
                                      __shfl_sync(~0u, removed, lane_index() % 4 * 8 + 4)};
#pragma unroll
      for (int panel = 0; panel < Tile::kPanels; ++panel) {
        float unscaled[4] = {};
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          ptx::mma_f16_k8(unscaled, NibbleCodes::to_f16(words[panel].codes(0, block), i),
                          NibbleCodes::to_f16(words[panel].codes(1, block), i), b[i]);
        }
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          const float row_factor = f16_row_factor(words[panel].scales(i / 2), block);
          sums[panel][octet][i] += unscaled[i] * token_factors[i % 2] * row_factor;
        }
      }
    }
  }
}

}  // namespace bwk::mxfp4
