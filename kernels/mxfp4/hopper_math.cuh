// One step on the Hopper path. Each arrives at the stage's `emptied` barrier when it has finished reading it.
#pragma once

#include "common/ptx/tma.cuh"
#include "common/ptx/wgmma.cuh"
#include "mxfp4/bf16_math.cuh"

namespace bwk::mxfp4 {

// Weights are decoded in registers while the previous group of instructions runs.
class WgmmaMath {
 public:
  static constexpr uint32_t kNeeds = kWgmma;

  // Without the wait, the zeroing can sink in among the instructions, and ptxas then runs them one by one.
  template <class Sums>
  BWK_DEVICE explicit WgmmaMath(Sums& sums) {
    wait_for(sums);
  }

  template <class Tile>
  BWK_DEVICE void multiply(typename Tile::Sums& sums, uint32_t panels, uint32_t tokens, uint32_t emptied) {
    // Four instructions a group: two blocks of one panel, or one block of two.
    constexpr int kBlocks = 2 / Tile::kPanels;
    PanelWords words[Tile::kPanels];
    load_panels(words, panels);
    const uint64_t b = ptx::swizzled_operand(tokens);
#pragma unroll
    for (int first = 0; first < kStepBlocks; first += kBlocks) {
      uint32_t a[Tile::kPanels][kBlocks][2][4];
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        words[i / kBlocks].template decode<SpreadCodes>(a[i / kBlocks][i % kBlocks], first + i % kBlocks);
      }
      ptx::pin(a);
      ptx::wgmma_begin();
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const int panel = i % Tile::kPanels, slice = i / Tile::kPanels;
        const int offset = bf16_chunk_offset<Tile::kTokens>(0, 4 * first + 2 * slice);
        ptx::wgmma_bf16_k16(sums[panel], a[panel][slice / 2][slice % 2], b + offset / 16);
      }
      ptx::wgmma_commit();
      ptx::wgmma_wait<1>();
      if (first == 0) ptx::arrive(still_read_);
    }
    still_read_ = emptied;
  }

  template <class Sums>
  BWK_DEVICE void finish(Sums& sums) {
    wait_for(sums);
    ptx::arrive(still_read_);
  }

 private:
  template <class Sums>
  static BWK_DEVICE void wait_for(Sums& sums) {
    ptx::wgmma_wait<0>();
    ptx::pin(sums);
  }

  uint32_t still_read_ = 0;  // The barrier of the stage whose last group may be running.
};

// For the fewest tokens, where a wgmma costs more to issue than it computes.
struct WarpMath {
  static constexpr uint32_t kNeeds = kWgmma;

  template <class Sums>
  BWK_DEVICE explicit WarpMath(Sums&) {}

  template <class Tile>
  BWK_DEVICE void multiply(typename Tile::Sums& sums, uint32_t panels, uint32_t tokens, uint32_t emptied) {
    multiply_bf16<SpreadCodes, Tile>(sums, panels, tokens, 0);
    ptx::arrive(emptied);
  }

  template <class Sums>
  BWK_DEVICE void finish(Sums&) {}
};

}  // namespace bwk::mxfp4
