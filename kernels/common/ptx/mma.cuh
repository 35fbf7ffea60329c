// Warp-wide tensor-core instructions: sum += A . B, with 16 rows in A and 8 columns in B.
#pragma once

#include "blackwell_kernels.h"
#include "common/features.cuh"

namespace bwk::ptx {

BWK_DEVICE void mma_f16_k8(float (&sum)[4], uint32_t a0, uint32_t a1, uint32_t b) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a0), "r"(a1), "r"(b));
}

BWK_DEVICE void mma_bf16_k16(float (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

BWK_DEVICE void mma_i8_m8_k16(uint32_t& sum0, uint32_t& sum1, uint32_t a, uint32_t b) {
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+r"(sum0), "+r"(sum1)
      : "r"(a), "r"(b));
}

// Turing's instruction is a quarter of the size.
BWK_DEVICE void mma_i8_k32(uint32_t (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  if constexpr (kTargetHas<kAmpere>) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) mma_i8_m8_k16(sum[i % 2 * 2], sum[i % 2 * 2 + 1], a[i], i < 2 ? b0 : b1);
  }
}

// The types kA and kB are spelled in the instruction, so each pair has a statement of its own.
#define BWK_FOR_FP8_TYPES(e4m3_e4m3, e4m3_e5m2, e5m2_e4m3, e5m2_e5m2) \
  if constexpr (kA == BWK_E4M3 && kB == BWK_E4M3) e4m3_e4m3;          \
  if constexpr (kA == BWK_E4M3 && kB == BWK_E5M2) e4m3_e5m2;          \
  if constexpr (kA == BWK_E5M2 && kB == BWK_E4M3) e5m2_e4m3;          \
  if constexpr (kA == BWK_E5M2 && kB == BWK_E5M2) e5m2_e5m2

#define BWK_MMA_FP8(types)                                              \
  asm("mma.sync.aligned.m16n8k32.row.col.f32." types                    \
      ".f32 "                                                           \
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])          \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))

template <bwk_type kA, bwk_type kB>
BWK_DEVICE void mma_fp8_k32(float (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  BWK_FOR_FP8_TYPES(BWK_MMA_FP8("e4m3.e4m3"), BWK_MMA_FP8("e4m3.e5m2"), BWK_MMA_FP8("e5m2.e4m3"),
                    BWK_MMA_FP8("e5m2.e5m2"));
}

// OMMA.SF: E2M1 operands with an E8M0 scale for each 32 k. All four selectors are 0, the one setting that
// CuTe's layouts describe.
BWK_DEVICE void mma_mxfp4_k64(float (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1,
                              uint32_t a_scales, uint32_t b_scales) {
  asm("mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.scale_vec::2X.f32.e2m1.e2m1.f32.ue8m0 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3}, %10, {0, 0}, %11, {0, 0};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1), "r"(a_scales), "r"(b_scales));
}

// The same with a UE4M3 scale for each 16 k.
BWK_DEVICE void mma_nvfp4_k64(float (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1,
                              uint32_t a_scales, uint32_t b_scales) {
  asm("mma.sync.aligned.m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3}, %10, {0, 0}, %11, {0, 0};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1), "r"(a_scales), "r"(b_scales));
}

}  // namespace bwk::ptx
