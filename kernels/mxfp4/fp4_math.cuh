// One step with FP4 activations. Codes and scales go from shared memory to the instruction untouched.
#pragma once

#include "common/tile_loads.cuh"

namespace bwk::mxfp4 {

// `Instruction` is the real one or its twin.
template <class Instruction>
struct Fp4Math {
  static constexpr uint32_t kNeeds = Instruction::kNeeds;
  static constexpr bwk_precision kPrecision = BWK_PRECISION_FP4;

  template <class Tile>
  using Loader = PanelLoader<Tile::kTokens, Tile::kThreads>;

  static BWK_DEVICE const Panels& activations(const Problem& problem) { return problem.x_panels; }

  template <class Tile>
  static BWK_DEVICE void multiply(typename Tile::Sums& sums, uint32_t rows, uint32_t tokens,
                                  int first_octet) {
    // The instruction takes row g's scales from lane 4g, row g+8's from lane 4g+1, and token g's from lane
    // 4g.
    const int group = lane_index() / 4;
    const int scale_slot = group + lane_index() % 2 * 8;
    tokens += first_octet / 2 * kPanelBytes;

#pragma unroll
    for (int block = 0; block < kStepBlocks; block += 2) {
      uint32_t a[Tile::kPanels][4], a_scales[Tile::kPanels];
#pragma unroll
      for (int panel = 0; panel < Tile::kPanels; ++panel) {
        load_row_codes(a[panel], rows + panel * kPanelBytes, block);
        a_scales[panel] = ptx::load_shared_u16(rows + panel * kPanelBytes + scale_offset(scale_slot, block));
      }
#pragma unroll
      for (int pair = 0; pair < Tile::kOctets / 2; ++pair) {
        const uint32_t token_panel = tokens + pair * kPanelBytes;
        uint32_t b[4];
        load_token_codes(b, token_panel, block);
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          const uint32_t b_scales = ptx::load_shared_u16(token_panel + scale_offset(group + 8 * half, block));
#pragma unroll
          for (int panel = 0; panel < Tile::kPanels; ++panel) {
            Instruction::mma(sums[panel][2 * pair + half], a[panel], b[2 * half], b[2 * half + 1],
                             a_scales[panel], b_scales);
          }
        }
      }
    }
  }
};

}  // namespace bwk::mxfp4
