// What a number format gives the shared host code: its kernel instances, and how to prepare their operands.
#pragma once

#include "common/launch.cuh"
#include "common/problem.cuh"

namespace bwk {

struct Instance {
  bwk_instance description;
  const void* kernel;  // Takes a Problem and, on the Hopper path, a tensor map of x.
  int threads;
  int resident_blocks;  // How many are meant to share a multiprocessor.
  int step_cycles;      // Roughly what one step of one tile costs a busy multiprocessor.
  bool takes_f32 = false;
  bool persistent = false;

  bool on_hopper() const { return description.path == BWK_PATH_HOPPER; }
};

constexpr int kHopperSharedBytes = 228 * 1024;

// A Hopper instance may be launched with more than it needs, to have a multiprocessor to itself.
inline int most_shared_bytes(const Instance& instance) {
  const int needed = instance.description.shared_bytes;
  return instance.on_hopper() && needed < kHopperSharedBytes / 2 ? kHopperSharedBytes / 2 : needed;
}

struct InstanceList {
  const Instance* items = nullptr;
  int count = 0;
};

template <int kCount>
InstanceList list_of(const Instance (&instances)[kCount]) {
  return {instances, kCount};
}

struct Family {
  // The path's own instances, without the portable ones that it may borrow.
  InstanceList (*instances)(bwk_path path);
  bwk_status (*repack)(const bwk_weights& weights, bwk_layout layout, const void* codes, const void* scales,
                       const Queue& queue);
  bwk_status (*quantize_to_panels)(const Matrix& x, const Panels& panels, const Queue& queue);
  bwk_status (*quantize_to_checkpoint)(const Matrix& x, void* codes, void* scales, const Queue& queue);
};

const Family& mxfp4_family();

inline const Family* find_family(bwk_family family) {
#ifdef BWK_WITH_MXFP4
  if (family == BWK_MXFP4) return &mxfp4_family();
#endif
  return nullptr;
}

}  // namespace bwk
