// One product as the kernels see it, and how it is cut into tiles. Weights are the tensor cores' A operand
// ("rows") and activations their B operand ("tokens"), because B can be as narrow as 8.
#pragma once

#include "blackwell_kernels.h"
#include "common/panels.cuh"
#include "common/scale_grid.cuh"

namespace bwk {

constexpr int kMaxSplits = 8;  // The largest cluster that every Hopper GPU can run.

BWK_HOST_DEVICE constexpr int bytes_of(bwk_type type) {
  return type == BWK_F32 || type == BWK_I32 ? 4 : type == BWK_BF16 || type == BWK_F16 ? 2 : 1;
}

struct Matrix {
  uint8_t* data;
  int64_t stride;  // In bytes.
  int rows, columns;
  bwk_type type;
  int element_bytes = bytes_of(type);

  BWK_HOST_DEVICE size_t bytes() const { return size_t(rows) * stride; }
  BWK_DEVICE uint8_t* at(int row, int column) const {
    return data + row * stride + int64_t(column) * element_bytes;
  }
};

struct TileOrigin {
  int row, token;
};

struct StepRange {
  int first, count;
};

// What every kernel reads comes first: each further line of the constant cache delays a short kernel.
struct Problem {
  Panels weights;
  Matrix y;
  int row_tiles, token_tiles;
  int splits;
  int split_reciprocal;  // 2^16 / splits, which spares the end of a short kernel a division.
  Matrix x;              // For kernels that take bf16 or 8-bit activations.
  Panels x_panels;       // For kernels that take FP4 activations.
  GroupScaling scaling;

  BWK_HOST_DEVICE int tiles() const { return row_tiles * token_tiles; }

  // Tiles run in bands of 16 row tiles, so that those in flight share both operands in L2.
  template <class Tile>
  BWK_DEVICE TileOrigin origin(int tile) const {
    constexpr int kBand = 16;
    const int band_start = tile / (kBand * token_tiles) * kBand;
    const int width = min(kBand, row_tiles - band_start);
    const int within = tile - band_start * token_tiles;
    return {(band_start + within % width) * Tile::kRows, within / width * Tile::kTokens};
  }

  BWK_DEVICE StepRange steps_of(int split) const {
    const int first = weights.steps * split / splits;
    return {first, weights.steps * (split + 1) / splits - first};
  }
};

// What the shared kernels know of a family. Its own Format adds kPanelBytes, and overrides what differs.
struct BasicFormat {
  using Sum = float;
  static constexpr int kActivationBytes = 2;  // Of one value, as the tensor cores read it from a Matrix.
  static constexpr bool kVaries = false;  // If so, types are chosen at run time and kPanelBytes is the most.
  static constexpr bool kScalesRows = true;  // By the factors that follow the panels.
  static constexpr bool kScalesTokens = false;
  static constexpr bool kStoresF16 = false;
};

// A thread block's share of Y. Each warp holds kPanels x kOctets accumulator fragments of 16 rows x 8 tokens.
template <class Format_, int kRowWarps_, int kPanels_, int kTokenWarps_, int kOctets_, int kStages_>
struct TileShape {
  using Format = Format_;
  static constexpr int kRowWarps = kRowWarps_, kPanels = kPanels_, kOctets = kOctets_, kStages = kStages_;
  static constexpr int kRows = kRowWarps * kPanels * kPanelRows;
  static constexpr int kTokens = kTokenWarps_ * kOctets * 8;
  static constexpr int kThreads = kRowWarps * kTokenWarps_ * 32;
  static constexpr int kWeightBytes = kRows / kPanelRows * Format::kPanelBytes;
  static_assert(kRows % kStripRows == 0);

  using Sums = typename Format::Sum[kPanels][kOctets][4];
};

// A constant wherever the format allows.
template <class Format>
BWK_DEVICE int panel_bytes(const Panels& panels) {
  return Format::kVaries ? panels.panel_bytes : Format::kPanelBytes;
}

BWK_DEVICE int lane_index() { return threadIdx.x % 32; }

}  // namespace bwk
