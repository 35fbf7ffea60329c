// Describes the activations to TMA. The encoder lives in the driver, which the library must not link to.
#pragma once

#include <cuda.h>
#include <string.h>

#include "common/problem.cuh"
#include "common/ptx/tma.cuh"
#include "common/status.cuh"

namespace bwk::hopper {

using TensorMapEncoder = decltype(&cuTensorMapEncodeTiled);

inline TensorMapEncoder find_tensor_map_encoder() {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault);
#endif
  return reinterpret_cast<TensorMapEncoder>(function);
}

// A box of operands is 128 bytes of each token, swizzled for the tensor cores. A box of F32 is a whole step,
// as it lies.
inline bwk_status map_activations(const Matrix& x, int tile_tokens, int device, ptx::TensorMap& map) {
  static const TensorMapEncoder encode = find_tensor_map_encoder();
  if (!encode) return fail(BWK_UNSUPPORTED, "the driver has no cuTensorMapEncodeTiled");
  const bool f32 = x.type == BWK_F32;
  const cuuint64_t extents[] = {cuuint64_t(x.columns), cuuint64_t(x.rows)}, stride = x.stride;
  const cuuint32_t box[] = {cuuint32_t(f32 ? kStepK : 128 / x.element_bytes), cuuint32_t(tile_tokens)},
                   dense[] = {1, 1};
  const CUtensorMapDataType type = f32                  ? CU_TENSOR_MAP_DATA_TYPE_FLOAT32
                                   : x.type == BWK_BF16 ? CU_TENSOR_MAP_DATA_TYPE_BFLOAT16
                                                        : CU_TENSOR_MAP_DATA_TYPE_UINT8;
  CUtensorMap encoded;
  const auto attempt = [&] {
    return encode(&encoded, type, 2, x.data, extents, &stride, box, dense, CU_TENSOR_MAP_INTERLEAVE_NONE,
                  f32 ? CU_TENSOR_MAP_SWIZZLE_NONE : CU_TENSOR_MAP_SWIZZLE_128B,
                  CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  };
  CUresult result = attempt();
  // The runtime gives a new thread its context on first use, but this call goes straight to the driver.
  if (result == CUDA_ERROR_INVALID_CONTEXT && cudaSetDevice(device) == cudaSuccess) result = attempt();
  static_assert(sizeof(map) == sizeof(encoded));
  memcpy(&map, &encoded, sizeof(map));
  return check(static_cast<cudaError_t>(result), "describing x to TMA");
}

}  // namespace bwk::hopper
