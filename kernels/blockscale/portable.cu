// The portable path of the block-scaled product: FP8 mma.sync from sm_89, and f16 before that.
#include "blockscale/operands.cuh"
#include "common/ptx/mma.cuh"
#include "common/tiled_gemm.cuh"

namespace bwk::blockscale {

// Without the FP8 instruction, the even and then the odd bytes of each word go through the f16 one.
template <class Types>
BWK_DEVICE void multiply_k32(float (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  if constexpr (kTargetHas<kFp8Mma>) {
    ptx::mma_fp8_k32<Types::kWeights, Types::kTokens>(sum, a, b0, b1);
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const auto widen = [i](uint32_t word, bwk_type type) {
        return fp8_to_f16(word << i % 2 * 8 & 0xFF00FF00, type);
      };
      ptx::mma_f16_k8(sum, widen(a[i / 2 * 2], Types::kWeights), widen(a[i / 2 * 2 + 1], Types::kWeights),
                      widen(i < 2 ? b0 : b1, Types::kTokens));
    }
  }
}

// Tokens, then their scales. Those are fetched a step early, since they pass through registers.
template <class Tile>
class ScaledTokenLoader {
 public:
  static constexpr int kBytes = TokenLoader<Tile>::kBytes + kTokenScaleBytes<Tile::kTokens>;

  BWK_DEVICE ScaledTokenLoader(const Problem& problem, int token, int first_step)
      : tokens_(problem, token, first_step), scales_(problem, token), step_(first_step) {
    scales_.fetch(step_);
  }

  BWK_DEVICE void load_next(uint32_t tile) {
    tokens_.load_next(tile);
    scales_.store(tile + TokenLoader<Tile>::kBytes);
    scales_.fetch(++step_);
  }

 private:
  TokenLoader<Tile> tokens_;
  TokenScaleLoader<Tile::kTokens, Tile::kThreads> scales_;
  int step_;
};

// Every half step is scaled apart, which serves groups of both sizes.
struct PortableMath : TiledMath {
  static constexpr bwk_precision kPrecision = BWK_PRECISION_GIVEN;

  template <class Tile>
  using Loader = ScaledTokenLoader<Tile>;

  template <class Tile>
  static BWK_DEVICE void multiply(typename Tile::Sums& sums, const Problem& problem, WarpOperands operands) {
    const bwk_type type = problem.scaling.weight_type;
#pragma unroll 1
    for (int half = 0; half < 2; ++half) {
      uint32_t a[Tile::kPanels][2][4];
      float2 rows[Tile::kPanels];
#pragma unroll
      for (int panel = 0; panel < Tile::kPanels; ++panel) {
        const uint32_t address = operands.panels + panel * problem.weights.panel_bytes;
        load_weights(a[panel], type, address, half);
        rows[panel] = load_row_scales(problem.scaling, type, address, half);
      }
      with_fp8_types(
          problem, [&](auto types) { multiply_half<decltype(types), Tile>(sums, a, rows, operands, half); });
    }
  }

  template <class Types, class Tile>
  static BWK_DEVICE void multiply_half(typename Tile::Sums& sums, const uint32_t (&a)[Tile::kPanels][2][4],
                                       const float2 (&rows)[Tile::kPanels], WarpOperands operands, int half) {
    float4 scales;
#pragma unroll
    for (int i = 0; i < Tile::kOctets; ++i) {
      const int octet = operands.first_octet + i;
      if (i % 2 == 0)
        scales = load_token_scales<Tile::kTokens>(operands.tokens + TokenLoader<Tile>::kBytes, half, octet);
      const float2 tokens = i % 2 ? float2{scales.z, scales.w} : float2{scales.x, scales.y};
      uint32_t b[4];
      load_token_chunks<Tile::kTokens>(b, operands.tokens, octet, 4 * half);
#pragma unroll
      for (int panel = 0; panel < Tile::kPanels; ++panel) {
        float product[4] = {};
        multiply_k32<Types>(product, a[panel][0], b[0], b[1]);
        multiply_k32<Types>(product, a[panel][1], b[2], b[3]);
        add_scaled(sums[panel][i], product, rows[panel], tokens);
      }
    }
  }
};

InstanceList portable_instances() {
  // TileShape<format, row warps, panels, token warps, octets, stages>
  static const Instance instances[] = {
      tiled_instance<PortableMath, TileShape<Format, 4, 1, 1, 2, 4>>("decode 16x64", BWK_PATH_PORTABLE, 2,
                                                                     450),
      tiled_instance<PortableMath, TileShape<Format, 4, 2, 2, 6, 2>>("prefill 96x128", BWK_PATH_PORTABLE, 1,
                                                                     1900),
  };
  return list_of(instances);
}

}  // namespace bwk::blockscale
