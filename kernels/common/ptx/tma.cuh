// Bulk copies by the tensor memory accelerator, and the shared-memory barriers that they signal.
#pragma once

#include "common/features.cuh"

namespace bwk::ptx {

// The driver's CUtensorMap. CUDA 13 aligns that to 128, which MSVC cannot pass by value; TMA needs 64.
struct alignas(64) TensorMap {
  uint64_t opaque[16];
};

BWK_DEVICE void init_barrier(uint32_t barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

// Address 0 stands for no barrier. A branch for that would split a main loop, and ptxas would then run its
// wgmma instructions one by one.
BWK_DEVICE void arrive(uint32_t barrier) {
  asm volatile(
      "{.reg .pred p; setp.ne.b32 p, %0, 0; @p mbarrier.arrive.shared::cta.b64 _, [%0];}" ::"r"(barrier)
      : "memory");
}

// True in one lane. Unlike a test of the lane's number, this lets the compiler issue copies without a loop.
BWK_DEVICE bool elect_one() {
  int elected;
  asm volatile("{.reg .pred p; elect.sync _|p, 0xFFFFFFFF; selp.b32 %0, 1, 0, p;}" : "=r"(elected));
  return elected;
}

BWK_DEVICE void arrive_expecting(uint32_t barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

// Returns once the phase of that parity is over. On a new barrier, parity 1 counts as over.
BWK_DEVICE void wait_for_phase(uint32_t barrier, uint32_t parity) {
  asm volatile(
      "{.reg .pred over;\n"
      "retry: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;\n"
      "@!over bra retry;}" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

// Makes this thread's writes to shared memory visible to TMA and wgmma.
BWK_DEVICE void fence_async_proxy() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

BWK_DEVICE void copy_bulk(uint32_t destination, const void* source, int bytes, uint32_t barrier,
                          uint64_t policy) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint [%0], [%1], %2, "
      "[%3], %4;" ::"r"(destination),
      "l"(source), "r"(bytes), "r"(barrier), "l"(policy)
      : "memory");
}

BWK_DEVICE uint64_t cache_policy(bool read_once) {
  uint64_t policy;
  if (read_once) {
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  } else {
    asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(policy));
  }
  return policy;
}

// Elements outside the tensor arrive as zeros, and count towards the barrier's bytes.
BWK_DEVICE void copy_box(uint32_t destination, const TensorMap& map, int column, int row, uint32_t barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], "
      "[%4];" ::"r"(destination),
      "l"(&map), "r"(column), "r"(row), "r"(barrier)
      : "memory");
}

BWK_DEVICE void prefetch_map(const TensorMap& map) { asm volatile("prefetch.tensormap [%0];" ::"l"(&map)); }

BWK_DEVICE void prefetch_to_l2(const void* source, int bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(source), "r"(bytes));
}

}  // namespace bwk::ptx
