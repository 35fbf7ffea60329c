// One step of each operand in shared memory: how a thread block copies it in, and how a warp reads it.
#pragma once

#include "common/problem.cuh"
#include "common/ptx/shared_memory.cuh"

namespace bwk {

// Each thread stays within one strip, so one pointer and constant offsets serve all of its copies.
template <class Format, int kRows, int kThreads>
class PanelLoader {
 public:
  static constexpr int kBytes = kRows / kPanelRows * Format::kPanelBytes;

  BWK_DEVICE PanelLoader(const Panels& panels, int row, int first_step)
      : source_(panels.strip_at(row + strip() * kStripRows, first_step) + offset()),
        strip_bytes_(kStripPanels * panel_bytes<Format>(panels)) {}

  BWK_DEVICE void load_next(uint32_t tile) {
#pragma unroll
    for (int done = 0; done < kStripPanels * Format::kPanelBytes; done += 16 * kStripThreads) {
      if (done + offset() < strip_bytes_) {
        ptx::copy_async(tile + strip() * strip_bytes_ + offset() + done, source_ + done);
      }
    }
    source_ += strip_bytes_;
  }

 private:
  static constexpr int kStripThreads = kThreads / (kRows / kStripRows);
  static BWK_DEVICE int strip() { return threadIdx.x / kStripThreads; }
  static BWK_DEVICE int offset() { return threadIdx.x % kStripThreads * 16; }

  const uint8_t* source_;
  int strip_bytes_;
};

// Four matrices of codes for two chunks, in the order of the A operand: slots 0-7 then 8-15 of each chunk.
BWK_DEVICE void load_row_codes(uint32_t (&words)[4], uint32_t panel, int first_chunk) {
  ptx::load_matrices(words, panel + code_offset(0, first_chunk) + lane_index() * 16);
}

// The same in the order of two B operands: both chunks of slots 0-7, then both of slots 8-15.
BWK_DEVICE void load_token_codes(uint32_t (&words)[4], uint32_t panel, int first_chunk) {
  const int lane = lane_index();
  ptx::load_matrices(
      words, panel + code_offset(0, first_chunk) + code_offset(lane % 8 + lane / 16 * 8, lane / 8 % 2));
}

// Activations lie as [tokens][128 bytes], twice over for a step of bf16. The 16-byte chunks of a row are
// swizzled as TMA's 128-byte mode does it, so that eight tokens' chunks fall in different banks.
template <int kTokens>
BWK_DEVICE uint32_t token_chunk_offset(int token, int chunk) {
  return (chunk / 8 * kTokens + token) * 128 + (chunk % 8 ^ token % 8) * 16;
}

// Word i is word t of chunk `first_chunk` + i, for token g of the octet.
template <int kTokens>
BWK_DEVICE void load_token_chunks(uint32_t (&words)[4], uint32_t tile, int octet, int first_chunk) {
  const int lane = lane_index();
  ptx::load_matrices(words,
                     tile + octet * 8 * 128 + token_chunk_offset<kTokens>(lane % 8, first_chunk + lane / 8));
}

// Copies problem.x, whose rows are whole chunks.
template <class Tile>
class TokenLoader {
  static constexpr int kValueBytes = Tile::Format::kActivationBytes;

 public:
  static constexpr int kBytes = Tile::kTokens * kStepK * kValueBytes;

  BWK_DEVICE TokenLoader(const Problem& problem, int token, int first_step)
      : x_(problem.x),
        token_(token + threadIdx.x / kChunks),
        k_(first_step * kStepK + threadIdx.x % kChunks * (16 / kValueBytes)) {}

  BWK_DEVICE void load_next(uint32_t tile) {
    tile += token_chunk_offset<Tile::kTokens>(threadIdx.x / kChunks, threadIdx.x % kChunks);
#pragma unroll
    for (int done = 0; done < Tile::kTokens; done += kPassTokens) {
      const bool in_bounds = token_ + done < x_.rows && k_ < x_.columns;
      const uint8_t* source = x_.data + (token_ + done) * x_.stride + kValueBytes * k_;
      ptx::copy_async(tile + done * 128, in_bounds ? source : x_.data, in_bounds);
    }
    k_ += kStepK;
  }

 private:
  static constexpr int kChunks = kStepK * kValueBytes / 16, kPassTokens = Tile::kThreads / kChunks;
  static_assert(kPassTokens % 8 == 0 && Tile::kTokens % kPassTokens == 0);

  const Matrix& x_;
  int token_, k_;
};

}  // namespace bwk
