// The packed layout of 4-bit operands, the same in global and shared memory so that loads are plain copies.
//
//   block   32 k of one row: 16 bytes of codes, and a scale byte
//   panel   16 rows x one step of 128 k: codes [4 blocks][16 slots], then scales [8][2 slots][4 blocks]
//   strip   64 rows: [steps][4 panels], so that a thread block streams through contiguous memory
//
// Rows are padded to whole strips and K to whole steps, with zeros.
#pragma once

#include "common/features.cuh"

namespace bwk {

constexpr int kBlockK = 32;
constexpr int kStepK = 128;
constexpr int kStepBlocks = kStepK / kBlockK;
constexpr int kPanelRows = 16;
constexpr int kPanelCodeBytes = kPanelRows * kStepK / 2;
constexpr int kPanelBytes = kPanelCodeBytes + kPanelRows * kStepBlocks;
constexpr int kStripRows = 64;
constexpr int kStripStepBytes = kStripRows / kPanelRows * kPanelBytes;

template <class Integer>
BWK_HOST_DEVICE constexpr Integer divide_up(Integer value, int divisor) {
  return (value + divisor - 1) / divisor;
}

BWK_HOST_DEVICE constexpr int code_offset(int slot, int block) { return (block * kPanelRows + slot) * 16; }

// Slots g and g+8 belong to the same lanes, so their scales are neighbours.
BWK_HOST_DEVICE constexpr int scale_offset(int slot, int block) {
  return kPanelCodeBytes + (slot % 8 * 2 + slot / 8) * kStepBlocks + block;
}

// A lane accumulates slots g and g+8. Putting weight rows 2g and 2g+1 there lets it store them as a pair.
BWK_HOST_DEVICE constexpr int weight_slot(int row) { return row % 2 * 8 + row % kPanelRows / 2; }

struct Panels {
  uint8_t* data;
  int strips;
  int steps;

  static Panels of(void* data, int64_t rows, int64_t k) {
    return {static_cast<uint8_t*>(data), int(divide_up(rows, kStripRows)), int(divide_up(k, kStepK))};
  }

  BWK_HOST_DEVICE size_t bytes() const { return size_t(strips) * steps * kStripStepBytes; }

  // A tile that overhangs the matrix reads the last strip again; those results are never stored.
  BWK_DEVICE uint8_t* strip_at(int row, int step) const {
    return data + (size_t(min(row / kStripRows, strips - 1)) * steps + step) * kStripStepBytes;
  }

  BWK_DEVICE void store_block(int row, int slot, int block, uint4 codes, uint8_t scale) const {
    uint8_t* panel = strip_at(row, block / kStepBlocks) + row % kStripRows / kPanelRows * kPanelBytes;
    *reinterpret_cast<uint4*>(panel + code_offset(slot, block % kStepBlocks)) = codes;
    panel[scale_offset(slot, block % kStepBlocks)] = scale;
  }
};

// Packed weights are panels followed by one F32 factor for each row, which the epilogue applies.
struct PackedWeights {
  Panels panels;

  BWK_HOST_DEVICE float* row_factors() const {
    return reinterpret_cast<float*>(panels.data + panels.bytes());
  }
  size_t bytes() const { return panels.bytes() + sizeof(float) * panels.strips * kStripRows; }
};

}  // namespace bwk
