// One step with bf16 activations on mma.sync, from sm_80.
#pragma once

#include "common/ptx/mma.cuh"
#include "mxfp4/bf16_weights.cuh"

namespace bwk::mxfp4 {

template <class Codes, class Tile>
BWK_DEVICE void multiply_bf16(typename Tile::Sums& sums, uint32_t panels, uint32_t activations, int first_octet) {
  uint2 scales[Tile::kPanels];
#pragma unroll
  for (int panel = 0; panel < Tile::kPanels; ++panel) scales[panel] = load_row_scales(panels + panel * kPanelBytes);

#pragma unroll
  for (int first_block = 0; first_block < kStepBlocks; first_block += 2) {
    uint32_t a[Tile::kPanels][4][4];
#pragma unroll
    for (int panel = 0; panel < Tile::kPanels; ++panel) {
      uint32_t words[4];
      load_row_codes(words, panels + panel * kPanelBytes, first_block);
      decode_weights<Codes>(a[panel], words, scales[panel], first_block);
    }
#pragma unroll
    for (int i = 0; i < 2 * Tile::kOctets; ++i) {
      const int block = i / Tile::kOctets, octet = i % Tile::kOctets;
      uint32_t b[4];
      load_bf16_block<Tile::kTokens>(b, activations, first_octet + octet, first_block + block);
#pragma unroll
      for (int panel = 0; panel < Tile::kPanels; ++panel) {
        ptx::mma_bf16_k16(sums[panel][octet], a[panel][2 * block], b[0], b[1]);
        ptx::mma_bf16_k16(sums[panel][octet], a[panel][2 * block + 1], b[2], b[3]);
      }
    }
  }
}

}  // namespace bwk::mxfp4
