// What both quantisers of activations share. They are bound by memory, so they round with ordinary arithmetic
// and give the same bytes on every GPU.
#pragma once

#include "common/ptx/dependent_launch.cuh"
#include "common/ptx/floats.cuh"
#include "fp4/block.cuh"

namespace bwk::fp4 {

// Nearest code, ties to even. The code is a concave function of the magnitude, hence the least of its three
// linear pieces; adding 2^23 rounds each piece to an integer.
BWK_DEVICE uint32_t round_to_e2m1(float value) {
  constexpr float kRounder = 1 << 23;
  const float magnitude = fabsf(value);
  const float code = fminf(fminf(fmaf(magnitude, 2, kRounder), magnitude + (kRounder + 2)),
                           fminf(fmaf(magnitude, 0.5f, kRounder + 4), kRounder + 7));
  return (__float_as_uint(code) & 7) | (__float_as_uint(value) >> 28 & 8);
}

// Leaves alone the values that lie beyond x.
BWK_DEVICE void load_values(float (&values)[kBlockK], const Matrix& x, int token, int index) {
  const uint4* source = reinterpret_cast<const uint4*>(x.at(token, index * kBlockK));
#pragma unroll
  for (int k = 0; k < kBlockK; k += 8) {
    if (token >= x.rows || index * kBlockK + k >= x.columns) continue;
    if (x.type == BWK_F32) {
      const uint4 chunks[2] = {source[k / 4], source[k / 4 + 1]};
      memcpy(values + k, chunks, sizeof(chunks));
    } else {
      const uint4 chunk = source[k / 8];
      const float2 pairs[4] = {ptx::unpack_bf16(chunk.x), ptx::unpack_bf16(chunk.y),
                               ptx::unpack_bf16(chunk.z), ptx::unpack_bf16(chunk.w)};
      memcpy(values + k, pairs, sizeof(pairs));
    }
  }
}

constexpr uint32_t kInfinityBits = 0x7F800000;

// As bits, which order magnitudes as floats do and put NaNs above them all.
template <int kCount>
BWK_DEVICE uint32_t largest_magnitude(const float* values) {
  uint32_t largest = 0;
#pragma unroll
  for (int i = 0; i < kCount; ++i) largest = max(largest, __float_as_uint(values[i]) & 0x7FFFFFFF);
  return largest;
}

BWK_DEVICE uint32_t warp_max(uint32_t value) {
  for (int distance = 16; distance; distance /= 2) value = max(value, __shfl_xor_sync(~0u, value, distance));
  return value;
}

// A quantiser fills a sink's `tokens` x `blocks`, with zeros beyond x.
template <class Format>
struct PanelSink {
  Panels panels;
  int tokens = panels.rows(), blocks = panels.steps * kStepBlocks;

  BWK_DEVICE float* factors() const { return panels.row_factors(); }
  BWK_DEVICE void store(int token, int index, const Block<Format>& block) const {
    block.template write<typename Format::Codes>(panels, token, token % kPanelRows, index);
  }
};

template <class Format>
struct RowSink {
  QuantizedRows rows;
  int tokens, k, blocks = divide_up(k, kBlockK);

  BWK_DEVICE float* factors() const { return rows.factors; }
  BWK_DEVICE void store(int token, int index, const Block<Format>& block) const {
    block.write(rows, k, token, index);
  }
};

}  // namespace bwk::fp4
