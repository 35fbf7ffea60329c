// Adds up a tile that several teams, or several blocks of a cluster, have each summed over a part of K.
// Block r owns fragments r, r + splits and so on. The parts go to the owner's idle ring, and are added there
// in a fixed order, so the result does not vary from run to run.
#pragma once

#include "common/epilogue.cuh"
#include "common/hopper/ring.cuh"
#include "common/ptx/shared_memory.cuh"

namespace bwk::hopper {

template <class Tile>
class Merge {
  using Sum = typename Tile::Format::Sum;

 public:
  BWK_DEVICE Merge(const Problem& problem, const Ring<Tile>& ring, int warp)
      : inbox_(ring.base() + lane_index() * 16),
        received_(ring.received()),
        splits_(problem.splits),
        reciprocal_(problem.split_reciprocal),
        warp_(warp) {}

  BWK_DEVICE void send(const typename Tile::Sums& sums, const float2 (&factors)[Tile::kPanels]) const {
    // No ring may be overwritten before all of its readers have finished.
    ptx::sync_first_threads<Tile::kConsumers * 32>();
    if (splits_ > 1) {
      if (threadIdx.x == 0)
        ptx::arrive_expecting(received_, owned() * (parts() - Tile::kTeams) * kFragmentBytes);
      ptx::meet_cluster();
    }
    const unsigned first = warp_ % Tile::kRowWarps * kWarpFragments;
    const int part = blockIdx.y * Tile::kTeams + warp_ / Tile::kRowWarps;
    unsigned slot = over_splits(first), owner = first - slot * splits_;
#pragma unroll
    for (int i = 0; i < kWarpFragments; ++i) {
      const Sum(&sum)[4] = sums[i / Tile::kOctets][i % Tile::kOctets];
      const float2 factor = factors[i / Tile::kOctets];
      const uint4 bits{bits_of(scaled(sum[0], factor.x)), bits_of(scaled(sum[1], factor.x)),
                       bits_of(scaled(sum[2], factor.y)), bits_of(scaled(sum[3], factor.y))};
      if (owner == blockIdx.y) {
        ptx::store_shared(address(slot, part), bits);
      } else {
        ptx::send(owner, address(slot, part), bits, received_);
      }
      if (++owner == splits_) owner = 0, ++slot;
    }
  }

  BWK_DEVICE void store(const Matrix& y, TileOrigin origin) const {
    ptx::sync_first_threads<Tile::kConsumers * 32>();
    if (splits_ > 1) ptx::wait_for_phase(received_, 0);
#pragma unroll 1
    for (int slot = warp_; slot < owned(); slot += Tile::kConsumers) {
      Sum total[1][4] = {};
#pragma unroll 2
      for (int part = 0; part < parts(); ++part) {
        const uint4 bits = ptx::load_shared_u32x4(address(slot, part));
        Sum sum[4];
        memcpy(sum, &bits, sizeof(sum));
#pragma unroll
        for (int i = 0; i < 4; ++i) total[0][i] += sum[i];
      }
      const int fragment = slot * splits_ + blockIdx.y;
      const int panel = fragment / Tile::kOctets, octet = fragment % Tile::kOctets;
      store_panel<typename Tile::Format>(y, {origin.row + panel * kPanelRows, origin.token + octet * 8},
                                         total, {1, 1});
    }
  }

 private:
  static constexpr int kFragmentBytes = 32 * sizeof(uint4);
  static constexpr int kWarpFragments = Tile::kPanels * Tile::kOctets;
  static constexpr int kFragments = Tile::kRowWarps * kWarpFragments;
  static_assert(Tile::kTeams * (kFragments + kMaxSplits - 1) * kFragmentBytes <= Ring<Tile>::kDataBytes);

  BWK_DEVICE unsigned over_splits(unsigned value) const { return value * reciprocal_ >> 16; }
  BWK_DEVICE int parts() const { return splits_ * Tile::kTeams; }
  BWK_DEVICE int owned() const { return over_splits(kFragments + splits_ - 1 - blockIdx.y); }
  BWK_DEVICE uint32_t address(int slot, int part) const {
    return inbox_ + (slot * parts() + part) * kFragmentBytes;
  }

  uint32_t inbox_, received_;
  unsigned splits_, reciprocal_;
  int warp_;
};

}  // namespace bwk::hopper
