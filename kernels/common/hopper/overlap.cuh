// Two ways for a Math to hand a stage back to the producers.
#pragma once

#include "common/ptx/tma.cuh"
#include "common/ptx/wgmma.cuh"

namespace bwk::hopper {

// For a Math that has finished with the stage when `multiply` returns, and arrives at `emptied` itself.
struct WaitingMath {
  template <class Sums>
  BWK_DEVICE explicit WaitingMath(Sums&) {}

  template <class Sums>
  BWK_DEVICE void finish(Sums&) {}
};

// For a Math that prepares each group of wgmma instructions while the group before it runs.
class OverlappingMath {
 public:
  // Without the wait, the zeroing can sink in among the instructions, and ptxas then runs them one by one.
  template <class Sums>
  BWK_DEVICE explicit OverlappingMath(Sums& sums) {
    wait_for(sums);
  }

  template <class Sums>
  BWK_DEVICE void finish(Sums& sums) {
    wait_for(sums);
    ptx::arrive(still_read_);
  }

 protected:
  // Once a step's first group is under way, the step before is over.
  BWK_DEVICE void end_group(bool first_of_step, uint32_t emptied) {
    ptx::wgmma_commit();
    ptx::wgmma_wait<1>();
    if (!first_of_step) return;
    ptx::arrive(still_read_);
    still_read_ = emptied;
  }

 private:
  template <class Sums>
  static BWK_DEVICE void wait_for(Sums& sums) {
    ptx::wgmma_wait<0>();
    ptx::pin(sums);
  }

  uint32_t still_read_ = 0;  // The barrier of the stage whose last group may be running.
};

}  // namespace bwk::hopper
