// The shape of a Hopper thread block: consumer warps first, then one loader warp and its helpers.
#pragma once

#include "common/problem.cuh"

namespace bwk::hopper {

// kTeams sets of consumer warps take the steps in turn, which gives a small tile enough warps to hide
// latency. With kResident at 2 a block leaves half the multiprocessor free, so that the next product can
// start there.
template <class Format, int kRowWarps, int kPanels, int kOctets, int kStages, int kTeams_, int kResident_>
struct Tile : TileShape<Format, kRowWarps, kPanels, 1, kOctets, kStages> {
  static constexpr int kTeams = kTeams_, kResident = kResident_;
  static constexpr bool kStoresItself = false;  // For sums that are not the usual fragments. K is then whole.
  static constexpr int kConsumers = kTeams * kRowWarps;
  // A few tokens are rounded to bf16 on the way, which is cheaper than a kernel launch to do it.
  static constexpr bool kTakesF32 = Format::kActivationBytes == 2 && kOctets <= 2;
  // Helper warps do that, or fetch the tokens' scales.
  static constexpr int kHelpers = kTakesF32 || Format::kScalesTokens ? 2 : 0;
  // 128 accumulators need more than an even share of the registers, and only whole warpgroups can trade them.
  // Scaling a group's product takes a second set.
  static constexpr bool kTradesRegisters = (kPanels + Format::kScalesTokens) * kOctets >= 32;
  static constexpr int kConsumerRegisters = kRowWarps > 8 ? 160 : 232,
                       kProducerRegisters = kRowWarps > 8 ? 32 : 40;
  static constexpr int kBlockThreads = 32 * (kConsumers + (kTradesRegisters ? 4 : 1 + kHelpers));

  // Barriers tell laps apart by one bit, so a warp that skips stages must meet the same ones on every lap.
  static_assert(kStages % kTeams == 0 && (!kHelpers || kStages % 2 == 0));

  static BWK_DEVICE bool rounds(const Problem& problem) { return kTakesF32 && problem.x.type == BWK_F32; }
};

}  // namespace bwk::hopper
