// INT4 weights are multiplied as E4M3, whose codes 0 to 8 are those numbers x 2^-9.
//
// Word t of a stored chunk has k = 4t to 4t+3 in its low nibbles and 16 more in its high ones, as the A
// operand wants them. A nibble is a sign and a magnitude, which for a negative number is stored less one.
#pragma once

#include "common/features.cuh"

namespace bwk::blockscale {

constexpr float kInt4Gain = 512;

// From two's complement in the order of k.
BWK_DEVICE uint4 arrange_int4(uint4 chunk) {
  const uint32_t given[4] = {chunk.x, chunk.y, chunk.z, chunk.w};
  uint32_t words[4] = {};
#pragma unroll
  for (int k = 0; k < 32; ++k) {
    const uint32_t code = given[k / 8] >> k % 8 * 4 & 15;
    words[k % 16 / 4] |= (code & 8 ? code ^ 7 : code) << k % 4 * 8 + k / 16 * 4;
  }
  return {words[0], words[1], words[2], words[3]};
}

// The low nibbles of a word. The multiplication moves each sign to bit 7, and adds it to the magnitude.
BWK_DEVICE uint32_t int4_to_e4m3(uint32_t word) {
  return (word & 0x07070707) + (word >> 3 & 0x01010101) * 0x81;
}

}  // namespace bwk::blockscale
