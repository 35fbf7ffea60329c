// The element-wise kernels before and after a product.
#pragma once

#include "common/epilogue.cuh"
#include "common/launch.cuh"
#include "common/ptx/dependent_launch.cuh"

namespace bwk {

// Eight values a thread.
static __global__ void round_activations(Matrix x, Matrix rounded) {
  const int chunks = x.columns / 8;
  const int token = flat_index() / chunks, k = flat_index() % chunks * 8;
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  if (token >= x.rows) return;
  const float4* source = reinterpret_cast<const float4*>(x.at(token, k));
  const float4 low = source[0], high = source[1];
  *reinterpret_cast<uint4*>(rounded.at(token, k)) = {
      ptx::pack_bf16(low.x, low.y), ptx::pack_bf16(low.z, low.w), ptx::pack_bf16(high.x, high.y),
      ptx::pack_bf16(high.z, high.w)};
}

// Two values a thread, added in a fixed order: atomics would make the result vary from run to run.
static __global__ void add_partials(Matrix partial, int splits, Matrix y) {
  const int pairs = partial.columns / 2;
  const int token = flat_index() / pairs, row = flat_index() % pairs * 2;
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  if (token >= y.rows) return;
  float2 sum = {};
#pragma unroll
  for (int split = 0; split < kMaxSplits; ++split) {
    if (split >= splits) continue;
    const float2 part = *reinterpret_cast<const float2*>(partial.at(token, row) + split * partial.bytes());
    sum = {sum.x + part.x, sum.y + part.y};
  }
  store_pair(y, token, row, sum.x, sum.y);
}

}  // namespace bwk
