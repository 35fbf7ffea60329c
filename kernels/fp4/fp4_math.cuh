// One step with FP4 activations. Codes and scales go from shared memory to the instruction untouched.
#pragma once

#include "common/tiled_gemm.cuh"
#include "fp4/format.cuh"

namespace bwk::fp4 {

template <class Tile>
struct QuantizedLoader : PanelLoader<typename Tile::Format, Tile::kTokens, Tile::kThreads> {
  BWK_DEVICE QuantizedLoader(const Problem& problem, int token, int first_step)
      : PanelLoader<typename Tile::Format, Tile::kTokens, Tile::kThreads>(problem.x_panels, token,
                                                                          first_step) {}
};

// `Instruction` is the real one or its twin.
template <class Format, class Instruction>
struct Fp4Math {
  static constexpr uint32_t kNeeds = Instruction::kNeeds;
  static constexpr bwk_precision kPrecision = BWK_PRECISION_FP4;
  static constexpr int kPanelBytes = Format::kPanelBytes;

  template <class Tile>
  using Loader = QuantizedLoader<Tile>;

  // A slot's scales for the 64 k that start at `block`.
  static BWK_DEVICE uint32_t load_scales(uint32_t panel, int slot, int block) {
    const uint32_t address = panel + Format::scale_offset(slot, block);
    return Format::kBlockScales == 1 ? ptx::load_shared_u16(address) : ptx::load_shared_u32(address);
  }

  template <class Tile>
  static BWK_DEVICE void multiply(typename Tile::Sums& sums, const Problem&, WarpOperands operands) {
    // The instruction takes row g's scales from lane 4g, row g+8's from lane 4g+1, and token g's from lane
    // 4g.
    const int group = lane_index() / 4;
    const int scale_slot = group + lane_index() % 2 * 8;
    const uint32_t rows = operands.panels, tokens = operands.tokens + operands.first_octet / 2 * kPanelBytes;

#pragma unroll
    for (int block = 0; block < kStepBlocks; block += 2) {
      uint32_t a[Tile::kPanels][4], a_scales[Tile::kPanels];
#pragma unroll
      for (int panel = 0; panel < Tile::kPanels; ++panel) {
        load_row_codes(a[panel], rows + panel * kPanelBytes, block);
        a_scales[panel] = load_scales(rows + panel * kPanelBytes, scale_slot, block);
      }
#pragma unroll
      for (int pair = 0; pair < Tile::kOctets / 2; ++pair) {
        const uint32_t token_panel = tokens + pair * kPanelBytes;
        uint32_t b[4];
        load_token_codes(b, token_panel, block);
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          const uint32_t b_scales = load_scales(token_panel, group + 8 * half, block);
#pragma unroll
          for (int panel = 0; panel < Tile::kPanels; ++panel) {
            Instruction::template mma<Format>(sums[panel][2 * pair + half], a[panel], b[2 * half],
                                              b[2 * half + 1], a_scales[panel], b_scales);
          }
        }
      }
    }
  }

  template <int kPanels, int kOctets>
  static BWK_DEVICE void finish(float (&sums)[kPanels][kOctets][4], const Problem& problem, int first_token) {
    if constexpr (Format::kTokenGain != 0) {
      const Panels& x = problem.x_panels;
#pragma unroll
      for (int octet = 0; octet < kOctets; ++octet) {
        const float* first = x.row_factors() + min(first_token + 8 * octet, x.rows() - 8);
        const float2 factors = reinterpret_cast<const float2*>(first)[lane_index() % 4];
#pragma unroll
        for (int i = 0; i < 4 * kPanels; ++i) {
          sums[i / 4][octet][i % 4] *= (i % 2 ? factors.y : factors.x) * Format::kTokenGain;
        }
      }
    }
  }
};

}  // namespace bwk::fp4
