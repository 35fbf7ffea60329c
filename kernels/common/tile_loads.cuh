// One step of each operand in shared memory: how a thread block copies it in, and how a warp reads it.
#pragma once

#include "common/problem.cuh"
#include "common/ptx/shared_memory.cuh"

namespace bwk {

// Each thread stays within one strip, so one pointer and constant offsets serve all of its copies.
template <int kRows, int kThreads>
class PanelLoader {
 public:
  static constexpr int kBytes = kRows / kPanelRows * kPanelBytes;

  BWK_DEVICE PanelLoader(const Panels& panels, int row, int first_step)
      : source_(panels.strip_at(row + strip() * kStripRows, first_step) + offset()) {}

  BWK_DEVICE void load_next(uint32_t tile) {
#pragma unroll
    for (int done = 0; done < kStripStepBytes; done += 16 * kStripThreads) {
      if (done + offset() < kStripStepBytes) {
        ptx::copy_async(tile + strip() * kStripStepBytes + offset() + done, source_ + done);
      }
    }
    source_ += kStripStepBytes;
  }

 private:
  static constexpr int kStripThreads = kThreads / (kRows / kStripRows);
  static BWK_DEVICE int strip() { return threadIdx.x / kStripThreads; }
  static BWK_DEVICE int offset() { return threadIdx.x % kStripThreads * 16; }

  const uint8_t* source_;
};

// Four matrices of codes for two blocks, in the order of the A operand: slots 0-7 then 8-15 of each block.
BWK_DEVICE void load_row_codes(uint32_t (&words)[4], uint32_t panel, int first_block) {
  ptx::load_matrices(words, panel + code_offset(0, first_block) + lane_index() * 16);
}

// The same in the order of two B operands: both blocks of slots 0-7, then both of slots 8-15.
BWK_DEVICE void load_token_codes(uint32_t (&words)[4], uint32_t panel, int first_block) {
  const int lane = lane_index();
  ptx::load_matrices(
      words, panel + code_offset(0, first_block) + code_offset(lane % 8 + lane / 16 * 8, lane / 8 % 2));
}

// bf16 activations lie as [2 halves of the step][tokens][128 bytes]. The 16-byte chunks of a row are swizzled
// as TMA's 128-byte mode does it, so that eight tokens' chunks fall in different banks.
template <int kTokens>
BWK_DEVICE uint32_t bf16_chunk_offset(int token, int chunk) {
  return (chunk / 8 * kTokens + token) * 128 + (chunk % 8 ^ token % 8) * 16;
}

// Word i holds k = 8i + 2t and 8i + 2t + 1 of the block, for token g of the octet.
template <int kTokens>
BWK_DEVICE void load_bf16_block(uint32_t (&words)[4], uint32_t tile, int octet, int block) {
  const int lane = lane_index();
  ptx::load_matrices(words,
                     tile + octet * 8 * 128 + bf16_chunk_offset<kTokens>(lane % 8, 4 * block + lane / 8));
}

template <int kTokens, int kThreads>
class Bf16Loader {
 public:
  static constexpr int kBytes = kTokens * kStepK * 2;

  BWK_DEVICE Bf16Loader(const Matrix& x, int token, int first_step)
      : x_(x), token_(token + threadIdx.x / kChunks), k_(first_step * kStepK + threadIdx.x % kChunks * 8) {}

  BWK_DEVICE void load_next(uint32_t tile) {
    tile += bf16_chunk_offset<kTokens>(threadIdx.x / kChunks, threadIdx.x % kChunks);
#pragma unroll
    for (int done = 0; done < kTokens; done += kPassTokens) {
      const bool in_bounds = token_ + done < x_.rows && k_ < x_.columns;
      const uint8_t* source = x_.data + (token_ + done) * x_.stride + 2 * k_;
      ptx::copy_async(tile + done * 128, in_bounds ? source : x_.data, in_bounds);
    }
    k_ += kStepK;
  }

 private:
  static constexpr int kChunks = kStepK / 8, kPassTokens = kThreads / kChunks;
  static_assert(kPassTokens % 8 == 0 && kTokens % kPassTokens == 0);

  const Matrix& x_;
  int token_, k_;
};

}  // namespace bwk
