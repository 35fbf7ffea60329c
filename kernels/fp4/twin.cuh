// A software model of ptx::mma_mxfp4_k64 (kScaleK of 32) and ptx::mma_nvfp4_k64 (16), with the same registers
// in the same lanes. It is also plain C++, so that a host test can hold it against CuTe's layouts.
#pragma once

#include <math.h>

#include "common/features.cuh"

namespace bwk::fp4::twin {

enum Register { kA0, kA1, kA2, kA3, kB0, kB1, kScalesA, kScalesB };

// Where the instruction reads something from: `shift` bits up in register `index` of `lane`.
struct Place {
  int lane, index, shift;
};

BWK_HOST_DEVICE constexpr Place place_of_a(int row, int k) {
  return {row % 8 * 4 + k % 32 / 8, kA0 + row / 8 + k / 32 * 2, k % 8 * 4};
}

BWK_HOST_DEVICE constexpr Place place_of_b(int column, int k) {
  return {column * 4 + k % 32 / 8, kB0 + k / 32, k % 8 * 4};
}

template <int kScaleK>
BWK_HOST_DEVICE constexpr Place place_of_a_scale(int row, int k) {
  return {row % 8 * 4 + row / 8, kScalesA, k / kScaleK * 8};
}

template <int kScaleK>
BWK_HOST_DEVICE constexpr Place place_of_b_scale(int column, int k) {
  return {column * 4, kScalesB, k / kScaleK * 8};
}

BWK_HOST_DEVICE constexpr int row_of_sum(int lane, int index) { return lane / 4 + index / 2 * 8; }

BWK_HOST_DEVICE constexpr int column_of_sum(int lane, int index) { return lane % 4 * 2 + index % 2; }

BWK_HOST_DEVICE constexpr int twice_e2m1(uint32_t code) {
  const int magnitude = 0xC8643210 >> (code & 7) * 4 & 15;
  return code & 8 ? -magnitude : magnitude;
}

BWK_HOST_DEVICE float ue4m3(int code) {
  const int exponent = code >> 3 & 15, mantissa = code & 7;
  return (code & 127) == 127 ? NAN : exponent ? ldexpf(8 + mantissa, exponent - 10) : ldexpf(mantissa, -9);
}

// `dot` is of doubled codes.
template <int kScaleK>
BWK_HOST_DEVICE float scaled_dot(int dot, int a_scale, int b_scale) {
  if (kScaleK == 16) return 0.25f * dot * ue4m3(a_scale) * ue4m3(b_scale);
  return a_scale == 255 || b_scale == 255 ? NAN : ldexpf(dot, a_scale + b_scale - 2 * 127 - 2);
}

// What the instruction adds to accumulator `index` of `lane`. read(lane, index) gives any lane's register.
template <int kScaleK, class Read>
BWK_HOST_DEVICE float product(const Read& read, int lane, int index) {
  const int row = row_of_sum(lane, index), column = column_of_sum(lane, index);
  const auto bits = [&](Place place) { return read(place.lane, place.index) >> place.shift; };
  float sum = 0;
#pragma unroll 1
  for (int start = 0; start < 64; start += kScaleK) {
    int dot = 0;
#pragma unroll 1
    for (int k = start; k < start + kScaleK; ++k) {
      dot += twice_e2m1(bits(place_of_a(row, k))) * twice_e2m1(bits(place_of_b(column, k)));
    }
    const int a_scale = bits(place_of_a_scale<kScaleK>(row, start)) & 255;
    const int b_scale = bits(place_of_b_scale<kScaleK>(column, start)) & 255;
    sum += scaled_dot<kScaleK>(dot, a_scale, b_scale);
  }
  return sum;
}

#ifdef __CUDACC__
// Out of line, or each of a kernel's 64 uses would be compiled again.
template <int kScaleK>
static __device__ __noinline__ float4 warp_product(uint4 a, uint4 b_and_scales) {
  const auto read = [&](int lane, int index) {
    const uint4 four = index < kB0 ? a : b_and_scales;
    return __shfl_sync(~0u, index & 2 ? (index & 1 ? four.w : four.z) : (index & 1 ? four.y : four.x), lane);
  };
  const int lane = threadIdx.x % 32;
  return {product<kScaleK>(read, lane, 0), product<kScaleK>(read, lane, 1), product<kScaleK>(read, lane, 2),
          product<kScaleK>(read, lane, 3)};
}

template <int kScaleK>
BWK_DEVICE void mma_k64(float (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1, uint32_t a_scales,
                        uint32_t b_scales) {
  const float4 added = warp_product<kScaleK>({a[0], a[1], a[2], a[3]}, {b0, b1, a_scales, b_scales});
  sum[0] += added.x, sum[1] += added.y, sum[2] += added.z, sum[3] += added.w;
}
#endif

}  // namespace bwk::fp4::twin
