// The native path, and the same kernels on the instruction's software twin.
#pragma once

#include "common/ptx/mma.cuh"
#include "fp4/fp4_math.cuh"
#include "fp4/twin.cuh"

namespace bwk::fp4 {

struct Native {
  static constexpr uint32_t kNeeds = kBlockScaledMma;
  static constexpr bwk_path kPath = BWK_PATH_NATIVE;

  template <class Format, class... Operands>
  static BWK_DEVICE void mma(Operands&... operands) {
    if constexpr (Format::kScaleK == 32) {
      ptx::mma_mxfp4_k64(operands...);
    } else {
      ptx::mma_nvfp4_k64(operands...);
    }
  }
};

struct Twin {
  static constexpr uint32_t kNeeds = kAmpere;
  static constexpr bwk_path kPath = BWK_PATH_TWIN;

  template <class Format, class... Operands>
  static BWK_DEVICE void mma(Operands&... operands) {
    twin::mma_k64<Format::kScaleK>(operands...);
  }
};

template <class Format, class Instruction>
InstanceList instances_on() {
  using Math = Fp4Math<Format, Instruction>;
  static const Instance instances[] = {
      tiled_instance<Math, TileShape<Format, 4, 2, 1, 8, 3>>("small batch 64x128", Instruction::kPath, 2,
                                                             800),
      tiled_instance<Math, TileShape<Format, 4, 4, 2, 8, 3>>("prefill 128x256", Instruction::kPath, 1, 2400),
  };
  return list_of(instances);
}

template <class Format>
InstanceList fp4_instances_of(bwk_path path) {
  return path == BWK_PATH_NATIVE ? instances_on<Format, Native>() : instances_on<Format, Twin>();
}

}  // namespace bwk::fp4
