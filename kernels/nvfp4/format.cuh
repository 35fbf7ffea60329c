// NVFP4: a UE4M3 scale for each 16 k, and an F32 factor for the tensor. A scale x 2^126, which would undo the
// factor that decoding to bf16 leaves, can overflow. So the kernels' sums fall short by kRowGain, and the row
// factors make that up.
#pragma once

#include "common/ptx/floats.cuh"
#include "fp4/codes.cuh"

namespace bwk::nvfp4 {

constexpr int kNanScale = 127;
constexpr float kRowGain = 256;

// A finite scale's bits, moved under those of a float, make its value x 2^-120. Subnormals do too.
BWK_DEVICE float scale_to_float(uint32_t scale) { return __uint_as_float(scale << 20) * 0x1p120f; }

// The instruction puts words 0 and 1 under a block's first scale, and words 2 and 3 under its second. So in
// memory, word t has traded its later pairs for the earlier pairs of word t + 2.
struct TradedCodes : fp4::NibbleCodes {
  static constexpr uint32_t kEarlierPairs = 0x6240, kLaterPairs = 0x3715;

  static BWK_DEVICE uint4 to_stored(uint4 words) {
    return {__byte_perm(words.x, words.z, kEarlierPairs), __byte_perm(words.y, words.w, kEarlierPairs),
            __byte_perm(words.z, words.x, kLaterPairs), __byte_perm(words.w, words.y, kLaterPairs)};
  }

  static BWK_DEVICE uint32_t from_stored(uint32_t word) {
    return __byte_perm(word, __shfl_xor_sync(~0u, word, 2), lane_index() & 2 ? kLaterPairs : kEarlierPairs);
  }
};

struct Format : fp4::Fp4Format<16> {
  using Codes = TradedCodes;
  static constexpr int kGgmlScales = 4;
  // The instruction's sums are whole, so the factors of quantised tokens take the gain out again.
  static constexpr float kTokenGain = 1 / kRowGain;

  static BWK_DEVICE int stored_scale(int scale) { return scale; }

  // Two scales, at bits 0 and 16, each x 2^118.
  static BWK_DEVICE uint32_t scales_to_bf16(uint32_t pair) {
    constexpr uint32_t kPowers = (127 + 118) << 23 | (127 + 120) << 7;
    return ptx::scale_bf16(ptx::scale_bf16(pair << 4, kPowers, 0), kPowers, 1);
  }

  static BWK_DEVICE float scale_for_f16(uint32_t scale) {
    return scale_to_float(scale) * (0x1p14f / kRowGain);
  }
};

// No instruction reads these scales, so the unused sign becomes a fifth bit of exponent. No scale is then
// subnormal, and one multiply-add turns two into bf16.
struct HopperFormat : Format {
  using Codes = fp4::SpreadCodes;
  static constexpr int kLeastExponent = -9;

  static BWK_DEVICE int stored_scale(int scale) {
    return (__float_as_uint(scale_to_float(scale)) >> 20) - (127 + kLeastExponent) * 8;
  }

  static BWK_DEVICE uint32_t scales_to_bf16(uint32_t pair) {
    return pair * 16 + (127 + 118 + kLeastExponent) * 0x00800080;
  }
};

}  // namespace bwk::nvfp4
