# blackwell_build_add_kernels([<family>...])
#
# Adds the shared library BlackwellBuild::kernels, built for CMAKE_CUDA_ARCHITECTURES. Its header is
# <blackwell_kernels.h>. The default family is mxfp4.
function(blackwell_build_add_kernels)
  if(TARGET BlackwellBuild::kernels)
    return()
  endif()
  if(ARGN)
    set(BLACKWELL_BUILD_KERNELS ${ARGN})
  endif()
  add_subdirectory("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../kernels" "${CMAKE_BINARY_DIR}/blackwell-kernels")
endfunction()
