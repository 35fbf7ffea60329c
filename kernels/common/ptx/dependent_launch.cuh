// Programmatic dependent launch: a kernel starts while the one before it drains, which hides launch latency.
#pragma once

#include "common/features.cuh"

namespace bwk::ptx {

BWK_DEVICE void let_next_kernel_start() {
  if constexpr (kTargetHas<kDependentLaunch>) asm volatile("griddepcontrol.launch_dependents;");
}

// A kernel that starts early calls this before it touches global memory. Only prefetches into L2 may come
// first.
BWK_DEVICE void wait_for_previous_kernel() {
  if constexpr (kTargetHas<kDependentLaunch>) asm volatile("griddepcontrol.wait;" ::: "memory");
}

}  // namespace bwk::ptx
