// Failures: a status for the caller, and a message kept for each thread.
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "blackwell_kernels.h"

#define BWK_TRY(call)                                      \
  do {                                                     \
    if (const bwk_status status_ = (call)) return status_; \
  } while (0)

#define BWK_REQUIRE(condition, ...)                                        \
  do {                                                                     \
    if (!(condition)) return bwk::fail(BWK_INVALID_ARGUMENT, __VA_ARGS__); \
  } while (0)

namespace bwk {

struct Failure {
  char message[256];
  const char* cuda_error;
};

inline Failure& last_failure() {
  static thread_local Failure failure{"", ""};
  return failure;
}

inline bwk_status fail(bwk_status status, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(last_failure().message, sizeof(Failure::message), format, arguments);
  va_end(arguments);
  last_failure().cuda_error = "";
  return status;
}

inline bwk_status check(cudaError_t error, const char* action) {
  if (error == cudaSuccess) return BWK_OK;
  fail(BWK_CUDA_ERROR, "%s: %s", action, cudaGetErrorString(error));
  last_failure().cuda_error = cudaGetErrorName(error);
  return BWK_CUDA_ERROR;
}

}  // namespace bwk
