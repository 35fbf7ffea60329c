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

inline bwk_status check_depth(long long k, int multiple) {
  BWK_TRY(check_extent("K", k, 1));
  BWK_REQUIRE(k % multiple == 0, "K is %lld; it must be a multiple of %d", k, multiple);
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

inline bwk_status check_checkpoint(const bwk_weights& weights, const Checkpoint& checkpoint) {
  const bool ggml = checkpoint.layout == BWK_LAYOUT_GGML && find_family(weights.family)->is_fp4();
  BWK_REQUIRE(ggml || checkpoint.layout == find_family(weights.family)->layout,
              "layout %d is not one of this family's", checkpoint.layout);
  BWK_REQUIRE(!ggml || weights.family != BWK_NVFP4 || weights.k % 64 == 0,
              "K is %lld; in ggml's NVFP4 it must be a multiple of 64", static_cast<long long>(weights.k));
  BWK_TRY(check_pointer("codes", checkpoint.codes, 1));
  if (ggml || weights.family == BWK_INT8) {
    BWK_REQUIRE(!checkpoint.scales, "ggml weights and INT8 weights take no scales");
    return BWK_OK;
  }
  const bool f32 = weights.family == BWK_BLOCKSCALE && weights.groups.scale_type == BWK_F32;
  return check_pointer("scales", checkpoint.scales, f32 ? 4 : 1);
}

inline bwk_status read_matrix(const char* name, const bwk_matrix& given, TypeSet types, int64_t rows,
                              int64_t columns, Matrix& matrix) {
  BWK_TRY(check_extent("M", rows, 0));
  BWK_REQUIRE(types.has(given.type), "%s must be %s", name, types.names);
  const long long stride = given.stride ? given.stride : columns;
  BWK_REQUIRE(stride >= columns, "%s has a stride of %lld, less than its %lld columns", name, stride,
              static_cast<long long>(columns));
  BWK_REQUIRE(stride < kMaxElements / (rows + 1), "%s spans too many elements", name);
  matrix = {static_cast<uint8_t*>(given.data), stride, int(rows), int(columns), given.type};
  matrix.stride *= matrix.element_bytes;
  return BWK_OK;
}

inline bwk_status read_activations(const Family& family, const bwk_matrix& given, int64_t m, int64_t k,
                                   Matrix& x) {
  BWK_TRY(read_matrix("x", given, family.x_types, m, k, x));
  BWK_REQUIRE(!family.is_fp4() || x.stride % 16 == 0, "the rows of x must be a multiple of 16 bytes apart");
  return BWK_OK;
}

inline bwk_status check_groups(const char* owner, const bwk_groups& groups, bwk_type weight_type) {
  const int rows = groups.rows;
  BWK_REQUIRE(rows == 1 || rows == 8 || rows == 16 || rows == 32 || rows == 64 || rows == 128,
              "the groups of %s have %d rows; they must have 1, 8, 16, 32, 64 or 128", owner, rows);
  BWK_REQUIRE(groups.k == 64 || groups.k == 128, "the groups of %s span %d of K; they must span 64 or 128",
              owner, groups.k);
  const bool fp8 = groups.scale_type == BWK_E4M3 || groups.scale_type == BWK_E5M2;
  BWK_REQUIRE(groups.scale_type == BWK_F32 || (fp8 && weight_type == BWK_I4),
              "the scales of %s must be F32, or with I4 weights E4M3 or E5M2", owner);
  return BWK_OK;
}

inline bool has_x_scales(const bwk_product& product) {
  return product.x_scales || product.x_groups.rows || product.x_groups.k;
}

inline bwk_status check_x_groups(const bwk_weights& weights, const bwk_product& product) {
  if (!has_x_scales(product)) return BWK_OK;
  BWK_REQUIRE(weights.family == BWK_BLOCKSCALE, "only block-scaled products take scales for x");
  return check_groups("x", product.x_groups, weights.type);
}

}  // namespace bwk
