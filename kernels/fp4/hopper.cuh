// The Hopper path: bf16 activations, TMA and wgmma.
#pragma once

#include "common/hopper/gemm.cuh"
#include "common/hopper/overlap.cuh"
#include "fp4/bf16_math.cuh"

namespace bwk::fp4 {

// Weights are decoded in registers while the previous group of instructions runs.
struct WgmmaMath : hopper::OverlappingMath {
  using OverlappingMath::OverlappingMath;

  template <class Tile>
  BWK_DEVICE void multiply(typename Tile::Sums& sums, const Problem&, uint32_t panels,
                           hopper::Ring<Tile> stage) {
    // Four instructions a group: two blocks of one panel, or one block of two.
    constexpr int kBlocks = 2 / Tile::kPanels;
    PanelWords<typename Tile::Format> words[Tile::kPanels];
    load_panels(words, panels);
    const uint64_t b = ptx::swizzled_operand(stage.tokens());
#pragma unroll
    for (int first = 0; first < kStepBlocks; first += kBlocks) {
      uint32_t a[Tile::kPanels][kBlocks][2][4];
#pragma unroll
      for (int i = 0; i < 2; ++i) words[i / kBlocks].decode(a[i / kBlocks][i % kBlocks], first + i % kBlocks);
      ptx::pin(a);
      ptx::wgmma_begin();
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const int panel = i % Tile::kPanels, slice = i / Tile::kPanels;
        const int offset = token_chunk_offset<Tile::kTokens>(0, 4 * first + 2 * slice);
        ptx::wgmma_bf16_k16(sums[panel], a[panel][slice / 2][slice % 2], b + offset / 16);
      }
      end_group(first == 0, stage.emptied());
    }
  }
};

// For the fewest tokens, where a wgmma costs more to issue than it computes.
struct WarpMath : hopper::WaitingMath {
  using WaitingMath::WaitingMath;

  template <class Tile>
  BWK_DEVICE void multiply(typename Tile::Sums& sums, const Problem&, uint32_t panels,
                           hopper::Ring<Tile> stage) {
    multiply_bf16<Tile>(sums, panels, stage.tokens(), 0);
    ptx::arrive(stage.emptied());
  }
};

template <class Encoding>
InstanceList hopper_instances_of() {
  using hopper::instance;
  using hopper::Tile;
  // Two panels with two scales for each block would spill at 16 tokens.
  constexpr int kPanels = 2 / Encoding::kBlockScales;
  // Tile<format, row warps, panels, octets, stages, teams, resident blocks>
  static const Instance instances[] = {
      instance<WarpMath, Tile<Encoding, 2, 2, 1, 12, 4, 2>>("decode 8x64", 255),
      instance<WarpMath, Tile<Encoding, 4, 2, 1, 8, 2, 2>>("decode 8x128", 380),
      instance<WarpMath, Tile<Encoding, 2, 2, 2, 8, 4, 2>>("decode 16x64", 275),
      instance<WgmmaMath, Tile<Encoding, 8 / kPanels, kPanels, 2, 6, kPanels, 2>>("decode 16x128", 440),
      instance<WgmmaMath, Tile<Encoding, 4, 1, 4, 8, 2, 2>>("small batch 32x64", 290),
      instance<WgmmaMath, Tile<Encoding, 8, 1, 4, 6, 1, 2>>("small batch 32x128", 550),
      instance<WgmmaMath, Tile<Encoding, 4, 1, 8, 10, 2, 1>>("small batch 64x64", 430),
      instance<WgmmaMath, Tile<Encoding, 8, 1, 8, 4, 1, 2>>("small batch 64x128", 720),
      instance<WgmmaMath, Tile<Encoding, 8, 1, 16, 5, 1, 1>>("prefill 128x128", 1070),
      instance<WgmmaMath, Tile<Encoding, 12, 1, 16, 4, 1, 1>>("prefill 128x192", 1540),
      instance<WgmmaMath, Tile<Encoding, 8, 2, 16, 4, 1, 1>>("prefill 128x256", 2060),
  };
  return list_of(instances);
}

}  // namespace bwk::fp4
