// Kernels that do nothing but read memory or issue tensor-core instructions, to measure a GPU's limits.
#include "common/arguments.cuh"
#include "common/ptx/mma.cuh"
#include "common/ptx/shared_memory.cuh"
#include "common/ptx/tma.cuh"
#include "common/ptx/wgmma.cuh"

namespace bwk {
namespace {

constexpr int kLoadsInFlight = 8, kRounds = 2048, kFragments = 16, kBlocksPerMultiprocessor = 2;

// Results go here on a condition that the compiler cannot rule out, which keeps the work alive.
__device__ uint32_t sink;

__global__ void read_memory(const uint4* data, size_t count) {
  const size_t first = size_t(blockIdx.x) * kFlatThreads * kLoadsInFlight + threadIdx.x;
  uint32_t bits = 0;
#pragma unroll
  for (int i = 0; i < kLoadsInFlight; ++i) {
    const uint4 value = first + i * kFlatThreads < count ? data[first + i * kFlatThreads] : uint4{};
    bits += value.x ^ value.y ^ value.z ^ value.w;
  }
  if (bits == 0x9E3779B9) sink = bits;
}

// Random signs and mantissas near 1, in f16 and bf16 alike. Zeros would draw less power and run faster.
BWK_DEVICE uint32_t noise(uint32_t seed) {
  const uint32_t bits = (seed + 1) * 0x9E3779B9;
  return ((bits ^ bits >> 15) * 0x85EBCA6B & 0x807F807F) | 0x3F003F00;
}

constexpr int instruction_depth(bwk_path path, uint32_t features) {
  return path == BWK_PATH_NATIVE ? 64 : features & kAmpere ? 16 : 8;
}

template <bwk_path kPath>
__global__ void __launch_bounds__(kFlatThreads, kBlocksPerMultiprocessor) multiply_registers() {
  __shared__ __align__(1024) uint32_t tokens[kFragments * 8 * 32];
  for (int i = threadIdx.x; i < kFragments * 8 * 32; i += kFlatThreads) tokens[i] = noise(i);
  const uint32_t seed = 4 * threadIdx.x,
                 a[4] = {noise(seed), noise(seed + 1), noise(seed + 2), noise(seed + 3)};
  float sums[kFragments][4] = {};

  if constexpr (kPath == BWK_PATH_HOPPER && kTargetHas<kWgmma>) {
    ptx::fence_async_proxy();
    __syncthreads();
    ptx::pin(sums);
    const uint64_t b = ptx::swizzled_operand(ptx::shared_address(tokens));
#pragma unroll 1
    for (int round = 0; round < kRounds; round += 4) {
      ptx::wgmma_begin();
#pragma unroll
      for (int slice = 0; slice < 4; ++slice) ptx::wgmma_bf16_k16(sums, a, b + 2 * slice);
      ptx::wgmma_commit();
      ptx::wgmma_wait<1>();
    }
    ptx::wgmma_wait<0>();
    ptx::pin(sums);
  } else {
    __syncthreads();
    uint32_t b[2 * kFragments];
#pragma unroll
    for (int i = 0; i < 2 * kFragments; ++i) b[i] = tokens[i * 32 + lane_index()];
#pragma unroll 1
    for (int round = 0; round < kRounds; ++round) {
#pragma unroll
      for (int i = 0; i < kFragments; ++i) {
        if constexpr (kPath == BWK_PATH_NATIVE && kTargetHas<kBlockScaledMma>) {
          ptx::mma_mxfp4_k64(sums[i], a, b[2 * i], b[2 * i + 1], 0x7F7F, 0x7F7F);
        } else if constexpr (kTargetHas<kAmpere>) {
          ptx::mma_bf16_k16(sums[i], a, b[2 * i], b[2 * i + 1]);
        } else {
          ptx::mma_f16_k8(sums[i], a[0], a[1], b[i]);
        }
      }
    }
  }
  float total = 0;
#pragma unroll
  for (int i = 0; i < 4 * kFragments; ++i) total += sums[i / 4][i % 4];
  if (total == 0.1f) sink = 1;
}

}  // namespace
}  // namespace bwk

using namespace bwk;

bwk_status bwk_saturate_memory(const void* data, size_t bytes, void* stream) {
  BWK_TRY(check_pointer("data", data, 16));
  const size_t count = bytes / sizeof(uint4);
  return Queue{cudaStream_t(stream), 0}.launch(read_memory, flat_grid(divide_up(count, kLoadsInFlight)),
                                               static_cast<const uint4*>(data), count);
}

bwk_status bwk_saturate_tensor_cores(const bwk_weights* weights, double* operations, void* stream) {
  BWK_TRY(check_weights(weights));
  BWK_REQUIRE(operations, "operations is NULL");
  BWK_REQUIRE(weights->path != BWK_PATH_TWIN, "the twin uses no tensor cores");
  const int threads = weights->multiprocessors * kBlocksPerMultiprocessor * kFlatThreads;
  *operations = 2.0 * 16 * 8 * instruction_depth(weights->path, weights->code_features) * kFragments *
                kRounds * (threads / 32);
  const auto kernel = weights->path == BWK_PATH_NATIVE   ? multiply_registers<BWK_PATH_NATIVE>
                      : weights->path == BWK_PATH_HOPPER ? multiply_registers<BWK_PATH_HOPPER>
                                                         : multiply_registers<BWK_PATH_PORTABLE>;
  return Queue{cudaStream_t(stream), 0}.launch(kernel, flat_grid(threads));
}
