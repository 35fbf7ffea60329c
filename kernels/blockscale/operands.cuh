// What both paths do around the tensor cores: load half a step of weights, choose the instruction, and add a
// group's product to the sums under its two scales.
#pragma once

#include "blockscale/format.cuh"
#include "blockscale/int4.cuh"
#include "common/tile_loads.cuh"
#include "common/token_scales.cuh"

namespace bwk::blockscale {

// The FP8 A operands of the two k32 instructions that cover a half.
BWK_DEVICE void load_weights(uint32_t (*a)[4], bwk_type type, uint32_t panel, int half) {
  if (type == BWK_I4) {
    uint32_t words[4];
    load_row_codes(words, panel, 2 * half);
#pragma unroll
    for (int i = 0; i < 8; ++i) a[i / 4][i % 4] = int4_to_e4m3(words[i / 4 * 2 + i % 2] >> i / 2 % 2 * 4);
  } else {
    load_row_codes(a[0], panel, 4 * half);
    load_row_codes(a[1], panel, 4 * half + 2);
  }
}

BWK_DEVICE int row_scales_offset(const GroupScaling& scaling, bwk_type type, int half) {
  return panel_code_bytes(code_bits(type)) + (scaling.weights_halve_steps ? half : 0) * kGroupScaleBytes;
}

// The scales of this lane's two rows.
BWK_DEVICE float2 load_row_scales(const GroupScaling& scaling, bwk_type type, uint32_t panel, int half) {
  const uint2 bits =
      ptx::load_shared_u32x2(panel + row_scales_offset(scaling, type, half) + lane_index() / 4 * 8);
  return {__uint_as_float(bits.x), __uint_as_float(bits.y)};
}

BWK_DEVICE void add_scaled(float (&sum)[4], const float (&product)[4], float2 rows, float2 tokens) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    sum[i] = fmaf(product[i] * (i % 2 ? tokens.y : tokens.x), i / 2 ? rows.y : rows.x, sum[i]);
  }
}

template <bwk_type kStored_, bwk_type kTokens_>
struct Types {
  static constexpr bwk_type kStored = kStored_, kTokens = kTokens_;
  static constexpr bwk_type kWeights =
      kStored == BWK_I4 ? BWK_E4M3 : kStored;  // As the instruction has them.
};

// Calls `work` with the Types of x and of weights of kStored.
template <bwk_type kStored, class Work>
BWK_DEVICE void with_token_type(const Problem& problem, const Work& work) {
  problem.x.type == BWK_E4M3 ? work(Types<kStored, BWK_E4M3>{}) : work(Types<kStored, BWK_E5M2>{});
}

// The same with the weights as the instruction has them.
template <class Work>
BWK_DEVICE void with_fp8_types(const Problem& problem, const Work& work) {
  problem.scaling.weight_type == BWK_E5M2 ? with_token_type<BWK_E5M2>(problem, work)
                                          : with_token_type<BWK_E4M3>(problem, work);
}

}  // namespace bwk::blockscale
