// One step with bf16 activations on Turing, whose tensor cores have f16 but no bf16. f16 lacks the range, so
// each block is multiplied without its scales, which are then applied to the F32 sums.
#pragma once

#include "common/ptx/floats.cuh"
#include "common/ptx/mma.cuh"
#include "common/tile_loads.cuh"
#include "fp4/codes.cuh"

namespace bwk::fp4 {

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

// A lane's share of one block of a panel: for rows g and g+8, the values x 2^-14 and the scale x 2^14.
template <class Encoding>
struct F16Block {
  uint32_t pairs[2][4];
  float factors[2][Encoding::kBlockScales];

  BWK_DEVICE void load(uint32_t panel, int block) {
    uint32_t words[4];
    load_row_codes(words, panel, block & 2);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int offset = Encoding::scale_offset(lane_index() / 4 + 8 * half, block);
      const uint32_t scales = ptx::load_shared_u16(panel + (offset & ~1)) >> offset % 2 * 8;
#pragma unroll
      for (int part = 0; part < Encoding::kBlockScales; ++part) {
        factors[half][part] = Encoding::scale_for_f16(scales >> 8 * part & 0xFF);
      }
      const uint32_t codes = Encoding::Codes::from_stored(block % 2 ? words[2 + half] : words[half]);
#pragma unroll
      for (int i = 0; i < 4; ++i) pairs[half][i] = NibbleCodes::to_f16(codes, i);
    }
  }
};

template <class Tile>
BWK_DEVICE void multiply_f16(typename Tile::Sums& sums, uint32_t panels, uint32_t activations,
                             int first_octet) {
  using Encoding = typename Tile::Format;
  constexpr int kScales = Encoding::kBlockScales;
#pragma unroll 1
  for (int block = 0; block < kStepBlocks; ++block) {
    F16Block<Encoding> a[Tile::kPanels];
#pragma unroll
    for (int panel = 0; panel < Tile::kPanels; ++panel)
      a[panel].load(panels + panel * Encoding::kPanelBytes, block);
#pragma unroll
    for (int octet = 0; octet < Tile::kOctets; ++octet) {
      uint32_t b[4];
      load_token_chunks<Tile::kTokens>(b, activations, first_octet + octet, 4 * block);
      // This lane feeds token g but accumulates tokens 2t and 2t+1.
      const float removed = normalize_to_f16(b);
      const float token_factors[2] = {__shfl_sync(~0u, removed, lane_index() % 4 * 8),
                                      __shfl_sync(~0u, removed, lane_index() % 4 * 8 + 4)};
#pragma unroll
      for (int each = 0; each < Tile::kPanels * kScales; ++each) {
        const int panel = each / kScales, part = each % kScales;
        float unscaled[4] = {};
#pragma unroll
        for (int i = part * 4 / kScales; i < (part + 1) * 4 / kScales; ++i)
          ptx::mma_f16_k8(unscaled, a[panel].pairs[0][i], a[panel].pairs[1][i], b[i]);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          sums[panel][octet][i] += unscaled[i] * token_factors[i % 2] * a[panel].factors[i / 2][part];
        }
      }
    }
  }
}

}  // namespace bwk::fp4
