// Each path's kernels are a translation unit of their own, so that they compile in parallel.
#pragma once

#include "common/family.cuh"
#include "mxfp4/format.cuh"

namespace bwk::mxfp4 {

struct Instances {
  static InstanceList portable_instances();
  static InstanceList hopper_instances();
  static InstanceList fp4_instances(bwk_path path);
};

}  // namespace bwk::mxfp4
