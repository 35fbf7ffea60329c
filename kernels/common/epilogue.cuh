// From accumulators to Y. Lane 4g+t of a fragment holds weight rows 2g and 2g+1 for tokens 2t and 2t+1, so
// eight lanes fill whole 32-byte sectors of a row of Y and no pass through shared memory is needed.
#pragma once

#include "common/problem.cuh"
#include "common/ptx/floats.cuh"
#include "common/ptx/global_memory.cuh"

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

// The factors of this lane's two rows in the panel that starts at `row`.
template <class Format>
BWK_DEVICE float2 load_row_factors(const Panels& weights, int row) {
  if (!Format::kScalesRows) return {1, 1};
  const int last_panel = weights.rows() - kPanelRows;
  return reinterpret_cast<const float2*>(weights.row_factors() + min(row, last_panel))[lane_index() / 4];
}

// Writes bits_at(octet) to Y[token + 8 octet][row] and the value after it, or to whichever of them exist.
// Every eighth token is aligned alike, even with odd N. `Half` has the size of one value.
template <class Half, int kOctets, class Bits>
BWK_DEVICE void store_bits(const Matrix& y, int token, int row, const Bits& bits_at) {
  uint8_t* address = y.at(token, row);
  const int octets = row < y.columns ? (y.rows - token + 7) >> 3 : 0;
  const bool has_second = row + 1 < y.columns;
  if (has_second && reinterpret_cast<uintptr_t>(address) % (2 * sizeof(Half)) == 0) {
#pragma unroll
    for (int octet = 0; octet < kOctets; ++octet, address += 8 * y.stride) {
      ptx::store_global_if(octet < octets, address, bits_at(octet));
    }
  } else {
#pragma unroll
    for (int octet = 0; octet < kOctets; ++octet, address += 8 * y.stride) {
      const auto bits = bits_at(octet);
      Half halves[2];
      memcpy(halves, &bits, sizeof(halves));
      ptx::store_global_if(octet < octets, address, halves[0]);
      ptx::store_global_if(octet < octets && has_second, address + sizeof(Half), halves[1]);
    }
  }
}

// The same for pairs of sums, in Y's type. `row` is even.
template <class Format, int kOctets, class Pairs>
BWK_DEVICE void store_pairs(const Matrix& y, int token, int row, const Pairs& pair_at) {
  if (kSumsIntegers<Format> || y.type == BWK_F32) {
    store_bits<uint32_t, kOctets>(y, token, row, [&](int octet) {
      return uint2{bits_of(pair_at(octet).first), bits_of(pair_at(octet).second)};
    });
  } else {
    store_bits<uint16_t, kOctets>(y, token, row, [&](int octet) {
      return pack_halves<Format>(y.type, pair_at(octet).first, pair_at(octet).second);
    });
  }
}

// Stores a warp's fragments of one panel.
template <class Format, int kOctets>
BWK_DEVICE void store_panel(const Matrix& y, TileOrigin origin,
                            const typename Format::Sum (&sums)[kOctets][4], float2 factors) {
#pragma unroll
  for (int later = 0; later < 2; ++later) {
    store_pairs<Format, kOctets>(y, origin.token + lane_index() % 4 * 2 + later,
                                 origin.row + lane_index() / 4 * 2,
                                 [&](int octet) { return pair_of(sums[octet], later, factors); });
  }
}

}  // namespace bwk
