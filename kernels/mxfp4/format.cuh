// MXFP4: an E8M0 scale for each 32 k. A row's largest scale moves into its F32 factor, so that no stored
// scale exceeds 1 and the bf16 kernels can apply scale x 2^126 in one multiplication.
#pragma once

#include "fp4/codes.cuh"

namespace bwk::mxfp4 {

constexpr int kUnitScale = 127;  // E8M0 for 1.
constexpr int kNanScale = 255;

struct Format : fp4::Fp4Format<32> {
  using Codes = fp4::NibbleCodes;
  static constexpr int kGgmlScales = 1;
  static constexpr float kTokenGain = 0;  // Quantised tokens have no factors.

  // Two scales, at bits 0 and 16, each x 2^126 to undo the factor that decoding leaves.
  static BWK_DEVICE uint32_t scales_to_bf16(uint32_t pair) { return pair * 128 + 0x3F003F00; }

  static BWK_DEVICE float scale_for_f16(uint32_t scale) { return __uint_as_float((scale + 14) << 23); }
};

struct HopperFormat : Format {
  using Codes = fp4::SpreadCodes;
};

}  // namespace bwk::mxfp4
