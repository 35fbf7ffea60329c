#include "fp4/portable.cuh"
#include "nvfp4/instances.cuh"

// The extra scales would push MXFP4's larger tiles past half of a consumer GPU's shared memory.
bwk::InstanceList bwk::nvfp4::Instances::portable_instances() {
  using Math = fp4::PortableMath;
  static const Instance instances[] = {
      tiled_instance<Math, TileShape<Format, 4, 1, 1, 1, 4>>("decode 8x64", BWK_PATH_PORTABLE, 3, 380),
      tiled_instance<Math, TileShape<Format, 8, 1, 1, 2, 3>>("decode 16x128", BWK_PATH_PORTABLE, 2, 850),
      tiled_instance<Math, TileShape<Format, 4, 2, 1, 6, 2>>("prefill 48x128", BWK_PATH_PORTABLE, 2, 1300),
  };
  return list_of(instances);
}
