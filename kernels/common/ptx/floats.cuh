// Pairs of 16-bit floats in one register, the first in the low half. cuda_bf16.h would slow every compile.
#pragma once

#include "common/features.cuh"

namespace bwk::ptx {

BWK_DEVICE uint32_t round_to_bf16(float value) {
  const uint32_t bits = __float_as_uint(value);
  return value != value ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

BWK_DEVICE uint32_t pack_bf16(float low, float high) {
  if constexpr (kTargetHas<kAmpere>) {
    uint32_t pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
  } else {
    return round_to_bf16(low) | round_to_bf16(high) << 16;
  }
}

BWK_DEVICE float2 unpack_bf16(uint32_t pair) {
  return {__uint_as_float(pair << 16), __uint_as_float(pair & 0xFFFF0000)};
}

BWK_DEVICE uint32_t pack_f16(float low, float high) {
  uint32_t pair;
  if constexpr (kTargetHas<kAmpere>) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("{.reg .b16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h};}"
        : "=r"(pair)
        : "f"(low), "f"(high));
  }
  return pair;
}

BWK_DEVICE float f16_to_float(uint16_t bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

BWK_DEVICE uint32_t multiply_f16(uint32_t pair, uint32_t factors) {
  uint32_t product;
  asm("mul.rn.f16x2 %0, %1, %2;" : "=r"(product) : "r"(pair), "r"(factors));
  return product;
}

// Multiplies both halves of `pair` by one half of `factors`. Subnormal inputs are kept.
BWK_DEVICE uint32_t scale_bf16(uint32_t pair, uint32_t factors, int half) {
  uint32_t low, high, product;
  asm("{.reg .b16 l, h; mov.b32 {l, h}, %2; mov.b32 %0, {l, l}; mov.b32 %1, {h, h};}"
      : "=r"(low), "=r"(high)
      : "r"(factors));
  // sm_80 has no bf16 multiplication, and adding -0 changes nothing.
  asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(product) : "r"(pair), "r"(half ? high : low), "r"(0x80008000));
  return product;
}

}  // namespace bwk::ptx
