// The Hopper path for any groups. A warpgroup waits for each group's product, and scales it while another
// warpgroup has the tensor cores.
#pragma once

#include "blockscale/operands.cuh"
#include "common/hopper/overlap.cuh"
#include "common/hopper/ring.cuh"

namespace bwk::blockscale {

// A group is kHalves halves of a step, which lie under the same scales.
template <class Types, int kHalves>
struct GroupMath : hopper::WaitingMath {
  using WaitingMath::WaitingMath;

  template <class Tile>
  BWK_DEVICE void multiply(typename Tile::Sums& sums, const Problem& problem, uint32_t panel,
                           hopper::Ring<Tile> stage) {
    static_assert(Tile::kPanels == 1, "a second panel's sums would leave too few registers");
#pragma unroll 1
    for (int half = 0; half < 2; half += kHalves) multiply_group(sums[0], problem, panel, stage, half);
    ptx::arrive(stage.emptied());
  }

  template <class Tile>
  static BWK_DEVICE void multiply_group(float (&sums)[Tile::kOctets][4], const Problem& problem,
                                        uint32_t panel, hopper::Ring<Tile> stage, int half) {
    uint32_t a[2 * kHalves][4];
#pragma unroll
    for (int i = 0; i < kHalves; ++i) load_weights(a + 2 * i, Types::kStored, panel, half + i);
    const float2 rows = load_row_scales(problem.scaling, Types::kStored, panel, half);

    float products[Tile::kOctets][4];
    ptx::pin(a);
    ptx::wgmma_begin();
    const uint64_t b = ptx::swizzled_operand(stage.tokens() + 64 * half);
    ptx::start_wgmma_fp8_k32<Types::kWeights, Types::kTokens>(products, a[0], b);
#pragma unroll
    for (int i = 1; i < 2 * kHalves; ++i)
      ptx::wgmma_fp8_k32<Types::kWeights, Types::kTokens>(products, a[i], b + 2 * i);
    ptx::wgmma_commit();
    // The tokens' scales are loaded while the instructions run: all of them, if there are registers to spare.
    constexpr int kLoads = Tile::kOctets / 2, kEarlyLoads = Tile::kRowWarps > 8 ? 1 : kLoads;
    float4 tokens[kLoads];
#pragma unroll
    for (int i = 0; i < kEarlyLoads; ++i)
      tokens[i] = load_token_scales<Tile::kTokens>(stage.token_scales(), half, 2 * i);
    ptx::wgmma_wait<0>();
    ptx::pin(products);

#pragma unroll
    for (int i = 0; i < kLoads; ++i) {
      if (i >= kEarlyLoads) tokens[i] = load_token_scales<Tile::kTokens>(stage.token_scales(), half, 2 * i);
      add_scaled(sums[2 * i], products[2 * i], rows, {tokens[i].x, tokens[i].y});
      add_scaled(sums[2 * i + 1], products[2 * i + 1], rows, {tokens[i].z, tokens[i].w});
    }
  }
};

}  // namespace bwk::blockscale
