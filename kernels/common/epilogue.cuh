// From accumulators to Y. Lane 4g+t of a fragment holds weight rows 2g and 2g+1 for tokens 2t and 2t+1, so
// eight lanes fill whole 32-byte sectors of a row of Y and no pass through shared memory is needed.
#pragma once

#include "common/problem.cuh"
#include "common/ptx/floats.cuh"

namespace bwk {

template <class Sum>
struct alignas(8) Pair {
  Sum first, second;
};

// Integer sums are unsigned, so that they wrap. They have no factors.
template <class Format>
constexpr bool kSumsIntegers = typename Format::Sum(0.5f) == 0;

BWK_DEVICE float scaled(float sum, float factor) { return sum * factor; }
BWK_DEVICE uint32_t scaled(uint32_t sum, float) { return sum; }
BWK_DEVICE uint32_t bits_of(float sum) { return __float_as_uint(sum); }
BWK_DEVICE uint32_t bits_of(uint32_t sum) { return sum; }

// A fragment's two rows for the lane's first or second token.
template <class Sum>
BWK_DEVICE Pair<Sum> pair_of(const Sum (&fragment)[4], int token, float2 factors) {
  return {scaled(fragment[token], factors.x), scaled(fragment[token + 2], factors.y)};
}

template <class Format>
BWK_DEVICE uint32_t pack_halves(bwk_type type, float first, float second) {
  return Format::kStoresF16 && type == BWK_F16 ? ptx::pack_f16(first, second) : ptx::pack_bf16(first, second);
}

// Writes Y[token][row] and Y[token][row + 1], or whichever of them exist. `row` is even.
template <class Format>
BWK_DEVICE void store_pair(const Matrix& y, int token, int row, Pair<typename Format::Sum> pair) {
  using Sum = typename Format::Sum;
  if (token >= y.rows || row >= y.columns) return;
  uint8_t* address = y.at(token, row);
  const bool both = row + 1 < y.columns;
  const bool together = both && (reinterpret_cast<uintptr_t>(address) & (2 * y.element_bytes - 1)) == 0;
  if (kSumsIntegers<Format> || y.type == BWK_F32) {
    if (together) *reinterpret_cast<Pair<Sum>*>(address) = pair;
    if (!together) reinterpret_cast<Sum*>(address)[0] = pair.first;
    if (!together && both) reinterpret_cast<Sum*>(address)[1] = pair.second;
  } else {
    const uint32_t halves = pack_halves<Format>(y.type, pair.first, pair.second);
    if (together) *reinterpret_cast<uint32_t*>(address) = halves;
    if (!together) reinterpret_cast<uint16_t*>(address)[0] = halves;
    if (!together && both) reinterpret_cast<uint16_t*>(address)[1] = halves >> 16;
  }
}

// The factors of this lane's two rows in the panel that starts at `row`.
template <class Format>
BWK_DEVICE float2 load_row_factors(const Panels& weights, int row) {
  if (!Format::kScalesRows) return {1, 1};
  const int last_panel = weights.rows() - kPanelRows;
  return reinterpret_cast<const float2*>(weights.row_factors() + min(row, last_panel))[lane_index() / 4];
}

// For a panel whose 16 rows all exist. Its pairs are aligned, unless they are I32: odd N is usual there.
template <bwk_type kType, class Sum, int kOctets>
BWK_DEVICE void store_whole_panel(const Matrix& y, TileOrigin origin, const Sum (&sums)[kOctets][4],
                                  float2 factors) {
  const int token = origin.token + lane_index() % 4 * 2;
  uint8_t* const first = y.at(token, origin.row + lane_index() / 4 * 2);
#pragma unroll
  for (int i = 0; i < 2 * kOctets; ++i) {
    const int offset = i / 2 * 8 + i % 2;
    const Pair<Sum> pair = pair_of(sums[i / 2], i % 2, factors);
    uint8_t* const address = first + offset * y.stride;
    if (offset >= y.rows - token) continue;
    if constexpr (kType == BWK_BF16) {
      *reinterpret_cast<uint32_t*>(address) = ptx::pack_bf16(pair.first, pair.second);
    } else if constexpr (kType == BWK_F16) {
      *reinterpret_cast<uint32_t*>(address) = ptx::pack_f16(pair.first, pair.second);
    } else if (kType == BWK_F32 || reinterpret_cast<uintptr_t>(first + i % 2 * y.stride) % 8 == 0) {
      *reinterpret_cast<Pair<Sum>*>(address) = pair;
    } else {
      reinterpret_cast<Sum*>(address)[0] = pair.first, reinterpret_cast<Sum*>(address)[1] = pair.second;
    }
  }
}

// A loop that moves the fragments down as it goes: unrolled, these rare stores would double the compile time.
template <class Format, int kOctets>
BWK_DEVICE void store_ragged_panel(const Matrix& y, TileOrigin origin,
                                   typename Format::Sum (&sums)[kOctets][4], float2 factors) {
  const int row = origin.row + lane_index() / 4 * 2;
  int token = origin.token + lane_index() % 4 * 2;
#pragma unroll 1
  for (int octet = 0; octet < kOctets; ++octet, token += 8) {
    store_pair<Format>(y, token, row, pair_of(sums[0], 0, factors));
    store_pair<Format>(y, token + 1, row, pair_of(sums[0], 1, factors));
#pragma unroll
    for (int i = 0; i < 4 * (kOctets - 1); ++i) sums[i / 4][i % 4] = sums[i / 4 + 1][i % 4];
  }
}

// Stores a warp's fragments of one panel, and leaves `sums` undefined.
template <class Format, int kOctets>
BWK_DEVICE void store_panel(const Matrix& y, TileOrigin origin, typename Format::Sum (&sums)[kOctets][4],
                            float2 factors) {
  const bool pairs_aligned =
      ((reinterpret_cast<uintptr_t>(y.data) | y.stride) & (2 * y.element_bytes - 1)) == 0;
  if (!(pairs_aligned || kSumsIntegers<Format>) || origin.row + kPanelRows > y.columns) {
    store_ragged_panel<Format>(y, origin, sums, factors);
  } else if constexpr (kSumsIntegers<Format>) {
    store_whole_panel<BWK_I32>(y, origin, sums, factors);
  } else if (y.type == BWK_F32) {
    store_whole_panel<BWK_F32>(y, origin, sums, factors);
  } else if (Format::kStoresF16 && y.type == BWK_F16) {
    store_whole_panel<BWK_F16>(y, origin, sums, factors);
  } else {
    store_whole_panel<BWK_BF16>(y, origin, sums, factors);
  }
}

}  // namespace bwk
