// One product as the kernels see it, and how it is cut into tiles. Weights are the tensor cores' A operand
// ("rows") and activations their B operand ("tokens"), because B can be as narrow as 8.
#pragma once

#include "blackwell_kernels.h"
#include "common/panels.cuh"

namespace bwk {

constexpr int kMaxSplits = 8;  // The largest cluster that every Hopper GPU can run.

struct Matrix {
  uint8_t* data;
  int64_t stride;  // In bytes.
  int rows, columns;
  bwk_type type;

  BWK_HOST_DEVICE int element_bytes() const { return type == BWK_F32 ? 4 : 2; }
  BWK_HOST_DEVICE size_t bytes() const { return size_t(rows) * stride; }
  BWK_DEVICE uint8_t* at(int row, int column) const {
    return data + row * stride + int64_t(column) * element_bytes();
  }
};

struct TileOrigin {
  int row, token;
};

struct StepRange {
  int first, count;
};

struct Problem {
  PackedWeights weights;
  Matrix x;         // For kernels that take bf16 activations.
  Panels x_panels;  // For kernels that take FP4 activations.
  Matrix y;
  int row_tiles, token_tiles;
  int splits;
  int split_reciprocal = divide_up(1 << 16, splits);  // Spares the end of a short kernel a division.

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
    const int first = weights.panels.steps * split / splits;
    return {first, weights.panels.steps * (split + 1) / splits - first};
  }
};

// A thread block's share of Y. Each warp holds kPanels x kOctets accumulator fragments of 16 rows x 8 tokens.
template <int kRowWarps_, int kPanels_, int kTokenWarps_, int kOctets_, int kStages_>
struct TileShape {
  static constexpr int kRowWarps = kRowWarps_, kPanels = kPanels_, kOctets = kOctets_, kStages = kStages_;
  static constexpr int kRows = kRowWarps * kPanels * kPanelRows;
  static constexpr int kTokens = kTokenWarps_ * kOctets * 8;
  static constexpr int kThreads = kRowWarps * kTokenWarps_ * 32;
  static constexpr int kWeightBytes = kRows / kPanelRows * kPanelBytes;
  static_assert(kRows % kStripRows == 0);

  using Sums = float[kPanels][kOctets][4];
};

BWK_DEVICE int lane_index() { return threadIdx.x % 32; }

}  // namespace bwk
