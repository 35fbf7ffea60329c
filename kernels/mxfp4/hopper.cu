// The Hopper path: bf16 activations, TMA and wgmma.
#include "common/hopper/gemm.cuh"
#include "mxfp4/hopper_math.cuh"
#include "mxfp4/instances.cuh"

namespace bwk::mxfp4 {

InstanceList hopper_instances() {
  using hopper::instance;
  using hopper::Tile;
  // Tile<row warps, panels, octets, stages, teams, resident blocks>
  static const Instance instances[] = {
      instance<WarpMath, Tile<2, 2, 1, 12, 4, 2>>("decode 8x64", 255),
      instance<WarpMath, Tile<4, 2, 1, 8, 2, 2>>("decode 8x128", 380),
      instance<WarpMath, Tile<2, 2, 2, 8, 4, 2>>("decode 16x64", 275),
      instance<WgmmaMath, Tile<4, 2, 2, 6, 2, 2>>("decode 16x128", 440),
      instance<WgmmaMath, Tile<4, 1, 4, 8, 2, 2>>("small batch 32x64", 290),
      instance<WgmmaMath, Tile<8, 1, 4, 6, 1, 2>>("small batch 32x128", 550),
      instance<WgmmaMath, Tile<4, 1, 8, 10, 2, 1>>("small batch 64x64", 430),
      instance<WgmmaMath, Tile<8, 1, 8, 4, 1, 2>>("small batch 64x128", 720),
      instance<WgmmaMath, Tile<8, 1, 16, 5, 1, 1>>("prefill 128x128", 1070),
      instance<WgmmaMath, Tile<12, 1, 16, 4, 1, 1>>("prefill 128x192", 1540),
      instance<WgmmaMath, Tile<8, 2, 16, 4, 1, 1>>("prefill 128x256", 2060),
  };
  return list_of(instances);
}

}  // namespace bwk::mxfp4
