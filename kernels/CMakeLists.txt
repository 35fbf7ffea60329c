# The kernel library, as a project of its own or under add_subdirectory().
# GPU targets come from CMAKE_CUDA_ARCHITECTURES alone.
cmake_minimum_required(VERSION 3.22)
project(blackwell_kernels LANGUAGES CUDA)

set(BLACKWELL_BUILD_KERNELS mxfp4 CACHE STRING "Kernel families to build, as a list")

# Slowest first, so that parallel compiles finish together.
set(mxfp4_sources mxfp4/hopper.cu mxfp4/native.cu mxfp4/portable.cu mxfp4/family.cu)
set(nvfp4_sources nvfp4/hopper.cu nvfp4/native.cu nvfp4/portable.cu nvfp4/family.cu)
set(int8_sources int8/hopper.cu int8/family.cu)
set(blockscale_sources blockscale/hopper.cu blockscale/portable.cu blockscale/family.cu)
set(ceilings_sources ceilings/ceilings.cu)

add_library(blackwell_kernels SHARED)
add_library(BlackwellBuild::kernels ALIAS blackwell_kernels)

foreach(family IN LISTS BLACKWELL_BUILD_KERNELS)
  if(NOT DEFINED ${family}_sources)
    message(FATAL_ERROR "BLACKWELL_BUILD_KERNELS names '${family}', which is not a kernel family. "
      "Choose from: mxfp4, nvfp4, int8, blockscale, ceilings.")
  endif()
  string(TOUPPER "${family}" upper_family)
  target_sources(blackwell_kernels PRIVATE ${${family}_sources})
  target_compile_definitions(blackwell_kernels PRIVATE BWK_WITH_${upper_family})
endforeach()

target_sources(blackwell_kernels PRIVATE common/api.cu)
target_include_directories(blackwell_kernels
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")

set_target_properties(blackwell_kernels PROPERTIES
  CUDA_STANDARD 17
  CUDA_STANDARD_REQUIRED ON
  CUDA_RUNTIME_LIBRARY Static
  CUDA_SEPARABLE_COMPILATION OFF
  CUDA_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  DEFINE_SYMBOL BWK_BUILDING)

if(PROJECT_IS_TOP_LEVEL)
  # A generator expression stops multi-config generators from adding a subfolder.
  set_target_properties(blackwell_kernels PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>"
    RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
endif()
