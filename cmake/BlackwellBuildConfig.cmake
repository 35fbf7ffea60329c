# find_package(BlackwellBuild) defines:
#
#   blackwell_build_set_architectures()   resolves CMAKE_CUDA_ARCHITECTURES
#   blackwell_build_add_kernels()         adds the target BlackwellBuild::kernels
#
# Under scikit-build-core it is found by itself. Elsewhere, pass
# -DBlackwellBuild_DIR="$(blackwell-build --cmake-dir)".

if(CMAKE_VERSION VERSION_LESS 3.22)
  set(BlackwellBuild_FOUND FALSE)
  set(BlackwellBuild_NOT_FOUND_MESSAGE "BlackwellBuild needs CMake 3.22 or newer.")
  return()
endif()

cmake_policy(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/AddKernels.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddToolchainFlags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/FindResolver.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/SetArchitectures.cmake")
