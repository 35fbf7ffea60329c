// The portable path: bf16 activations on ordinary tensor cores.
#pragma once

#include "common/tiled_gemm.cuh"
#include "fp4/bf16_math.cuh"
#include "fp4/f16_math_sm75.cuh"

namespace bwk::fp4 {

struct PortableMath : TiledMath {
  static constexpr bwk_precision kPrecision = BWK_PRECISION_BF16;

  template <class Tile>
  static BWK_DEVICE void multiply(typename Tile::Sums& sums, const Problem&, WarpOperands operands) {
    if constexpr (kTargetHas<kAmpere>) {
      multiply_bf16<Tile>(sums, operands.panels, operands.tokens, operands.first_octet);
    } else {
      multiply_f16<Tile>(sums, operands.panels, operands.tokens, operands.first_octet);
    }
  }
};

}  // namespace bwk::fp4
