// A panel of weights as bf16 A operands, decoded in registers. Every scaled E2M1 value is exact in bf16.
#pragma once

#include "common/ptx/floats.cuh"
#include "common/tile_loads.cuh"
#include "fp4/codes.cuh"

namespace bwk::fp4 {

// A lane's share of one step of a panel: rows g and g+8. `Encoding` is a format with one path's way of
// storing codes and scales.
template <class Encoding>
class PanelWords {
 public:
  BWK_DEVICE void load(uint32_t panel) {
    const uint32_t scales = panel + Encoding::scale_offset(lane_index() / 4, 0);
    if constexpr (kScales == 1) {
      const uint2 words = ptx::load_shared_u32x2(scales);
      scales_[0][0] = words.x, scales_[1][0] = words.y;
    } else {
      const uint4 words = ptx::load_shared_u32x4(scales);
      scales_[0][0] = words.x, scales_[0][1] = words.y, scales_[1][0] = words.z, scales_[1][1] = words.w;
    }
    load_row_codes(codes_[0], panel, 0);
    load_row_codes(codes_[1], panel, 2);
  }

  // The A operands of the two k16 instructions that cover a block.
  BWK_DEVICE void decode(uint32_t (&operands)[2][4], int block) const {
    using Codes = typename Encoding::Codes;
    const int first = block * kScales;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const uint32_t two_scales = __byte_perm(scales_[half][first / 4], 0, first % 4 < 2 ? 0x4140 : 0x4342);
      const uint32_t factors = Encoding::scales_to_bf16(two_scales);
      const uint32_t codes = Codes::from_stored(codes_[block / 2][block % 2 * 2 + half]);
#pragma unroll
      for (int pair = 0; pair < 4; ++pair) {
        operands[pair / 2][pair % 2 * 2 + half] =
            ptx::scale_bf16(Codes::to_bf16(codes, pair), factors, (first + pair * kScales / 4) % 2);
      }
    }
  }

 private:
  static constexpr int kScales = Encoding::kBlockScales;

  uint32_t codes_[2][4];
  uint32_t scales_[2][kScales];
};

template <class Encoding, int kPanels>
BWK_DEVICE void load_panels(PanelWords<Encoding> (&words)[kPanels], uint32_t first) {
#pragma unroll
  for (int panel = 0; panel < kPanels; ++panel) words[panel].load(first + panel * Encoding::kPanelBytes);
}

}  // namespace bwk::fp4
