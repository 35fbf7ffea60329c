// Warpgroup tensor-core instructions: sums += A . B, with 64 rows of A in registers and B in shared memory.
// They run in the background, so their registers must be left alone until a wait has covered them.
#pragma once

#include "common/features.cuh"

namespace bwk::ptx {

// B as 128-byte swizzled rows, whose groups of eight are 1024 bytes apart.
BWK_DEVICE uint64_t swizzled_operand(uint32_t address) {
  return uint64_t{1} << 62 | uint64_t{1024 / 16} << 32 | (address & 0x3FFFF) / 16;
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
#define BWK_SUMS_1(i) "+f"(sums[i][0]), "+f"(sums[i][1]), "+f"(sums[i][2]), "+f"(sums[i][3])
#define BWK_SUMS_2(i) BWK_SUMS_1(i), BWK_SUMS_1(i + 1)
#define BWK_SUMS_4(i) BWK_SUMS_2(i), BWK_SUMS_2(i + 2)
#define BWK_SUMS_8(i) BWK_SUMS_4(i), BWK_SUMS_4(i + 4)
#define BWK_SUMS_16(i) BWK_SUMS_8(i), BWK_SUMS_8(i + 8)
#define BWK_NAMES_1 "%0, %1, %2, %3"
#define BWK_NAMES_2 BWK_NAMES_1 ", %4, %5, %6, %7"
#define BWK_NAMES_4 BWK_NAMES_2 ", %8, %9, %10, %11, %12, %13, %14, %15"
#define BWK_NAMES_8 \
  BWK_NAMES_4 ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define BWK_NAMES_16                                                                 \
  BWK_NAMES_8                                                                        \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47" \
  ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"

#define BWK_DEFINE_WGMMA(octets, tokens, inputs)                                                 \
  BWK_DEVICE void wgmma_bf16_k16(float (&sums)[octets][4], const uint32_t (&a)[4], uint64_t b) { \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #tokens                                     \
                 "k16.f32.bf16.bf16 "                                                            \
                 "{" BWK_NAMES_##octets "}, " inputs ", 1, 1, 1, 0;"                             \
                 : BWK_SUMS_##octets(0)                                                          \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));                          \
  }

BWK_DEFINE_WGMMA(2, 16, "{%8, %9, %10, %11}, %12")
BWK_DEFINE_WGMMA(4, 32, "{%16, %17, %18, %19}, %20")
BWK_DEFINE_WGMMA(8, 64, "{%32, %33, %34, %35}, %36")
BWK_DEFINE_WGMMA(16, 128, "{%64, %65, %66, %67}, %68")

}  // namespace bwk::ptx
