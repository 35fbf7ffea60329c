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
#pragma unroll 1
  for (int block = 0; block < kStepBlocks; ++block) {
    uint32_t a[Tile::kPanels][4][2];
    float row_factors[Tile::kPanels][2];
#pragma unroll
    for (int panel = 0; panel < Tile::kPanels; ++panel) {
      uint32_t words[4];
      load_row_codes(words, panels + panel * kPanelBytes, block & 2);
      const uint2 scales = load_row_scales(panels + panel * kPanelBytes);
      row_factors[panel][0] = f16_row_factor(scales.x, block);
      row_factors[panel][1] = f16_row_factor(scales.y, block);
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        a[panel][i / 2][i % 2] = NibbleCodes::to_f16(block % 2 ? words[2 + i % 2] : words[i % 2], i / 2);
      }
    }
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
        for (int i = 0; i < 4; ++i) ptx::mma_f16_k8(unscaled, a[panel][i][0], a[panel][i][1], b[i]);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          sums[panel][octet][i] += unscaled[i] * token_factors[i % 2] * row_factors[panel][i / 2];
        }
      }
    }
  }
}

}  // namespace bwk::mxfp4
