// Predicated stores. Given an `if`, the compiler branches round each store, which takes far longer than it.
#pragma once

#include "common/features.cuh"

namespace bwk::ptx {

#define BWK_STORE_IF(type, values, ...)                                                       \
  asm volatile("{.reg .pred p; setp.ne.b32 p, %0, 0; @p st.global" type " [%1], " values ";}" \
               :                                                                              \
               : "r"(int(wanted)), "l"(__cvta_generic_to_global(address)), __VA_ARGS__        \
               : "memory")

BWK_DEVICE void store_global_if(bool wanted, void* address, uint16_t bits) {
  BWK_STORE_IF(".b16", "%2", "h"(bits));
}

BWK_DEVICE void store_global_if(bool wanted, void* address, uint32_t bits) {
  BWK_STORE_IF(".b32", "%2", "r"(bits));
}

BWK_DEVICE void store_global_if(bool wanted, void* address, uint2 bits) {
  BWK_STORE_IF(".v2.b32", "{%2, %3}", "r"(bits.x), "r"(bits.y));
}

BWK_DEVICE void store_global_if(bool wanted, void* address, float4 values) {
  BWK_STORE_IF(".v4.f32", "{%2, %3, %4, %5}", "f"(values.x), "f"(values.y), "f"(values.z), "f"(values.w));
}

#undef BWK_STORE_IF

}  // namespace bwk::ptx
