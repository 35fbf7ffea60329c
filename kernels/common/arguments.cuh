// Checks of the caller's arguments, each with a message that names the argument.
#pragma once

#include "common/family.cuh"

namespace bwk {

// Keeps rows, tiles and steps within 32 bits in the kernels. Byte offsets are 64-bit.
constexpr long long kMaxExtent = 1 << 24;
constexpr long long kMaxElements = 1LL << 38;

inline bwk_status check_extent(const char* name, long long value, long long least) {
  BWK_REQUIRE(value >= least && value <= kMaxExtent, "%s is %lld; it must be from %lld to %lld", name, value,
              least, kMaxExtent);
  return BWK_OK;
}

inline bwk_status check_depth(long long k) {
  BWK_TRY(check_extent("K", k, kBlockK));
  BWK_REQUIRE(k % kBlockK == 0, "K is %lld; it must be a multiple of %d", k, kBlockK);
  return BWK_OK;
}

inline bwk_status check_pointer(const char* name, const void* pointer, int alignment) {
  BWK_REQUIRE(pointer, "%s is NULL", name);
  BWK_REQUIRE(reinterpret_cast<uintptr_t>(pointer) % alignment == 0, "%s must be aligned to %d bytes", name,
              alignment);
  return BWK_OK;
}

inline bwk_status check_family(bwk_family family) {
  if (find_family(family)) return BWK_OK;
  return fail(BWK_UNSUPPORTED, "family %d is not in this build; see BLACKWELL_BUILD_KERNELS", family);
}

inline bwk_status check_weights(const bwk_weights* weights) {
  BWK_REQUIRE(weights && weights->bytes && weights->path != BWK_PATH_BEST,
              "the weights did not come from bwk_weights_init");
  BWK_TRY(check_extent("weights.multiprocessors", weights->multiprocessors, 1));
  return check_family(weights->family);
}

// For calls that launch kernels on the weights.
inline bwk_status check_resident(const bwk_weights& weights) {
  BWK_TRY(check_pointer("weights.data", weights.data, 16));
  int device;
  BWK_TRY(check(cudaGetDevice(&device), "finding the current device"));
  BWK_REQUIRE(device == weights.device, "the weights are for device %d, but device %d is current",
              weights.device, device);
  return BWK_OK;
}

inline bwk_status read_matrix(const char* name, const bwk_matrix& given, int64_t rows, int64_t columns,
                              Matrix& matrix) {
  BWK_TRY(check_extent("M", rows, 0));
  BWK_REQUIRE(given.type == BWK_F32 || given.type == BWK_BF16, "%s must be F32 or bf16", name);
  const long long stride = given.stride ? given.stride : columns;
  BWK_REQUIRE(stride >= columns, "%s has a stride of %lld, less than its %lld columns", name, stride,
              static_cast<long long>(columns));
  BWK_REQUIRE(stride < kMaxElements / (rows + 1), "%s spans too many elements", name);
  matrix = {static_cast<uint8_t*>(given.data), stride, int(rows), int(columns), given.type};
  matrix.stride *= matrix.element_bytes();
  return BWK_OK;
}

inline bwk_status read_activations(const bwk_matrix& given, int64_t m, int64_t k, Matrix& x) {
  BWK_TRY(read_matrix("x", given, m, k, x));
  BWK_REQUIRE(x.stride % 16 == 0, "the rows of x must be a multiple of 16 bytes apart");
  return BWK_OK;
}

}  // namespace bwk
