// One block in registers, on its way between a checkpoint's layout and panels.
#pragma once

#include "common/family.cuh"
#include "fp4/codes.cuh"

namespace bwk::fp4 {

template <class Format>
struct Block {
  uint32_t codes[kBlockK];
  int scales[Format::kBlockScales];

  // Byte j of a row holds codes 2j and 2j + 1, and the scales are a tensor of their own. In ggml's layout a
  // few scales precede their codes, and byte j under each scale holds codes j and j + kScaleK / 2.
  static BWK_DEVICE Block read(const Checkpoint& checkpoint, int rows, int k, int row, int index) {
    constexpr int kBytes = Format::kScaleK / 2, kTogether = Format::kGgmlScales;
    const bool ggml = checkpoint.layout == BWK_LAYOUT_GGML;
    Block block = {};
#pragma unroll
    for (int part = 0; part < Format::kBlockScales; ++part) {
      const int start = index * kBlockK + part * Format::kScaleK;
      if (row >= rows || start >= k) continue;
      const size_t position = (size_t(row) * k + start) / Format::kScaleK;
      const uint8_t* ggml_block = checkpoint.codes + position / kTogether * kTogether * (1 + kBytes);
      const uint8_t* bytes = ggml ? ggml_block + kTogether + position % kTogether * kBytes
                                  : checkpoint.codes + position * kBytes;
      block.scales[part] = ggml ? ggml_block[position % kTogether] : checkpoint.scales[position];
#pragma unroll
      for (int i = 0; i < Format::kScaleK; ++i) {
        const int ggml_code = bytes[i % kBytes] >> i / kBytes * 4, paired_code = bytes[i / 2] >> i % 2 * 4;
        block.codes[part * Format::kScaleK + i] = (ggml ? ggml_code : paired_code) & 15;
      }
    }
    return block;
  }

  // In the layout that is not ggml's.
  BWK_DEVICE void write(const QuantizedRows& to, int k, int row, int index) const {
#pragma unroll
    for (int first = 0; first < kBlockK; first += 16) {
      if (index * kBlockK + first >= k) continue;
      const size_t position = size_t(row) * k + index * kBlockK + first;
      uint32_t words[2] = {};
#pragma unroll
      for (int i = 0; i < 16; ++i) words[i / 8] |= codes[first + i] << i % 8 * 4;
      *reinterpret_cast<uint2*>(to.codes + position / 2) = {words[0], words[1]};
      if (first % Format::kScaleK == 0)
        to.scales[position / Format::kScaleK] = scales[first / Format::kScaleK];
    }
  }

  template <class Codes>
  BWK_DEVICE void write(const Panels& to, int row, int slot, int index) const {
    uint8_t* panel = to.panel_at(row, index / kStepBlocks);
    *reinterpret_cast<uint4*>(panel + code_offset(slot, index % kStepBlocks)) = pack_block<Codes>(codes);
#pragma unroll
    for (int part = 0; part < Format::kBlockScales; ++part) {
      panel[Format::scale_offset(slot, index % kStepBlocks) + part] = scales[part];
    }
  }

  BWK_DEVICE bool is_zero() const {
    uint32_t bits = 0;
#pragma unroll
    for (uint32_t code : codes) bits |= code;
    return (bits & 7) == 0;
  }
};

}  // namespace bwk::fp4
