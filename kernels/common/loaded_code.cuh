// Tells the host which target the driver chose for this GPU. The compute capability cannot: a 12.0 GPU may
// be running 120a code, plain 120 code, or sm_89 PTX.
#pragma once

#include "common/features.cuh"
#include "common/status.cuh"

namespace bwk {

// Never launched. Its thread limit carries the feature bits, which the host can read without synchronising.
static __global__ void __launch_bounds__(32 * (kTargetFeatures + 1)) feature_marker() {}

inline bwk_status read_code_features(uint32_t& features) {
  cudaFuncAttributes attributes;
  BWK_TRY(check(cudaFuncGetAttributes(&attributes, feature_marker), "loading the kernels"));
  features = attributes.maxThreadsPerBlock / 32 - 1;
  return BWK_OK;
}

}  // namespace bwk
