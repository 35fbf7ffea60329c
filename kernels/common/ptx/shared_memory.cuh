// Loads from shared memory and copies into it. Addresses are 32-bit offsets in the shared window.
#pragma once

#include "common/features.cuh"

namespace bwk::ptx {

// For a whole warp. Without the shuffle, ptxas derives the address again from a slow special register on
// every turn of a loop.
BWK_DEVICE uint32_t shared_address(const void* pointer) {
  return __shfl_sync(~0u, static_cast<uint32_t>(__cvta_generic_to_shared(pointer)), 0);
}

// Lanes 8i to 8i+7 name the 16-byte rows of matrix i. Lane 4g+t receives word t of row g of each matrix.
BWK_DEVICE void load_matrices(uint32_t (&words)[4], uint32_t row_address) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(row_address)
               : "memory");
}

BWK_DEVICE uint32_t load_shared_u16(uint32_t address) {
  uint32_t value;
  asm volatile("ld.shared.u16 %0, [%1];" : "=r"(value) : "r"(address) : "memory");
  return value;
}

BWK_DEVICE uint32_t load_shared_u32(uint32_t address) {
  uint32_t value;
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(value) : "r"(address) : "memory");
  return value;
}

BWK_DEVICE float load_shared_f32(uint32_t address) { return __uint_as_float(load_shared_u32(address)); }

BWK_DEVICE uint2 load_shared_u32x2(uint32_t address) {
  uint2 value;
  asm volatile("ld.shared.v2.u32 {%0, %1}, [%2];" : "=r"(value.x), "=r"(value.y) : "r"(address) : "memory");
  return value;
}

BWK_DEVICE uint4 load_shared_u32x4(uint32_t address) {
  uint4 value;
  asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
               : "r"(address)
               : "memory");
  return value;
}

BWK_DEVICE float4 load_shared_f32x4(uint32_t address) {
  const uint4 bits = load_shared_u32x4(address);
  return {__uint_as_float(bits.x), __uint_as_float(bits.y), __uint_as_float(bits.z), __uint_as_float(bits.w)};
}

BWK_DEVICE void store_shared(uint32_t address, float value) {
  asm volatile("st.shared.f32 [%0], %1;" ::"r"(address), "f"(value) : "memory");
}

BWK_DEVICE void store_shared(uint32_t address, uint2 value) {
  asm volatile("st.shared.v2.u32 [%0], {%1, %2};" ::"r"(address), "r"(value.x), "r"(value.y) : "memory");
}

BWK_DEVICE void store_shared(uint32_t address, uint4 value) {
  asm volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(value.x), "r"(value.y),
               "r"(value.z), "r"(value.w)
               : "memory");
}

// Copies 16 bytes, or writes zeros without reading. Turing has no cp.async, and copies at once.
BWK_DEVICE void copy_async(uint32_t destination, const void* source, bool in_bounds = true) {
  if constexpr (kTargetHas<kAmpere>) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(destination), "l"(source),
                 "r"(in_bounds ? 16 : 0)
                 : "memory");
  } else {
    store_shared(destination, in_bounds ? *static_cast<const uint4*>(source) : uint4{});
  }
}

BWK_DEVICE void commit_copies() {
  if constexpr (kTargetHas<kAmpere>) asm volatile("cp.async.commit_group;" ::: "memory");
}

template <int kGroupsLeft>
BWK_DEVICE void wait_for_copies() {
  if constexpr (kTargetHas<kAmpere>) asm volatile("cp.async.wait_group %0;" ::"n"(kGroupsLeft) : "memory");
}

}  // namespace bwk::ptx
