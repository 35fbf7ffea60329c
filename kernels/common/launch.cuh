// The one place that launches kernels, so that no launch goes unchecked: a launch with no code for the GPU
// fails here, and a later synchronisation would report success.
#pragma once

#include "common/features.cuh"
#include "common/status.cuh"

namespace bwk {

struct Grid {
  dim3 blocks;
  int threads;
  int shared_bytes = 0;
  bool clusters_along_y = false;
  bool starts_early = true;  // If so, the kernel calls ptx::wait_for_previous_kernel.
};

struct Queue {
  cudaStream_t stream;
  uint32_t code_features;

  bwk_status launch_erased(const void* kernel, const Grid& grid, void** arguments) const {
    cudaLaunchAttribute attributes[2] = {};
    unsigned count = 0;
    // Code built from older PTX cannot wait for its predecessor, so it must not start early.
    if (grid.starts_early && code_features & kDependentLaunch) {
      attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
      attributes[count++].val.programmaticStreamSerializationAllowed = 1;
    }
    if (grid.clusters_along_y) {
      attributes[count].id = cudaLaunchAttributeClusterDimension;
      attributes[count++].val.clusterDim = {1, grid.blocks.y, 1};
    }
    const cudaLaunchConfig_t config{grid.blocks, dim3(grid.threads), size_t(grid.shared_bytes),
                                    stream,      attributes,         count};
    return check(cudaLaunchKernelExC(&config, kernel, arguments), "launching a kernel");
  }

  template <class... Arguments>
  bwk_status launch(void (*kernel)(Arguments...), const Grid& grid, Arguments... arguments) const {
    void* pointers[] = {&arguments...};
    return launch_erased(reinterpret_cast<const void*>(kernel), grid, pointers);
  }
};

// Kernels that give each thread one item.
constexpr int kFlatThreads = 256;

inline Grid flat_grid(int64_t items) {
  return {dim3(unsigned((items + kFlatThreads - 1) / kFlatThreads)), kFlatThreads};
}

BWK_DEVICE int64_t flat_index() { return int64_t(blockIdx.x) * kFlatThreads + threadIdx.x; }

}  // namespace bwk
