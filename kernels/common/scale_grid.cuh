// Scales that each cover a group of rows x k, as the caller stores them.
#pragma once

#include "common/fp8.cuh"
#include "common/panels.cuh"

namespace bwk {

struct ScaleGrid {
  const uint8_t* data;  // Null if every scale is 1.
  bwk_groups groups;
  int columns;

  static ScaleGrid of(const void* data, bwk_groups groups, int64_t k) {
    if (!data) groups = {1, kStepK, BWK_F32};
    return {static_cast<const uint8_t*>(data), groups, int(divide_up(k, groups.k))};
  }

  BWK_HOST_DEVICE bool halves_steps() const { return groups.k < kStepK; }

  // Both sides of a group are powers of two.
  BWK_DEVICE uint32_t row_start(int row) const { return uint32_t(row >> __ffs(groups.rows) - 1) * columns; }

  // Beyond K the operands are zero, and the last scale will do.
  BWK_DEVICE int column(int step, int half) const {
    return min(halves_steps() ? 2 * step + half : step, columns - 1);
  }

  // Reading and converting are apart, so that a reader need not wait for the load.
  BWK_DEVICE uint32_t bits_at(uint32_t index) const {
    if (!data) return __float_as_uint(1);
    return groups.scale_type == BWK_F32 ? reinterpret_cast<const uint32_t*>(data)[index] : data[index];
  }

  BWK_DEVICE float value_of(uint32_t bits) const {
    return groups.scale_type == BWK_F32 ? __uint_as_float(bits) : fp8_to_float(bits, groups.scale_type);
  }
};

// What a block-scaled product chooses at run time.
struct GroupScaling {
  ScaleGrid x_scales;
  bwk_type weight_type;
  bool weights_halve_steps;

  static GroupScaling of(const bwk_weights& weights, const bwk_product& product) {
    return {ScaleGrid::of(product.x_scales, product.x_groups, weights.k), weights.type,
            weights.groups.k < kStepK};
  }
};

}  // namespace bwk
