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
  int warp_panels = 1;
  // Only for a kernel that cannot run every product of its family.
  bool (*suits)(const bwk_weights& weights, const bwk_product& product, int splits) = nullptr;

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

// The types that a matrix may have, and their names for an error message.
struct TypeSet {
  uint32_t bits;
  const char* names;

  bool has(bwk_type type) const { return unsigned(type) <= BWK_I32 && bits >> type & 1; }
};

struct Checkpoint {
  bwk_layout layout;
  const uint8_t* codes;
  const uint8_t* scales;
};

// FP4 activations outside a product: rows of codes and of scales, and for NVFP4 a factor for each row.
struct QuantizedRows {
  uint8_t* codes;
  uint8_t* scales;
  float* factors;
};

struct Family {
  int k_multiple;
  bwk_layout layout;  // The FP4 families read ggml's too.
  TypeSet x_types, y_types;
  // The path's own instances, without the portable ones that it may borrow.
  InstanceList (*instances)(bwk_path path);
  int (*panel_bytes)(const bwk_weights& weights);
  bwk_status (*repack)(const bwk_weights& weights, const Checkpoint& checkpoint, const Queue& queue);
  // Copies x into dense, aligned rows of the type that the tensor cores take.
  bwk_status (*copy_activations)(const Matrix& x, const Matrix& copy, const Queue& queue);
  void (*add_partials)(Matrix partial, int splits, Matrix y);
  // Only the FP4 families have these.
  bwk_status (*quantize_to_panels)(const Matrix& x, const Panels& panels, const Queue& queue) = nullptr;
  bwk_status (*quantize_to_rows)(const Matrix& x, const QuantizedRows& rows, const Queue& queue) = nullptr;

  bool is_fp4() const { return quantize_to_panels; }

  Panels panels_of(const bwk_weights& weights) const {
    return Panels::of(weights.data, weights.n, weights.k, panel_bytes(weights));
  }
};

template <class Format>
int fixed_panel_bytes(const bwk_weights&) {
  return Format::kPanelBytes;
}

const Family& mxfp4_family();
const Family& nvfp4_family();
const Family& int8_family();
const Family& blockscale_family();

inline const Family* find_family(bwk_family family) {
#ifdef BWK_WITH_MXFP4
  if (family == BWK_MXFP4) return &mxfp4_family();
#endif
#ifdef BWK_WITH_NVFP4
  if (family == BWK_NVFP4) return &nvfp4_family();
#endif
#ifdef BWK_WITH_INT8
  if (family == BWK_INT8) return &int8_family();
#endif
#ifdef BWK_WITH_BLOCKSCALE
  if (family == BWK_BLOCKSCALE) return &blockscale_family();
#endif
  return nullptr;
}

}  // namespace bwk
