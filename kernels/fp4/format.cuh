// What MXFP4 and NVFP4 share. A block is 32 k of one row: a chunk of E2M1 codes, and one or two scale bytes.
// A panel's scales lie as [8][2 slots][4 blocks][scales of a block].
#pragma once

#include "common/problem.cuh"

namespace bwk::fp4 {

constexpr int kBlockK = 32;
constexpr int kStepBlocks = kStepK / kBlockK;

template <int kScaleK_>
struct Fp4Format : BasicFormat {
  static constexpr int kScaleK = kScaleK_;
  static constexpr int kBlockScales = kBlockK / kScaleK;
  static constexpr int kPanelBytes = panel_code_bytes(4) + kPanelRows * kStepBlocks * kBlockScales;

  // Slots g and g+8 belong to the same lanes, so their scales are neighbours.
  static BWK_DEVICE constexpr int scale_offset(int slot, int block) {
    return panel_code_bytes(4) + ((slot % 8 * 2 + slot / 8) * kStepBlocks + block) * kBlockScales;
  }
};

}  // namespace bwk::fp4
