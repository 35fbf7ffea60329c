// FP8 values as wider floats. Both types are exact in f16, infinities and NaNs included.
#pragma once

#include "blackwell_kernels.h"
#include "common/ptx/floats.cuh"

namespace bwk {

// `pair` has its codes at bits 8 and 24, and nothing else.
BWK_DEVICE uint32_t fp8_to_f16(uint32_t pair, bwk_type type) {
  if (type == BWK_E5M2) return pair;
  // Only the NaN, 0x7F, carries into bit 14, which completes an exponent of all ones.
  const uint32_t magnitudes = pair >> 1 & 0x3F803F80, nans = magnitudes + 0x00800080 & 0x40004000;
  constexpr uint32_t kTwoToTheEighth = 0x5C005C00;
  return ptx::multiply_f16((pair & 0x80008000) | magnitudes | nans, kTwoToTheEighth);
}

BWK_DEVICE float fp8_to_float(uint32_t code, bwk_type type) {
  return ptx::f16_to_float(fp8_to_f16(code << 8, type));
}

}  // namespace bwk
