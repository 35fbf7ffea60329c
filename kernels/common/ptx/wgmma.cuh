// Warpgroup tensor-core instructions: sums += A . B, with 64 rows of A in registers and B in shared memory.
// They run in the background, so their registers must be left alone until a wait has covered them.
#pragma once

#include "common/ptx/mma.cuh"

namespace bwk::ptx {

// B as 128-byte swizzled rows, whose groups of eight are 1024 bytes apart.
BWK_DEVICE uint64_t swizzled_operand(uint32_t address) {
  return uint64_t{1} << 62 | uint64_t{1024 / 16} << 32 | (address & 0x3FFFF) / 16;
}

// B as matrices of 8 rows x 16 bytes, each in one piece, so many bytes apart along k and along the rows.
BWK_DEVICE uint64_t plain_operand(uint32_t address, uint32_t k_stride, uint32_t row_stride) {
  return uint64_t{row_stride / 16} << 32 | k_stride / 16 << 16 | (address & 0x3FFFF) / 16;
}

// Stops the compiler from moving work on these registers across the surrounding wgmma statements.
BWK_DEVICE void pin(uint32_t& value) { asm volatile("" : "+r"(value)); }
BWK_DEVICE void pin(float& value) { asm volatile("" : "+f"(value)); }

template <class Element, int kCount>
BWK_DEVICE void pin(Element (&values)[kCount]) {
#pragma unroll
  for (Element& value : values) pin(value);
}

BWK_DEVICE void wgmma_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

BWK_DEVICE void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int kGroupsLeft>
BWK_DEVICE void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kGroupsLeft) : "memory");
}

// An asm statement must name every accumulator, so each width is spelled out.
#define BWK_SUMS_1(as, i) as(sums[i][0]), as(sums[i][1]), as(sums[i][2]), as(sums[i][3])
#define BWK_SUMS_2(as, i) BWK_SUMS_1(as, i), BWK_SUMS_1(as, i + 1)
#define BWK_SUMS_4(as, i) BWK_SUMS_2(as, i), BWK_SUMS_2(as, i + 2)
#define BWK_SUMS_8(as, i) BWK_SUMS_4(as, i), BWK_SUMS_4(as, i + 4)
#define BWK_SUMS_16(as, i) BWK_SUMS_8(as, i), BWK_SUMS_8(as, i + 8)
#define BWK_NAMES_1 "%0, %1, %2, %3"
#define BWK_NAMES_2 BWK_NAMES_1 ", %4, %5, %6, %7"
#define BWK_NAMES_4 BWK_NAMES_2 ", %8, %9, %10, %11, %12, %13, %14, %15"
#define BWK_NAMES_8 \
  BWK_NAMES_4 ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define BWK_NAMES_16                                                                 \
  BWK_NAMES_8                                                                        \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47" \
  ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"

#define BWK_WGMMA(types, as, octets, tokens, inputs, flag, more)                                            \
  asm volatile("{.reg .pred adds; setp.ne.b32 adds, " flag                                                  \
               ", 0;\n"                                                                                     \
               "wgmma.mma_async.sync.aligned.m64n" #tokens types " {" BWK_NAMES_##octets "}, " inputs       \
                                                                                         ", adds" more ";}" \
               : BWK_SUMS_##octets(as, 0)                                                                   \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(int(adds)))

#define BWK_WGMMA_FP8(as, octets, tokens, inputs, flag)                                         \
  BWK_FOR_FP8_TYPES(BWK_WGMMA("k32.f32.e4m3.e4m3", as, octets, tokens, inputs, flag, ", 1, 1"), \
                    BWK_WGMMA("k32.f32.e4m3.e5m2", as, octets, tokens, inputs, flag, ", 1, 1"), \
                    BWK_WGMMA("k32.f32.e5m2.e4m3", as, octets, tokens, inputs, flag, ", 1, 1"), \
                    BWK_WGMMA("k32.f32.e5m2.e5m2", as, octets, tokens, inputs, flag, ", 1, 1"))

// Unless `adds`, the sums are overwritten. start_wgmma_fp8_k32 does so in any registers that are free.
#define BWK_DEFINE_WGMMA(octets, tokens, inputs, flag)                                                \
  BWK_DEVICE void wgmma_bf16_k16(float (&sums)[octets][4], const uint32_t (&a)[4], uint64_t b,        \
                                 bool adds = true) {                                                  \
    BWK_WGMMA("k16.f32.bf16.bf16", "+f", octets, tokens, inputs, flag, ", 1, 1, 0");                  \
  }                                                                                                   \
  BWK_DEVICE void wgmma_i8_k32(uint32_t (&sums)[octets][4], const uint32_t (&a)[4], uint64_t b,       \
                               bool adds = true) {                                                    \
    BWK_WGMMA("k32.s32.s8.s8", "+r", octets, tokens, inputs, flag, "");                               \
  }                                                                                                   \
  template <bwk_type kA, bwk_type kB>                                                                 \
  BWK_DEVICE void wgmma_fp8_k32(float (&sums)[octets][4], const uint32_t (&a)[4], uint64_t b,         \
                                bool adds = true) {                                                   \
    BWK_WGMMA_FP8("+f", octets, tokens, inputs, flag);                                                \
  }                                                                                                   \
  template <bwk_type kA, bwk_type kB>                                                                 \
  BWK_DEVICE void start_wgmma_fp8_k32(float (&sums)[octets][4], const uint32_t (&a)[4], uint64_t b) { \
    constexpr bool adds = false;                                                                      \
    BWK_WGMMA_FP8("=f", octets, tokens, inputs, flag);                                                \
  }

BWK_DEFINE_WGMMA(2, 16, "{%8, %9, %10, %11}, %12", "%13")
BWK_DEFINE_WGMMA(4, 32, "{%16, %17, %18, %19}, %20", "%21")
BWK_DEFINE_WGMMA(8, 64, "{%32, %33, %34, %35}, %36", "%37")
BWK_DEFINE_WGMMA(16, 128, "{%64, %65, %66, %67}, %68", "%69")

}  // namespace bwk::ptx
