// The Hopper path for many tokens under groups of 64 or 128 rows. Scaling a group's product competes with the
// tensor cores for registers, and takes two operations a sum while tokens are columns. Here the operands
// trade places: a lane holds two tokens, so four factors serve 64 sums and each sum takes one operation.
//
// The weights are read from shared memory as they lie: slots 0-7 of eight panels are one B operand, the even
// rows, and slots 8-15 are another. Lane 4g+t thus holds rows 4t to 4t+3 of each panel for tokens g and g+8.
#pragma once

#include "blockscale/operands.cuh"
#include "common/epilogue.cuh"
#include "common/hopper/overlap.cuh"
#include "common/hopper/ring.cuh"
#include "common/hopper/tile.cuh"

namespace bwk::blockscale {

constexpr int kPassPanels = 8;

BWK_DEVICE int first_token_of_warp() { return threadIdx.x / 32 * 16; }

// Eight warps of 16 tokens, which each make kPasses over 128 rows.
template <int kPasses, int kStages>
struct TurnedTile : hopper::Tile<Format, 8, kPasses, 2 * kPassPanels, kStages, 1, 1> {
  static constexpr bool kStoresItself = true;

  using Fragments = float[kPasses][2 * kPassPanels][4];

  // Y's rows are aligned to four values.
  static BWK_DEVICE void store(const Matrix& y, TileOrigin origin, const Fragments& sums) {
    if (y.type == BWK_F32) return store_fours(y, origin, sums, [](float4 values) { return values; });
    store_fours(y, origin, sums, [&](float4 values) {
      return uint2{pack_halves<Format>(y.type, values.x, values.y),
                   pack_halves<Format>(y.type, values.z, values.w)};
    });
  }

  template <class Pack>
  static BWK_DEVICE void store_fours(const Matrix& y, TileOrigin origin, const Fragments& sums,
                                     const Pack& pack) {
    const int row = origin.row + lane_index() % 4 * 4;
#pragma unroll
    for (int later = 0; later < 2; ++later) {
      const int token = origin.token + first_token_of_warp() + lane_index() / 4 + 8 * later;
      const int rows_left = token < y.rows ? y.columns - row : 0;
      auto* const fours = reinterpret_cast<decltype(pack(float4{}))*>(y.at(token, row));
#pragma unroll
      for (int panel = 0; panel < kPasses * kPassPanels; ++panel) {
        const float* even = sums[panel / kPassPanels][panel % kPassPanels] + 2 * later;
        const float* odd = sums[panel / kPassPanels][kPassPanels + panel % kPassPanels] + 2 * later;
        ptx::store_global_if(panel * kPanelRows < rows_left, fours + panel * kPanelRows / 4,
                             pack(float4{even[0], odd[0], even[1], odd[1]}));
      }
    }
  }
};

template <class Types, int kHalves>
struct TurnedMath : hopper::WaitingMath {
  using WaitingMath::WaitingMath;

  template <class Tile>
  BWK_DEVICE void multiply(typename Tile::Sums& sums, const Problem& problem, uint32_t,
                           hopper::Ring<Tile> stage) {
    const int lane = lane_index();
#pragma unroll 1
    for (int half = 0; half < 2; half += kHalves) {
      uint32_t a[2 * kHalves][4];
#pragma unroll
      for (int i = 0; i < 2 * kHalves; ++i) {
        ptx::load_matrices(
            a[i], stage.tokens() + token_chunk_offset<Tile::kTokens>(first_token_of_warp() + lane % 16,
                                                                     4 * half + 2 * i + lane / 16));
      }
      const uint32_t scales = stage.token_scales() + half * Tile::kTokens * sizeof(float) +
                              token_scale_offset(first_token_of_warp() + lane / 4);
      const float2 tokens{ptx::load_shared_f32(scales), ptx::load_shared_f32(scales + token_scale_offset(8))};
      multiply_group(sums, problem, a, tokens, stage.weights(), half);
    }
    ptx::arrive(stage.emptied());
  }

  // Operand 2p is the even rows of pass p, and the next its odd rows. Each is scaled while the next one runs.
  template <int kPasses>
  BWK_DEVICE void multiply_group(float (&sums)[kPasses][2 * kPassPanels][4], const Problem& problem,
                                 uint32_t (&a)[2 * kHalves][4], float2 tokens, uint32_t weights, int half) {
    const int panel_bytes = problem.weights.panel_bytes;
    // If ptxas knew that the products are overwritten, it would give each operand new registers, and spill.
    const bool never = problem.splits == 0;
    float factors[2][2];
    const auto start = [&](int operand) {
      const uint32_t first =
          weights + operand / 2 * kPassPanels * panel_bytes + code_offset(operand % 2 * 8, 4 * half);
      ptx::wgmma_begin();
      const uint64_t b = ptx::plain_operand(first, code_offset(0, 1), panel_bytes);
#pragma unroll
      for (int i = 0; i < 2 * kHalves; ++i) {
        ptx::wgmma_fp8_k32<Types::kTokens, Types::kWeights>(products[operand % 2], a[i],
                                                            b + code_offset(0, 2 * i) / 16, i > 0 || never);
      }
      ptx::wgmma_commit();
    };
    ptx::pin(a);
    start(0);
#pragma unroll
    for (int operand = 0; operand < 2 * kPasses; ++operand) {
      const int odd = operand % 2;
      if (operand + 1 < 2 * kPasses) start(operand + 1);
#pragma unroll
      for (int strip = 0; strip < 2 && !odd; ++strip) {
        const float rows = ptx::load_shared_f32(weights + (operand + strip) * kStripPanels * panel_bytes +
                                                row_scales_offset(problem.scaling, Types::kStored, half));
        factors[strip][0] = rows * tokens.x, factors[strip][1] = rows * tokens.y;
      }
      operand + 1 < 2 * kPasses ? ptx::wgmma_wait<1>() : ptx::wgmma_wait<0>();
      ptx::pin(products[odd]);
#pragma unroll
      for (int i = 0; i < 4 * kPassPanels; ++i) {
        float& sum = sums[operand / 2][odd * kPassPanels + i / 4][i % 4];
        sum = fmaf(products[odd][i / 4][i % 4], factors[i / 4 / kStripPanels][i % 4 / 2], sum);
        ptx::pin(sum);
      }
    }
  }

  float products[2][kPassPanels][4] = {};
};

inline bool suits_turned(const bwk_weights& weights, const bwk_product& product, int splits) {
  const bool aligned = (weights.n | product.y.stride) % 4 == 0 &&
                       reinterpret_cast<uintptr_t>(product.y.data) % (4 * bytes_of(product.y.type)) == 0;
  return aligned && splits == 1 && weights.type != BWK_I4 && weights.groups.rows >= kStripRows;
}

}  // namespace bwk::blockscale
