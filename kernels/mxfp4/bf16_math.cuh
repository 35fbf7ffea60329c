// One step with bf16 activations on mma.sync, from sm_80.
#pragma once

#include "common/ptx/mma.cuh"
#include "mxfp4/bf16_weights.cuh"

namespace bwk::mxfp4 {

template <class Codes, class Tile>
BWK_DEVICE void multiply_bf16(typename Tile::Sums& sums, uint32_t panels, uint32_t activations,
                              int first_octet) {
  PanelWords words[Tile::kPanels];
  load_panels(words, panels);
#pragma unroll
  for (int block = 0; block < kStepBlocks; ++block) {
    uint32_t a[Tile::kPanels][2][4];
#pragma unroll
    for (int panel = 0; panel < Tile::kPanels; ++panel) words[panel].template decode<Codes>(a[panel], block);
#pragma unroll
    for (int octet = 0; octet < Tile::kOctets; ++octet) {
      uint32_t b[4];
      load_bf16_block<Tile::kTokens>(b, activations, first_octet + octet, block);
#pragma unroll
      for (int panel = 0; panel < Tile::kPanels; ++panel) {
        ptx::mma_bf16_k16(sums[panel][octet], a[panel][0], b[0], b[1]);
        ptx::mma_bf16_k16(sums[panel][octet], a[panel][1], b[2], b[3]);
      }
    }
  }
}

}  // namespace bwk::mxfp4
