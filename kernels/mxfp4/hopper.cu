#include "fp4/hopper.cuh"
#include "mxfp4/instances.cuh"

bwk::InstanceList bwk::mxfp4::Instances::hopper_instances() {
  return fp4::hopper_instances_of<HopperFormat>();
}
