// Block-scaled weights. After a panel's codes come its F32 scales, [1 or 2 groups of k][16 rows]. Every row
// has its own copy, so the kernels need not know how many rows a group has.
//
// The types and the groups' k are chosen at run time, by branches that a whole thread block takes alike. A
// kernel for each choice would repeat the loads and the epilogue a dozen times.
#pragma once

#include "common/family.cuh"

namespace bwk::blockscale {

constexpr int kGroupScaleBytes = kPanelRows * sizeof(float);

BWK_HOST_DEVICE constexpr int code_bits(bwk_type type) { return type == BWK_I4 ? 4 : 8; }

struct Format : BasicFormat {
  static constexpr int kActivationBytes = 1;
  static constexpr int kPanelBytes = panel_code_bytes(8) + 2 * kGroupScaleBytes;
  static constexpr bool kVaries = true, kScalesRows = false, kScalesTokens = true, kStoresF16 = true;
};

InstanceList portable_instances();
InstanceList hopper_instances();

}  // namespace bwk::blockscale
