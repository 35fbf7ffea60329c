// Each path's kernels are a translation unit of their own, so that they compile in parallel.
#pragma once

#include "common/family.cuh"

namespace bwk::mxfp4 {

InstanceList portable_instances();
InstanceList hopper_instances();
InstanceList native_instances();
InstanceList twin_instances();

}  // namespace bwk::mxfp4
