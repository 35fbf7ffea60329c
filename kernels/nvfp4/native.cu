#include "fp4/native.cuh"
#include "nvfp4/instances.cuh"

bwk::InstanceList bwk::nvfp4::Instances::fp4_instances(bwk_path path) {
  return fp4::fp4_instances_of<Format>(path);
}
