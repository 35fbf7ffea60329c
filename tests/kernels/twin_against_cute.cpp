// Holds the twin against CuTe's description of the instruction, on the host. Prints what disagrees.
#include <cmath>
#include <cstdio>
#include <cute/tensor.hpp>
#include <random>

// This one does not compile unless tensor.hpp comes first.
#include <cute/atom/mma_traits_sm120.hpp>

#include "fp4/twin.cuh"

namespace twin = bwk::fp4::twin;
using cutlass::float_e2m1_t;

// The instruction with a scale for each kScaleK values.
template <int kScaleK>
using Scale = std::conditional_t<kScaleK == 32, cutlass::float_ue8m0_t, cutlass::float_ue4m3_t>;
template <int kScaleK>
using TraitsFor =
    cute::MMA_Traits<cute::SM120::BLOCKSCALED::SM120_16x8x64_TN_VS<float_e2m1_t, float_e2m1_t, float,
                                                                   Scale<kScaleK>, kScaleK>>;

// One side of the product, column-major as CuTe's layouts index it.
template <int kScaleK>
struct Operand {
  int rows;
  uint32_t codes[16 * 64], scales[16][64 / kScaleK];

  Operand(int rows, int least_scale, std::mt19937& random) : rows(rows) {
    for (uint32_t& code : codes) code = random() % 16;
    // Few enough scales that every sum is exact in a float.
    for (auto& row : scales) {
      for (uint32_t& scale : row) scale = least_scale + random() % 7;
    }
  }

  double value(int row, int k) const {
    return double(float(float_e2m1_t::bitcast(codes[row + rows * k]))) *
           double(float(Scale<kScaleK>::bitcast(scales[row][k / kScaleK])));
  }

  // Fills a lane's registers: value v is nibble v, and the scale of values kScaleK x b onwards is byte b.
  template <class Layout, class ScaleLayout>
  void deal(int lane, uint32_t* words, uint32_t& scale_word) const {
    for (int v = 0; v < 2 * rows; ++v) words[v / 8] |= codes[Layout{}(lane, v)] << v % 8 * 4;
    for (int b = 0; b < 64 / kScaleK; ++b) {
      const int index = ScaleLayout{}(lane, kScaleK * b);
      scale_word |= scales[index % rows][index / rows / kScaleK] << 8 * b;
    }
  }
};

template <int kScaleK>
int wrong_places() {
  using Traits = TraitsFor<kScaleK>;
  int wrong = 0;
  const auto is = [](twin::Place place, int lane, int index, int shift) {
    return place.lane == lane && place.index == index && place.shift == shift;
  };
  for (int lane = 0; lane < 32; ++lane) {
    for (int v = 0; v < 32; ++v) {
      const int a = typename Traits::ALayout{}(lane, v), b = typename Traits::BLayout{}(lane, v % 16);
      wrong += !is(twin::place_of_a(a % 16, a / 16), lane, twin::kA0 + v / 8, v % 8 * 4);
      wrong += !is(twin::place_of_b(b % 8, b / 8), lane, twin::kB0 + v % 16 / 8, v % 8 * 4);
    }
    for (int v = 0; v < 4; ++v) {
      wrong += typename Traits::CLayout{}(lane, v) !=
               twin::row_of_sum(lane, v) + 16 * twin::column_of_sum(lane, v);
    }
  }
  // Several lanes hold each scale; the twin must read one of them.
  for (int k = 0; k < 64; ++k) {
    for (int row = 0; row < 16; ++row) {
      wrong += typename Traits::SFALayout{}(twin::place_of_a_scale<kScaleK>(row, k).lane, k) != row + 16 * k;
      wrong += typename Traits::SFBLayout{}(twin::place_of_b_scale<kScaleK>(row % 8, k).lane, k) !=
               row % 8 + 8 * k;
    }
  }
  return wrong;
}

template <int kScaleK>
int wrong_sums(unsigned seed) {
  using Traits = TraitsFor<kScaleK>;
  std::mt19937 random(seed);
  // Those of NVFP4 go from the subnormals to the largest.
  const int least_scale = kScaleK == 32 ? 124 : 6 * seed;
  const Operand<kScaleK> a(16, least_scale, random), b(8, least_scale, random);
  uint32_t registers[32][8] = {};
  for (int lane = 0; lane < 32; ++lane) {
    a.template deal<typename Traits::ALayout, typename Traits::SFALayout>(lane, registers[lane] + twin::kA0,
                                                                          registers[lane][twin::kScalesA]);
    b.template deal<typename Traits::BLayout, typename Traits::SFBLayout>(lane, registers[lane] + twin::kB0,
                                                                          registers[lane][twin::kScalesB]);
  }
  int wrong = 0;
  for (int lane = 0; lane < 32; ++lane) {
    for (int v = 0; v < 4; ++v) {
      const int index = typename Traits::CLayout{}(lane, v);
      double sum = 0;
      for (int k = 0; k < 64; ++k) sum += a.value(index % 16, k) * b.value(index / 16, k);
      wrong += twin::product<kScaleK>([&](int from, int name) { return registers[from][name]; }, lane, v) !=
               float(sum);
    }
  }
  return wrong;
}

template <int kScaleK>
void report() {
  int sums = 0;
  for (unsigned seed = 0; seed <= 20; ++seed) sums += wrong_sums<kScaleK>(seed);
  std::printf("%d %d\n", wrong_places<kScaleK>(), sums);
}

int main() {
  report<32>();
  report<16>();
}
