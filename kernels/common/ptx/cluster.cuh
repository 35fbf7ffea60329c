// Thread block clusters, and the control of groups of warps.
#pragma once

#include "common/features.cuh"

namespace bwk::ptx {

// Waits for every thread of the cluster that has not exited. It orders no writes: a barrier that does takes
// over a microsecond while the memory system is busy.
BWK_DEVICE void meet_cluster() {
  asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

// Makes new barriers visible to the blocks that later meet this one.
BWK_DEVICE void publish_barriers() { asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory"); }

// Stores to another block's shared memory, and counts the bytes on that block's barrier.
BWK_DEVICE void send(int rank, uint32_t address, uint4 value, uint32_t barrier) {
  asm volatile(
      "{.reg .b32 to, signal;\n"
      "mapa.shared::cluster.u32 to, %1, %0; mapa.shared::cluster.u32 signal, %2, %0;\n"
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [to], {%3, %4, %5, %6}, "
      "[signal];}" ::"r"(rank),
      "r"(address), "r"(barrier), "r"(value.x), "r"(value.y), "r"(value.z), "r"(value.w)
      : "memory");
}

// A barrier for a block's first warps. Number 0 belongs to __syncthreads.
template <int kThreads>
BWK_DEVICE void sync_first_threads() {
  asm volatile("bar.sync 1, %0;" ::"n"(kThreads) : "memory");
}

template <int kRegisters>
BWK_DEVICE void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

template <int kRegisters>
BWK_DEVICE void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

}  // namespace bwk::ptx
