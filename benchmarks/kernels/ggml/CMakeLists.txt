# ggml's FP4 mul_mat as a small library: only the files that the operation reaches, with ggml's own flags.
# The rest of the back end stays undefined, so the library must be loaded with lazy binding.
cmake_minimum_required(VERSION 3.22)
project(ggml_peer LANGUAGES C CXX CUDA)

set(GGML "" CACHE PATH "The ggml folder of llama.cpp")
set(HEADERS "" CACHE PATH "The headers of cuBLAS and NVML, which a toolkit may lack")

set(GGML_VERSION_MAJOR 1)
set(GGML_VERSION_MINOR 0)
set(GGML_VERSION_PATCH 0)
configure_file("${GGML}/src/ggml-version.h.in" ggml-version.h @ONLY)

set(sources
  ggml.c ggml-alloc.c ggml-quants.c ggml-backend.cpp ggml-backend-meta.cpp ggml-threading.cpp
  ggml-cuda/ggml-cuda.cu ggml-cuda/fwht.cu ggml-cuda/mmf.cu ggml-cuda/mmq.cu ggml-cuda/mmq-few.cu
  ggml-cuda/mmvf.cu ggml-cuda/mmvq.cu ggml-cuda/quantize.cu ggml-cuda/template-instances/mmq-instance-mxfp4.cu
  ggml-cuda/template-instances/mmq-instance-nvfp4.cu)
list(TRANSFORM sources PREPEND "${GGML}/src/")

add_library(ggml_peer MODULE products.cu ${sources})
target_include_directories(ggml_peer PRIVATE "${GGML}/include" "${GGML}/src" "${PROJECT_BINARY_DIR}" "${HEADERS}")
target_compile_definitions(ggml_peer PRIVATE _GNU_SOURCE GGML_CUDA_NO_VMM GGML_CUDA_NO_FA GGML_SCHED_MAX_COPIES=4)
target_compile_options(ggml_peer PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-use_fast_math -extended-lambda -compress-mode=size>)
target_compile_features(ggml_peer PRIVATE cxx_std_17 cuda_std_17)
target_link_options(ggml_peer PRIVATE LINKER:-z,lazy)
