// Activations to NVFP4. Each token has a factor of its own, so that one loud token costs the others nothing.
#pragma once

#include "fp4/quantize.cuh"
#include "nvfp4/format.cuh"

namespace bwk::nvfp4 {

using Block = fp4::Block<Format>;

// Nearest code, ties to even, for a value under 448.
BWK_DEVICE int round_to_ue4m3(float value) {
  if (value < 0x1p-6f) return __float2int_rn(value * 0x1p9f);
  const uint32_t bits = __float_as_uint(value);
  return ((bits + 0x7FFFF + (bits >> 20 & 1)) >> 20) - (127 - 7) * 8;
}

// Each scale is the nearest to a sixth of the largest magnitude under it. `gain` undoes the token's factor.
BWK_DEVICE Block quantize_block(const float (&values)[fp4::kBlockK], float gain) {
  Block block;
#pragma unroll
  for (int first = 0; first < fp4::kBlockK; first += Format::kScaleK) {
    const float largest = __uint_as_float(fp4::largest_magnitude<Format::kScaleK>(values + first));
    const int scale = block.scales[first / Format::kScaleK] = round_to_ue4m3(largest * gain * (1.0f / 6));
    const float inverse = scale ? __frcp_rn(scale_to_float(scale)) : 0;
#pragma unroll
    for (int k = first; k < first + Format::kScaleK; ++k) {
      block.codes[k] = fp4::round_to_e2m1(__fmul_rn(values[k] * gain, inverse));
    }
  }
  return block;
}

BWK_DEVICE uint32_t largest_of_token(const Matrix& x, int token, int blocks) {
  __shared__ uint32_t of_each_warp[kFlatThreads / 32];
  uint32_t largest = 0;
#pragma unroll 1
  for (int index = threadIdx.x; index < blocks; index += kFlatThreads) {
    float values[fp4::kBlockK] = {};
    fp4::load_values(values, x, token, index);
    largest = max(largest, fp4::largest_magnitude<fp4::kBlockK>(values));
  }
  largest = fp4::warp_max(largest);
  if (lane_index() == 0) of_each_warp[threadIdx.x / 32] = largest;
  __syncthreads();
  return fp4::warp_max(of_each_warp[threadIdx.x % (kFlatThreads / 32)]);
}

// One thread block a token. The factor is the power of two that puts the largest magnitude in [1024, 2048).
// A token with an infinity or a NaN becomes zeros with a NaN factor.
template <class Sink>
__global__ void quantize_tokens(Matrix x, Sink sink) {
  const int token = blockIdx.x;
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  const uint32_t largest = largest_of_token(x, token, sink.blocks);
  const bool finite = largest < fp4::kInfinityBits;
  const int exponent = max(int(largest >> 23) - 10, 1);
  if (threadIdx.x == 0) sink.factors()[token] = __uint_as_float(finite ? exponent << 23 : 0x7FC00000);
#pragma unroll 1
  for (int index = threadIdx.x; index < sink.blocks; index += kFlatThreads) {
    float values[fp4::kBlockK] = {};
    if (finite) fp4::load_values(values, x, token, index);
    sink.store(token, index, quantize_block(values, __uint_as_float((2 * 127 - exponent) << 23)));
  }
}

}  // namespace bwk::nvfp4
