// The kernel after a product whose thread blocks each summed a part of K.
#pragma once

#include "common/epilogue.cuh"
#include "common/launch.cuh"
#include "common/ptx/dependent_launch.cuh"

namespace bwk {

// Two values a thread, added in a fixed order: atomics would make the result vary from run to run.
template <class Format>
__global__ void add_partials(Matrix partial, int splits, Matrix y) {
  using Sums = Pair<typename Format::Sum>;
  const int pairs = partial.columns / 2;
  const int token = flat_index() / pairs, row = flat_index() % pairs * 2;
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  if (token >= y.rows) return;
  Sums sum = {};
#pragma unroll
  for (int split = 0; split < kMaxSplits; ++split) {
    if (split >= splits) continue;
    const Sums part = *reinterpret_cast<const Sums*>(partial.at(token, row) + split * partial.bytes());
    sum = {sum.first + part.first, sum.second + part.second};
  }
  store_pairs<Format, 1>(y, token, row, [&](int) { return sum; });
}

}  // namespace bwk
