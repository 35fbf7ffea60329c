// From accumulators to Y. Lane 4g+t of a fragment holds weight rows 2g and 2g+1 for tokens 2t and 2t+1, so
// eight lanes fill whole 32-byte sectors of a row of Y and no pass through shared memory is needed.
#pragma once

#include "common/problem.cuh"
#include "common/ptx/floats.cuh"

namespace bwk {

// Writes Y[token][row] and Y[token][row + 1], or whichever of them exist. `row` is even.
BWK_DEVICE void store_pair(const Matrix& y, int token, int row, float first, float second) {
  if (token >= y.rows || row >= y.columns) return;
  uint8_t* address = y.at(token, row);
  const bool both = row + 1 < y.columns;
  const bool together = both && reinterpret_cast<uintptr_t>(address) % (y.type == BWK_F32 ? 8 : 4) == 0;
  if (together && y.type == BWK_F32) {
    *reinterpret_cast<float2*>(address) = {first, second};
  } else if (together) {
    *reinterpret_cast<uint32_t*>(address) = ptx::pack_bf16(first, second);
  } else if (y.type == BWK_F32) {
    reinterpret_cast<float*>(address)[0] = first;
    if (both) reinterpret_cast<float*>(address)[1] = second;
  } else {
    const uint32_t pair = ptx::pack_bf16(first, second);
    reinterpret_cast<uint16_t*>(address)[0] = pair;
    if (both) reinterpret_cast<uint16_t*>(address)[1] = pair >> 16;
  }
}

// The factors of this lane's two rows in the panel that starts at `row`.
BWK_DEVICE float2 load_row_factors(const PackedWeights& weights, int row) {
  const int last_panel = weights.panels.strips * kStripRows - kPanelRows;
  return reinterpret_cast<const float2*>(weights.row_factors() + min(row, last_panel))[lane_index() / 4];
}

// One fragment, with every bound checked.
BWK_DEVICE void store_fragment(const Matrix& y, TileOrigin origin, float4 sums, float2 factors) {
  const int row = origin.row + lane_index() / 4 * 2, token = origin.token + lane_index() % 4 * 2;
  store_pair(y, token, row, sums.x * factors.x, sums.z * factors.y);
  store_pair(y, token + 1, row, sums.y * factors.x, sums.w * factors.y);
}

template <bwk_type kType, int kOctets>
BWK_DEVICE void store_aligned_panel(const Matrix& y, TileOrigin origin, const float (&sums)[kOctets][4],
                                    float2 factors) {
  const int token = origin.token + lane_index() % 4 * 2;
  uint8_t* const address = y.at(token, origin.row + lane_index() / 4 * 2);
#pragma unroll
  for (int i = 0; i < 2 * kOctets; ++i) {
    const int offset = i / 2 * 8 + i % 2;
    const float first = sums[i / 2][i % 2] * factors.x, second = sums[i / 2][i % 2 + 2] * factors.y;
    if (offset >= y.rows - token) continue;
    if constexpr (kType == BWK_F32) {
      *reinterpret_cast<float2*>(address + offset * y.stride) = {first, second};
    } else {
      *reinterpret_cast<uint32_t*>(address + offset * y.stride) = ptx::pack_bf16(first, second);
    }
  }
}

// A loop that moves the fragments down as it goes: unrolled, these rare stores would double the compile time.
template <int kOctets>
BWK_DEVICE void store_ragged_panel(const Matrix& y, TileOrigin origin, float (&sums)[kOctets][4],
                                   float2 factors) {
#pragma unroll 1
  for (int octet = 0; octet < kOctets; ++octet, origin.token += 8) {
    store_fragment(y, origin, {sums[0][0], sums[0][1], sums[0][2], sums[0][3]}, factors);
#pragma unroll
    for (int i = 0; i < 4 * (kOctets - 1); ++i) sums[i / 4][i % 4] = sums[i / 4 + 1][i % 4];
  }
}

// Stores a warp's fragments of one panel, and leaves `sums` undefined.
template <int kOctets>
BWK_DEVICE void store_panel(const Matrix& y, TileOrigin origin, float (&sums)[kOctets][4], float2 factors) {
  const bool pairs_aligned =
      ((reinterpret_cast<uintptr_t>(y.data) | y.stride) & (2 * y.element_bytes() - 1)) == 0;
  if (!pairs_aligned || origin.row + kPanelRows > y.columns) {
    store_ragged_panel(y, origin, sums, factors);
  } else if (y.type == BWK_F32) {
    store_aligned_panel<BWK_F32>(y, origin, sums, factors);
  } else {
    store_aligned_panel<BWK_BF16>(y, origin, sums, factors);
  }
}

}  // namespace bwk
