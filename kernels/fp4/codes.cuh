// How the 32 E2M1 codes of a block lie in its four words. Word t holds four pairs; pair i is k = 8i + 2t and
// 8i + 2t + 1, which is what lane t of a quad feeds to a bf16 instruction. The FP4 instruction reads the
// nibbles in another order, but does so for both operands, which leaves the product unchanged.
#pragma once

#include "fp4/format.cuh"

namespace bwk::fp4 {

// A code's sign at bit 15 and its other bits at 8 to 6 make the bf16 of its value x 2^-126, zero and 0.5 too.
constexpr uint32_t kBf16CodeBits = 0x81C081C0;

struct InOrder {
  // From the order above to the order in memory, for all four words; and back, for one lane's.
  static BWK_DEVICE uint4 to_stored(uint4 words) { return words; }
  static BWK_DEVICE uint32_t from_stored(uint32_t word) { return word; }
};

// Pair i is nibbles i and i + 4.
struct NibbleCodes : InOrder {
  // `pair` has its codes at bits 0 and 16.
  static BWK_DEVICE uint32_t place(uint32_t pair, int i) { return pair << 4 * i; }

  // The multiplication lays two copies of each nibble: one gives the sign, the other the magnitude.
  static BWK_DEVICE uint32_t to_bf16(uint32_t word, int i) {
    const uint32_t pair = word >> i / 2 * 8 & 0x000F000F << i % 2 * 4;
    return pair * (0x1040 >> i % 2 * 4) & kBf16CodeBits;
  }

  // Values x 2^-14.
  static BWK_DEVICE uint32_t to_f16(uint32_t word, int i) {
    const uint32_t pair = word >> 4 * i;
    return (pair << 9 & 0x0E000E00) | (pair << 12 & 0x80008000);
  }
};

// For a path that only ever makes bf16: 8 instructions a word in place of 13. Three pairs lie in bf16's own
// pattern, rotated by 0, 3 and 6 bits; the fourth fills the gaps, and one multiplication gathers it.
struct SpreadCodes : InOrder {
  static BWK_DEVICE uint32_t place(uint32_t pair, int i) {
    if (i == 3) return (pair >> 1 & 0x00030003) | (pair & 0x00080008) | (pair & 0x00010001) << 4;
    const uint32_t bits = NibbleCodes::to_bf16(pair, 0);
    return __funnelshift_l(bits, bits, 3 * i);
  }

  static BWK_DEVICE uint32_t to_bf16(uint32_t word, int i) {
    return (i == 3 ? (word & 0x001B001B) * 0x1084 : __funnelshift_r(word, word, 3 * i)) & kBf16CodeBits;
  }
};

template <class Codes>
BWK_DEVICE uint4 pack_block(const uint32_t (&codes)[kBlockK]) {
  uint32_t words[4] = {};
#pragma unroll
  for (int k = 0; k < kBlockK; k += 2) words[k % 8 / 2] |= Codes::place(codes[k] | codes[k + 1] << 16, k / 8);
  return Codes::to_stored({words[0], words[1], words[2], words[3]});
}

}  // namespace bwk::fp4
