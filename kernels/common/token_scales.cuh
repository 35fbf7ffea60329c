// The tokens' scales for one step in shared memory: F32 [2 halves of the step][tokens].
#pragma once

#include "common/problem.cuh"
#include "common/ptx/shared_memory.cuh"

namespace bwk {

template <int kTokens>
constexpr int kTokenScaleBytes = 2 * kTokens * sizeof(float);

// Lane t accumulates tokens 2t and 2t+1 of each octet. Two octets' worth lie together, for one load.
BWK_DEVICE int token_scale_offset(int token) {
  return (token / 16 * 16 + token % 8 / 2 * 4 + token / 8 % 2 * 2 + token % 2) * sizeof(float);
}

// This lane's scales for `octet`, which is even, and the one after it.
template <int kTokens>
BWK_DEVICE float4 load_token_scales(uint32_t scales, int half, int octet) {
  return ptx::load_shared_f32x4(scales + (half * kTokens + octet * 8) * sizeof(float) +
                                lane_index() % 4 * 16);
}

// kThreads neighbouring threads carry them there through registers.
template <int kTokens, int kThreads>
class TokenScaleLoader {
 public:
  BWK_DEVICE TokenScaleLoader(const Problem& problem, int first_token) : grid_(problem.scaling.x_scales) {
#pragma unroll
    for (int i = 0; i < kEach; ++i)
      starts_[i] = grid_.row_start(min(first_token + token(i), problem.x.rows - 1));
  }

  BWK_DEVICE void fetch(int step) {
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      bits_[i][0] = grid_.bits_at(starts_[i] + grid_.column(step, 0));
      if (grid_.halves_steps()) bits_[i][1] = grid_.bits_at(starts_[i] + grid_.column(step, 1));
    }
  }

  BWK_DEVICE void store(uint32_t scales) const {
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      if (token(i) >= kTokens) continue;
      const uint32_t address = scales + token_scale_offset(token(i));
      ptx::store_shared(address, grid_.value_of(bits_[i][0]));
      ptx::store_shared(address + kTokens * sizeof(float),
                        grid_.value_of(grid_.halves_steps() ? bits_[i][1] : bits_[i][0]));
    }
  }

 private:
  static constexpr int kEach = divide_up(kTokens, kThreads);
  static BWK_DEVICE int token(int i) { return i * kThreads + threadIdx.x % kThreads; }

  const ScaleGrid& grid_;
  uint32_t starts_[kEach], bits_[kEach][2] = {};
};

}  // namespace bwk
