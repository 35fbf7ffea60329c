// The Hopper path of INT8.
#include "common/hopper/gemm.cuh"
#include "common/hopper/overlap.cuh"
#include "int8/format.cuh"

namespace bwk::int8 {

// A group of instructions is half a step.
struct WgmmaMath : hopper::OverlappingMath {
  using OverlappingMath::OverlappingMath;

  template <class Tile>
  BWK_DEVICE void multiply(typename Tile::Sums& sums, const Problem&, uint32_t panels,
                           hopper::Ring<Tile> stage) {
    const uint64_t b = ptx::swizzled_operand(stage.tokens());
#pragma unroll
    for (int first = 0; first < 8; first += 4) {
      uint32_t a[2 * Tile::kPanels][4];
#pragma unroll
      for (int i = 0; i < 2 * Tile::kPanels; ++i) {
        load_row_codes(a[i], panels + i % Tile::kPanels * Format::kPanelBytes, first + i / Tile::kPanels * 2);
      }
      ptx::pin(a);
      ptx::wgmma_begin();
#pragma unroll
      for (int i = 0; i < 2 * Tile::kPanels; ++i) {
        ptx::wgmma_i8_k32(sums[i % Tile::kPanels], a[i], b + first + i / Tile::kPanels * 2);
      }
      end_group(first == 0, stage.emptied());
    }
  }
};

InstanceList hopper_instances() {
  using hopper::instance;
  using hopper::Tile;
  // Tile<format, row warps, panels, octets, stages, teams, resident blocks>
  static const Instance instances[] = {
      instance<WgmmaMath, Tile<Format, 4, 1, 2, 10, 1, 2>>("decode 16x64", 300),
      instance<WgmmaMath, Tile<Format, 8, 1, 2, 6, 1, 2>>("decode 16x128", 400),
      instance<WgmmaMath, Tile<Format, 4, 1, 8, 6, 1, 2>>("small batch 64x64", 350),
      instance<WgmmaMath, Tile<Format, 8, 1, 8, 4, 1, 2>>("small batch 64x128", 470),
      instance<WgmmaMath, Tile<Format, 8, 1, 16, 6, 1, 1>>("prefill 128x128", 770),
      instance<WgmmaMath, Tile<Format, 12, 1, 16, 5, 1, 1>>("prefill 128x192", 910),
      instance<WgmmaMath, Tile<Format, 8, 2, 16, 4, 1, 1>>("prefill 128x256", 1220),
  };
  return list_of(instances);
}

}  // namespace bwk::int8
