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

// Random signs and mantissas near 1, in f16 and bf16 alike or in E4M3. Zeros would draw less power and run
// faster.
BWK_DEVICE uint32_t noise(uint32_t seed, bool bytes) {
  const uint32_t spread = (seed + 1) * 0x9E3779B9, bits = (spread ^ spread >> 15) * 0x85EBCA6B;
  return bytes ? (bits & 0x8F8F8F8F) | 0x30303030 : (bits & 0x807F807F) | 0x3F003F00;
}

// One tensor-core instruction of each family, on the path that is not Hopper's.
template <bwk_family kFamily, bool kNative, class Sum>
BWK_DEVICE void multiply_fragment(Sum (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  if constexpr (kFamily == BWK_INT8) {
    ptx::mma_i8_k32(sum, a, b0, b1);
  } else if constexpr (kFamily == BWK_BLOCKSCALE && kTargetHas<kFp8Mma>) {
    ptx::mma_fp8_k32<BWK_E4M3, BWK_E4M3>(sum, a, b0, b1);
  } else if constexpr (kFamily == BWK_MXFP4 && kNative && kTargetHas<kBlockScaledMma>) {
    ptx::mma_mxfp4_k64(sum, a, b0, b1, 0x7F7F, 0x7F7F);
  } else if constexpr (kFamily == BWK_NVFP4 && kNative && kTargetHas<kBlockScaledMma>) {
    ptx::mma_nvfp4_k64(sum, a, b0, b1, 0x38383838, 0x38383838);
  } else if constexpr (kFamily != BWK_BLOCKSCALE && kTargetHas<kAmpere>) {
    ptx::mma_bf16_k16(sum, a, b0, b1);
  } else {
    ptx::mma_f16_k8(sum, a[0], a[1], b0);
  }
}

template <bwk_family kFamily, class Sum>
BWK_DEVICE void multiply_fragments(Sum (&sums)[kFragments][4], const uint32_t (&a)[4], uint64_t b) {
  if constexpr (kFamily == BWK_INT8) {
    ptx::wgmma_i8_k32(sums, a, b);
  } else if constexpr (kFamily == BWK_BLOCKSCALE) {
    ptx::wgmma_fp8_k32<BWK_E4M3, BWK_E4M3>(sums, a, b);
  } else {
    ptx::wgmma_bf16_k16(sums, a, b);
  }
}

int instruction_depth(const bwk_weights& weights) {
  if (weights.family == BWK_INT8) return 32;
  if (weights.family == BWK_BLOCKSCALE) return weights.code_features & kFp8Mma ? 32 : 8;
  return weights.path == BWK_PATH_NATIVE ? 64 : weights.code_features & kAmpere ? 16 : 8;
}

template <bwk_family kFamily, bwk_path kPath, class Sum = float>
__global__ void __launch_bounds__(kFlatThreads, kBlocksPerMultiprocessor) multiply_registers() {
  constexpr bool kBytes = kFamily == BWK_INT8 || kFamily == BWK_BLOCKSCALE;
  __shared__ __align__(1024) uint32_t tokens[kFragments * 8 * 32];
  for (int i = threadIdx.x; i < kFragments * 8 * 32; i += kFlatThreads) tokens[i] = noise(i, kBytes);
  uint32_t a[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) a[i] = noise(4 * threadIdx.x + i, kBytes);
  Sum sums[kFragments][4] = {};

  if constexpr (kPath == BWK_PATH_HOPPER && kTargetHas<kWgmma>) {
    ptx::fence_async_proxy();
    __syncthreads();
    ptx::pin(sums);
    const uint64_t b = ptx::swizzled_operand(ptx::shared_address(tokens));
#pragma unroll 1
    for (int round = 0; round < kRounds; round += 4) {
      ptx::wgmma_begin();
#pragma unroll
      for (int slice = 0; slice < 4; ++slice) multiply_fragments<kFamily>(sums, a, b + 2 * slice);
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
        multiply_fragment<kFamily, kPath == BWK_PATH_NATIVE>(sums[i], a, b[2 * i], b[2 * i + 1]);
      }
    }
  }
  Sum total = 0;
#pragma unroll
  for (int i = 0; i < 4 * kFragments; ++i) total += sums[i / 4][i % 4];
  if (total == Sum(12345.1f)) sink = 1;
}

template <bwk_family kFamily, class Sum = float>
auto kernel_on(bwk_path path) {
  return path == BWK_PATH_HOPPER ? multiply_registers<kFamily, BWK_PATH_HOPPER, Sum>
                                 : multiply_registers<kFamily, BWK_PATH_PORTABLE, Sum>;
}

// Off the native path, both FP4 families use the same instruction.
auto kernel_for(const bwk_weights& weights) {
  if (weights.family == BWK_INT8) return kernel_on<BWK_INT8, uint32_t>(weights.path);
  if (weights.family == BWK_BLOCKSCALE) return kernel_on<BWK_BLOCKSCALE>(weights.path);
  if (weights.path != BWK_PATH_NATIVE) return kernel_on<BWK_MXFP4>(weights.path);
  return weights.family == BWK_MXFP4 ? multiply_registers<BWK_MXFP4, BWK_PATH_NATIVE>
                                     : multiply_registers<BWK_NVFP4, BWK_PATH_NATIVE>;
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
  *operations = 2.0 * 16 * 8 * instruction_depth(*weights) * kFragments * kRounds * (threads / 32);
  return Queue{cudaStream_t(stream), 0}.launch(kernel_for(*weights), flat_grid(threads));
}
