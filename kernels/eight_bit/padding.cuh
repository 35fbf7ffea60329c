// Rows of bytes with any length and alignment, as the whole, aligned chunks that the kernels load.
#pragma once

#include "common/launch.cuh"
#include "common/problem.cuh"
#include "common/ptx/dependent_launch.cuh"

namespace bwk::eight_bit {

// Through the five aligned words around the chunk, which must all lie within the matrix.
BWK_DEVICE uint4 read_unaligned(const uint8_t* start) {
  const int offset = reinterpret_cast<uintptr_t>(start) % 4;
  const uint32_t* words = reinterpret_cast<const uint32_t*>(start - offset);
  const auto word = [&](int i) { return __funnelshift_r(words[i], words[i + 1], 8 * offset); };
  return {word(0), word(1), word(2), word(3)};
}

// Zeros stand for what lies beyond the matrix, which is never read.
BWK_DEVICE uint4 read_chunk(const Matrix& bytes, int row, int chunk) {
  if (row < bytes.rows && chunk > 0 && chunk * 16 + 20 <= bytes.columns) {
    return read_unaligned(bytes.data + row * bytes.stride + chunk * 16);
  }
  uint32_t words[4] = {};
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    if (row < bytes.rows && chunk * 16 + i < bytes.columns) {
      words[i / 4] |= uint32_t(bytes.data[row * bytes.stride + chunk * 16 + i]) << i % 4 * 8;
    }
  }
  return {words[0], words[1], words[2], words[3]};
}

// One chunk a thread.
static __global__ void pad_rows(Matrix x, Matrix padded) {
  const int chunks = padded.columns / 16;
  const int token = flat_index() / chunks, chunk = flat_index() % chunks;
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  if (token < x.rows) *reinterpret_cast<uint4*>(padded.at(token, chunk * 16)) = read_chunk(x, token, chunk);
}

static bwk_status pad_activations(const Matrix& x, const Matrix& padded, const Queue& queue) {
  return queue.launch(pad_rows, flat_grid(padded.bytes() / 16), x, padded);
}

// A checkpoint's codes, whatever their width.
inline Matrix code_bytes(const uint8_t* codes, int64_t rows, int64_t row_bytes) {
  return {const_cast<uint8_t*>(codes), row_bytes, int(rows), int(row_bytes), BWK_I8};
}

// Where one thread of a repacking kernel works. A step of a row has `chunks` chunks.
struct ChunkPlace {
  int row, step, chunk;

  static BWK_DEVICE ChunkPlace of_thread(const Panels& weights, int chunks) {
    const int64_t row_step = flat_index() / chunks;
    return {int(row_step / weights.steps), int(row_step % weights.steps), int(flat_index() % chunks)};
  }

  static Grid grid(const Panels& weights, int chunks) {
    return flat_grid(int64_t(weights.rows()) * weights.steps * chunks);
  }

  BWK_DEVICE void store(const Panels& weights, uint4 codes) const {
    *reinterpret_cast<uint4*>(weights.panel_at(row, step) + code_offset(weight_slot(row), chunk)) = codes;
  }
};

}  // namespace bwk::eight_bit
