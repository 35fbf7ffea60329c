// What the target being compiled can do. __CUDA_ARCH__ is 1200 for plain 120 too, which has no FP4
// instruction, so suffixed features are read from the suffixed targets' own macros.
#pragma once

#include <stdint.h>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750
#error "These kernels need sm_75 or newer. Set CMAKE_CUDA_ARCHITECTURES."
#endif

#define BWK_DEVICE __device__ __forceinline__
#ifdef __CUDACC__
#define BWK_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define BWK_HOST_DEVICE inline
#endif

namespace bwk {

enum Feature : uint32_t {
  kAmpere = 1,           // cp.async and bf16
  kDependentLaunch = 2,  // griddepcontrol
  kWgmma = 4,
  kBlockScaledMma = 8,
  kFp8Mma = 16,
};

constexpr uint32_t kTargetFeatures = 0
#if __CUDA_ARCH__ >= 800
                                     | kAmpere
#endif
#if __CUDA_ARCH__ >= 890
                                     | kFp8Mma
#endif
#if __CUDA_ARCH__ >= 900
                                     | kDependentLaunch
#endif
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
                                     | kWgmma
#endif
// nvcc 12.8 defines only the first of these macros; 120f, 121a and 121f define only the second.
#if defined(__CUDA_ARCH_FEAT_SM120_ALL) || __CUDA_ARCH_FAMILY_SPECIFIC__ / 100 == 12
                                     | kBlockScaledMma
#endif
    ;

template <uint32_t kFeatures>
constexpr bool kTargetHas = (kTargetFeatures & kFeatures) == kFeatures;

}  // namespace bwk
