// The portable path: bf16 activations on ordinary tensor cores.
#include "common/tiled_gemm.cuh"
#include "mxfp4/bf16_math.cuh"
#include "mxfp4/f16_math_sm75.cuh"
#include "mxfp4/instances.cuh"

namespace bwk::mxfp4 {

struct PortableMath {
  static constexpr uint32_t kNeeds = 0;
  static constexpr bwk_precision kPrecision = BWK_PRECISION_BF16;

  template <class Tile>
  using Loader = Bf16Loader<Tile::kTokens, Tile::kThreads>;

  static BWK_DEVICE const Matrix& activations(const Problem& problem) { return problem.x; }

  template <class Tile>
  static BWK_DEVICE void multiply(typename Tile::Sums& sums, uint32_t panels, uint32_t tokens,
                                  int first_octet) {
    if constexpr (kTargetHas<kAmpere>) {
      multiply_bf16<NibbleCodes, Tile>(sums, panels, tokens, first_octet);
    } else {
      multiply_f16<Tile>(sums, panels, tokens, first_octet);
    }
  }
};

// Each takes under 50 KiB, so that two blocks share a consumer GPU's multiprocessor.
InstanceList portable_instances() {
  // TileShape<row warps, panels, token warps, octets, stages>
  static const Instance instances[] = {
      tiled_instance<PortableMath, TileShape<4, 1, 1, 1, 4>>("decode 8x64", BWK_PATH_PORTABLE, 3, 330),
      tiled_instance<PortableMath, TileShape<8, 1, 1, 2, 3>>("decode 16x128", BWK_PATH_PORTABLE, 2, 750),
      tiled_instance<PortableMath, TileShape<4, 2, 1, 4, 3>>("small batch 32x128", BWK_PATH_PORTABLE, 2, 950),
      tiled_instance<PortableMath, TileShape<4, 2, 1, 8, 2>>("prefill 64x128", BWK_PATH_PORTABLE, 2, 1400),
  };
  return list_of(instances);
}

}  // namespace bwk::mxfp4
