// The native path, and the same kernels on the instruction's software twin.
#include "common/ptx/mma.cuh"
#include "common/tiled_gemm.cuh"
#include "mxfp4/fp4_math.cuh"
#include "mxfp4/instances.cuh"
#include "mxfp4/twin.cuh"

namespace bwk::mxfp4 {

struct Native {
  static constexpr uint32_t kNeeds = kBlockScaledMma;
  static constexpr bwk_path kPath = BWK_PATH_NATIVE;

  template <class... Operands>
  static BWK_DEVICE void mma(Operands&... operands) {
    ptx::mma_mxfp4_k64(operands...);
  }
};

struct Twin {
  static constexpr uint32_t kNeeds = kAmpere;
  static constexpr bwk_path kPath = BWK_PATH_TWIN;

  template <class... Operands>
  static BWK_DEVICE void mma(Operands&... operands) {
    twin::mma_mxfp4_k64(operands...);
  }
};

template <class Instruction>
static InstanceList fp4_instances() {
  using Math = Fp4Math<Instruction>;
  static const Instance instances[] = {
      tiled_instance<Math, TileShape<4, 2, 1, 8, 3>>("small batch 64x128", Instruction::kPath, 2, 800),
      tiled_instance<Math, TileShape<4, 4, 2, 8, 3>>("prefill 128x256", Instruction::kPath, 1, 2400),
  };
  return list_of(instances);
}

InstanceList native_instances() { return fp4_instances<Native>(); }

InstanceList twin_instances() { return fp4_instances<Twin>(); }

}  // namespace bwk::mxfp4
