// INT8's portable path and repacking, and the family as the shared host code sees it.
#include "common/add_partials.cuh"
#include "common/ptx/mma.cuh"
#include "common/tiled_gemm.cuh"
#include "eight_bit/padding.cuh"
#include "int8/format.cuh"

namespace bwk::int8 {
namespace {

using eight_bit::ChunkPlace;
constexpr int kStepChunks = kStepK / 16;

struct PortableMath : TiledMath {
  static constexpr bwk_precision kPrecision = BWK_PRECISION_GIVEN;

  template <class Tile>
  static BWK_DEVICE void multiply(typename Tile::Sums& sums, const Problem&, WarpOperands operands) {
#pragma unroll
    for (int chunk = 0; chunk < kStepChunks; chunk += 4) {
      uint32_t a[Tile::kPanels][2][4];
#pragma unroll
      for (int i = 0; i < 2 * Tile::kPanels; ++i) {
        load_row_codes(a[i / 2][i % 2], operands.panels + i / 2 * Format::kPanelBytes, chunk + i % 2 * 2);
      }
#pragma unroll
      for (int octet = 0; octet < Tile::kOctets; ++octet) {
        uint32_t b[4];
        load_token_chunks<Tile::kTokens>(b, operands.tokens, operands.first_octet + octet, chunk);
#pragma unroll
        for (int i = 0; i < 2 * Tile::kPanels; ++i) {
          ptx::mma_i8_k32(sums[i / 2][octet], a[i / 2][i % 2], b[i % 2 * 2], b[i % 2 * 2 + 1]);
        }
      }
    }
  }
};

InstanceList instances(bwk_path path) {
  if (path == BWK_PATH_HOPPER) return hopper_instances();
  // TileShape<format, row warps, panels, token warps, octets, stages>
  static const Instance portable[] = {
      tiled_instance<PortableMath, TileShape<Format, 4, 1, 1, 2, 4>>("decode 16x64", BWK_PATH_PORTABLE, 2,
                                                                     330),
      tiled_instance<PortableMath, TileShape<Format, 4, 2, 1, 8, 2>>("small batch 64x128", BWK_PATH_PORTABLE,
                                                                     2, 750),
      tiled_instance<PortableMath, TileShape<Format, 2, 4, 2, 8, 2>>("prefill 128x128", BWK_PATH_PORTABLE, 1,
                                                                     1200),
  };
  return list_of(portable);
}

__global__ void repack_chunks(Matrix codes, Panels weights) {
  const ChunkPlace place = ChunkPlace::of_thread(weights, kStepChunks);
  place.store(weights, eight_bit::read_chunk(codes, place.row, place.step * kStepChunks + place.chunk));
}

bwk_status repack(const bwk_weights& weights, const Checkpoint& checkpoint, const Queue& queue) {
  const Panels panels = int8_family().panels_of(weights);
  return queue.launch(repack_chunks, ChunkPlace::grid(panels, kStepChunks),
                      eight_bit::code_bytes(checkpoint.codes, weights.n, weights.k), panels);
}

}  // namespace
}  // namespace bwk::int8

const bwk::Family& bwk::int8_family() {
  static const Family family{/*k_multiple=*/1,
                             BWK_LAYOUT_ROWS,
                             {1 << BWK_I8, "I8"},
                             {1 << BWK_I32, "I32"},
                             int8::instances,
                             fixed_panel_bytes<int8::Format>,
                             int8::repack,
                             eight_bit::pad_activations,
                             add_partials<int8::Format>};
  return family;
}
