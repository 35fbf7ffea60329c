// Activations to MXFP4, one block a thread. It is bound by memory, so it rounds with ordinary arithmetic and
// gives the same bytes on every GPU.
#pragma once

#include "common/ptx/dependent_launch.cuh"
#include "common/ptx/floats.cuh"
#include "mxfp4/repack.cuh"

namespace bwk::mxfp4 {

// Nearest code, ties to even. The code is a concave function of the magnitude, hence the least of its three
// linear pieces; adding 2^23 rounds each piece to an integer.
BWK_DEVICE uint32_t round_to_e2m1(float value) {
  constexpr float kRounder = 1 << 23;
  const float magnitude = fabsf(value);
  const float code = fminf(fminf(fmaf(magnitude, 2, kRounder), magnitude + (kRounder + 2)),
                           fminf(fmaf(magnitude, 0.5f, kRounder + 4), kRounder + 7));
  return (__float_as_uint(code) & 7) | (__float_as_uint(value) >> 28 & 8);
}

BWK_DEVICE void load_values(float (&values)[kBlockK], const Matrix& x, int token, int index) {
  const uint4* source = reinterpret_cast<const uint4*>(x.at(token, index * kBlockK));
#pragma unroll
  for (int k = 0; k < kBlockK; k += 8) {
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

// The scale puts the largest magnitude in [3.5, 7), where 6 is still the nearest step. A block with an
// infinity or a NaN gets the NaN scale.
BWK_DEVICE Block quantize_block(const float (&values)[kBlockK]) {
  uint32_t largest = 0;
#pragma unroll
  for (float value : values) largest = max(largest, __float_as_uint(value) & 0x7FFFFFFF);
  Block block;
  const int scale = max(int((largest + 0x00200000) >> 23) - 2, 0);
  const float inverse = __uint_as_float((2 * kUnitScale - scale) << 23);
  block.scale = largest >= 0x7F800000 ? kNanScale : scale;
#pragma unroll
  for (int k = 0; k < kBlockK; ++k) block.codes[k] = round_to_e2m1(values[k] * inverse);
  return block;
}

struct PanelSink {
  Panels panels;

  BWK_DEVICE void store(int token, int index, const Block& block) const {
    panels.store_block(token, token % kPanelRows, index, pack_block<NibbleCodes>(block.codes), block.scale);
  }
};

struct GptOssSink {
  uint4* codes;
  uint8_t* scales;
  int blocks;

  BWK_DEVICE void store(int token, int index, const Block& block) const {
    uint32_t words[4] = {};
#pragma unroll
    for (int k = 0; k < kBlockK; ++k) words[k / 8] |= block.codes[k] << k % 8 * 4;
    codes[size_t(token) * blocks + index] = {words[0], words[1], words[2], words[3]};
    scales[size_t(token) * blocks + index] = block.scale;
  }
};

// Writes `tokens` x `blocks`, with zeros beyond x.
template <class Sink>
__global__ void quantize(Matrix x, int tokens, int blocks, Sink sink) {
  const int token = flat_index() / blocks, index = flat_index() % blocks;
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  if (token >= tokens) return;
  float values[kBlockK] = {};
  if (token < x.rows && index * kBlockK < x.columns) load_values(values, x, token, index);
  sink.store(token, index, quantize_block(values));
}

}  // namespace bwk::mxfp4
