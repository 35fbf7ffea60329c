// A panel of weights as bf16 A operands, decoded in registers. Every scaled E2M1 value is exact in bf16.
#pragma once

#include "common/ptx/floats.cuh"
#include "common/tile_loads.cuh"
#include "mxfp4/codes.cuh"

namespace bwk::mxfp4 {

// A lane's share of one step of a panel: rows g and g+8.
class PanelWords {
 public:
  BWK_DEVICE void load(uint32_t panel) {
    scales_ = ptx::load_shared_u32x2(panel + scale_offset(lane_index() / 4, 0));
    load_row_codes(codes_[0], panel, 0);
    load_row_codes(codes_[1], panel, 2);
  }

  // The A operands of the two k16 instructions that cover a block.
  template <class Codes>
  BWK_DEVICE void decode(uint32_t (&operands)[2][4], int block) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      // Two blocks' scales as a bf16 pair, each x 2^126 to undo the factor that decoding leaves.
      const uint32_t factors = __byte_perm(scales(half), 0, block < 2 ? 0x4140 : 0x4342) * 128 + 0x3F003F00;
#pragma unroll
      for (int pair = 0; pair < 4; ++pair) {
        operands[pair / 2][pair % 2 * 2 + half] =
            ptx::scale_bf16(Codes::to_bf16(codes(half, block), pair), factors, block % 2);
      }
    }
  }

 private:
  BWK_DEVICE uint32_t codes(int half, int block) const { return codes_[block / 2][block % 2 * 2 + half]; }
  BWK_DEVICE uint32_t scales(int half) const { return half ? scales_.y : scales_.x; }

  uint32_t codes_[2][4];
  uint2 scales_;
};

template <int kPanels>
BWK_DEVICE void load_panels(PanelWords (&words)[kPanels], uint32_t first) {
#pragma unroll
  for (int panel = 0; panel < kPanels; ++panel) words[panel].load(first + panel * kPanelBytes);
}

}  // namespace bwk::mxfp4
