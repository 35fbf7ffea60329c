// Holds the twin against CuTe's description of the instruction, on the host. Prints what disagrees.
#include <cmath>
#include <cstdio>
#include <cute/tensor.hpp>
#include <random>

// This one does not compile unless tensor.hpp comes first.
#include <cute/atom/mma_traits_sm120.hpp>

#include "mxfp4/twin.cuh"

namespace twin = bwk::mxfp4::twin;
using cutlass::float_e2m1_t;
using cutlass::float_ue8m0_t;
using Traits = cute::MMA_Traits<
    cute::SM120::BLOCKSCALED::SM120_16x8x64_TN_VS<float_e2m1_t, float_e2m1_t, float, float_ue8m0_t, 32>>;

// One side of the product, column-major as CuTe's layouts index it.
struct Operand {
  int rows;
  uint32_t codes[16 * 64], scales[16][2];

  Operand(int rows, std::mt19937& random) : rows(rows) {
    for (uint32_t& code : codes) code = random() % 16;
    for (auto& row : scales) row[0] = 124 + random() % 7, row[1] = 124 + random() % 7;
  }

  double value(int row, int k) const {
    return double(float(float_e2m1_t::bitcast(codes[row + rows * k]))) *
           std::exp2(int(scales[row][k / 32]) - 127);
  }

  // Fills a lane's registers: value v is nibble v, and the scale of values 32b onwards is byte b.
  template <class Layout, class ScaleLayout>
  void deal(int lane, uint32_t* words, uint32_t& scale_word) const {
    for (int v = 0; v < 2 * rows; ++v) words[v / 8] |= codes[Layout{}(lane, v)] << v % 8 * 4;
    for (int b = 0; b < 2; ++b) {
      const int index = ScaleLayout{}(lane, 32 * b);
      scale_word |= scales[index % rows][index / rows / 32] << 8 * b;
    }
  }
};

int wrong_places() {
  int wrong = 0;
  const auto is = [](twin::Place place, int lane, int index, int shift) {
    return place.lane == lane && place.index == index && place.shift == shift;
  };
  for (int lane = 0; lane < 32; ++lane) {
    for (int v = 0; v < 32; ++v) {
      const int a = Traits::ALayout{}(lane, v), b = Traits::BLayout{}(lane, v % 16);
      wrong += !is(twin::place_of_a(a % 16, a / 16), lane, twin::kA0 + v / 8, v % 8 * 4);
      wrong += !is(twin::place_of_b(b % 8, b / 8), lane, twin::kB0 + v % 16 / 8, v % 8 * 4);
    }
    for (int v = 0; v < 4; ++v) {
      wrong += Traits::CLayout{}(lane, v) != twin::row_of_sum(lane, v) + 16 * twin::column_of_sum(lane, v);
    }
  }
  // Several lanes hold each scale; the twin must read one of them.
  for (int k = 0; k < 64; ++k) {
    for (int row = 0; row < 16; ++row) {
      wrong += Traits::SFALayout{}(twin::place_of_a_scale(row, k).lane, k) != row + 16 * k;
      wrong += Traits::SFBLayout{}(twin::place_of_b_scale(row % 8, k).lane, k) != row % 8 + 8 * k;
    }
  }
  return wrong;
}

int wrong_sums(unsigned seed) {
  std::mt19937 random(seed);
  const Operand a(16, random), b(8, random);
  uint32_t registers[32][8] = {};
  for (int lane = 0; lane < 32; ++lane) {
    a.deal<Traits::ALayout, Traits::SFALayout>(lane, registers[lane] + twin::kA0,
                                               registers[lane][twin::kScalesA]);
    b.deal<Traits::BLayout, Traits::SFBLayout>(lane, registers[lane] + twin::kB0,
                                               registers[lane][twin::kScalesB]);
  }
  int wrong = 0;
  for (int lane = 0; lane < 32; ++lane) {
    for (int v = 0; v < 4; ++v) {
      const int index = Traits::CLayout{}(lane, v);
      double sum = 0;
      for (int k = 0; k < 64; ++k) sum += a.value(index % 16, k) * b.value(index / 16, k);
      wrong +=
          twin::product([&](int from, int name) { return registers[from][name]; }, lane, v) != float(sum);
    }
  }
  return wrong;
}

int main() {
  int sums = 0;
  for (unsigned seed = 0; seed < 20; ++seed) sums += wrong_sums(seed);
  std::printf("%d %d\n", wrong_places(), sums);
}
