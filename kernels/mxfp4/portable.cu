#include "fp4/portable.cuh"
#include "mxfp4/instances.cuh"

// Each takes under 50 KiB, so that two blocks share a consumer GPU's multiprocessor.
bwk::InstanceList bwk::mxfp4::Instances::portable_instances() {
  using Math = fp4::PortableMath;
  // TileShape<format, row warps, panels, token warps, octets, stages>
  static const Instance instances[] = {
      tiled_instance<Math, TileShape<Format, 4, 1, 1, 1, 4>>("decode 8x64", BWK_PATH_PORTABLE, 3, 330),
      tiled_instance<Math, TileShape<Format, 8, 1, 1, 2, 3>>("decode 16x128", BWK_PATH_PORTABLE, 2, 750),
      tiled_instance<Math, TileShape<Format, 4, 2, 1, 4, 3>>("small batch 32x128", BWK_PATH_PORTABLE, 2, 950),
      tiled_instance<Math, TileShape<Format, 4, 2, 1, 8, 2>>("prefill 64x128", BWK_PATH_PORTABLE, 2, 1400),
  };
  return list_of(instances);
}
