// The ring of shared-memory stages between producers and consumers. A stage holds one step of both operands.
#pragma once

#include "common/problem.cuh"
#include "common/ptx/cluster.cuh"
#include "common/ptx/tma.cuh"
#include "common/token_scales.cuh"

namespace bwk::hopper {

// A position in the ring. Each warp keeps its own, and they meet only at the barriers.
template <class Tile>
class Ring {
 public:
  static constexpr int kOperandBytes = Tile::kTokens * kStepK * Tile::Format::kActivationBytes;
  static constexpr int kTokenBytes = Tile::kTakesF32 ? 2 * kOperandBytes : kOperandBytes;
  static constexpr int kScaleBytes = Tile::Format::kScalesTokens ? kTokenScaleBytes<Tile::kTokens> : 0;
  static constexpr int kDataBytes = Tile::kStages * (kTokenBytes + Tile::kWeightBytes + kScaleBytes);
  static constexpr int kBytes = kDataBytes + (3 * Tile::kStages + 1) * 8;

  BWK_DEVICE Ring(uint32_t base, int stage) : base_(base), stage_(stage) {}

  BWK_DEVICE void advance(int stages) {
    stage_ += stages;
    if (stage_ >= Tile::kStages) stage_ -= Tile::kStages, lap_ ^= 1;
  }

  BWK_DEVICE uint32_t base() const { return base_; }
  // The swizzled tiles come first, because they need 1024-byte alignment.
  BWK_DEVICE uint32_t tokens() const { return base_ + stage_ * kTokenBytes; }
  BWK_DEVICE uint32_t weights() const {
    return base_ + Tile::kStages * kTokenBytes + stage_ * (Tile::kWeightBytes + kScaleBytes);
  }
  BWK_DEVICE uint32_t token_scales() const { return weights() + Tile::kWeightBytes; }

  // Three barriers for each stage, and one for the parts that other blocks of the cluster send.
  BWK_DEVICE uint32_t loaded() const { return base_ + kDataBytes + stage_ * 8; }
  BWK_DEVICE uint32_t rounded() const { return loaded() + Tile::kStages * 8; }
  BWK_DEVICE uint32_t emptied() const { return loaded() + Tile::kStages * 16; }
  BWK_DEVICE uint32_t received() const { return base_ + kBytes - 8; }

  // Every lane arrives for itself. One lane could speak for its warp, but racecheck cannot follow that.
  BWK_DEVICE void init_barriers() const {
    ptx::init_barrier(loaded(), Tile::Format::kScalesTokens ? 1 + 32 : 1);
    ptx::init_barrier(rounded(), 32);
    ptx::init_barrier(emptied(), 32 * Tile::kRowWarps);
    if (stage_ == 0) ptx::init_barrier(received(), 1);
    ptx::publish_barriers();
    ptx::fence_async_proxy();
  }

  BWK_DEVICE void wait_until_loaded() const { ptx::wait_for_phase(loaded(), lap_); }
  BWK_DEVICE void wait_until_rounded() const { ptx::wait_for_phase(rounded(), lap_); }
  BWK_DEVICE void wait_until_emptied() const { ptx::wait_for_phase(emptied(), lap_ ^ 1); }

 private:
  uint32_t base_;
  int stage_;
  uint32_t lap_ = 0;
};

}  // namespace bwk::hopper
