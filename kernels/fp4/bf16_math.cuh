// One step with bf16 activations on mma.sync, from sm_80.
#pragma once

#include "common/ptx/mma.cuh"
#include "fp4/bf16_weights.cuh"

namespace bwk::fp4 {

template <class Tile>
BWK_DEVICE void multiply_bf16(typename Tile::Sums& sums, uint32_t panels, uint32_t activations,
                              int first_octet) {
  PanelWords<typename Tile::Format> words[Tile::kPanels];
  load_panels(words, panels);
#pragma unroll
  for (int block = 0; block < kStepBlocks; ++block) {
    uint32_t a[Tile::kPanels][2][4];
#pragma unroll
    for (int panel = 0; panel < Tile::kPanels; ++panel) words[panel].decode(a[panel], block);
#pragma unroll
    for (int octet = 0; octet < Tile::kOctets; ++octet) {
      uint32_t b[4];
      load_token_chunks<Tile::kTokens>(b, activations, first_octet + octet, 4 * block);
#pragma unroll
      for (int panel = 0; panel < Tile::kPanels; ++panel) {
        ptx::mma_bf16_k16(sums[panel][octet], a[panel][0], b[0], b[1]);
        ptx::mma_bf16_k16(sums[panel][octet], a[panel][1], b[2], b[3]);
      }
    }
  }
}

}  // namespace bwk::fp4
