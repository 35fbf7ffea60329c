// The packed layout of an operand, the same in global and shared memory so that loads are plain copies.
//
//   chunk   16 bytes of one row's codes
//   panel   16 rows x one step of 128 k: codes [chunks][16 slots], then the format's scales
//   strip   64 rows: [steps][4 panels], so that a thread block streams through contiguous memory
//
// Rows are padded to whole strips and K to whole steps, with zeros. After the strips comes an F32 factor for
// each row, which the FP4 families apply to the finished sums.
#pragma once

#include "common/features.cuh"

namespace bwk {

constexpr int kStepK = 128;
constexpr int kPanelRows = 16;
constexpr int kStripPanels = 4;
constexpr int kStripRows = kStripPanels * kPanelRows;

template <class Integer>
BWK_HOST_DEVICE constexpr Integer divide_up(Integer value, int divisor) {
  return (value + divisor - 1) / divisor;
}

BWK_HOST_DEVICE constexpr int code_offset(int slot, int chunk) { return (chunk * kPanelRows + slot) * 16; }

BWK_HOST_DEVICE constexpr int panel_code_bytes(int bits) { return kPanelRows * kStepK * bits / 8; }

// A lane accumulates slots g and g+8. Putting weight rows 2g and 2g+1 there lets it store them as a pair.
BWK_HOST_DEVICE constexpr int weight_slot(int row) { return row % 2 * 8 + row % kPanelRows / 2; }

struct Panels {
  uint8_t* data;
  int strips;
  int steps;
  int panel_bytes;

  static Panels of(void* data, int64_t rows, int64_t k, int panel_bytes) {
    return {static_cast<uint8_t*>(data), int(divide_up(rows, kStripRows)), int(divide_up(k, kStepK)),
            panel_bytes};
  }

  BWK_HOST_DEVICE int rows() const { return strips * kStripRows; }
  size_t bytes() const { return offset_of(strips, 0) + sizeof(float) * rows(); }
  BWK_DEVICE float* row_factors() const { return reinterpret_cast<float*>(data + offset_of(strips, 0)); }

  // A tile that overhangs the matrix reads the last strip again; those results are never stored.
  BWK_DEVICE uint8_t* strip_at(int row, int step) const {
    return data + offset_of(min(row / kStripRows, strips - 1), step);
  }

  BWK_DEVICE uint8_t* panel_at(int row, int step) const {
    return strip_at(row, step) + row % kStripRows / kPanelRows * panel_bytes;
  }

  BWK_HOST_DEVICE size_t offset_of(int strip, int step) const {
    return (size_t(strip) * steps + step) * (kStripPanels * panel_bytes);
  }
};

}  // namespace bwk
