#include "fp4/hopper.cuh"
#include "nvfp4/instances.cuh"

bwk::InstanceList bwk::nvfp4::Instances::hopper_instances() {
  return fp4::hopper_instances_of<HopperFormat>();
}
