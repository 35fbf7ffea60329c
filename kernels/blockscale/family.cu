// Repacking block-scaled weights, and the family as the shared host code sees it.
#include "blockscale/format.cuh"
#include "blockscale/int4.cuh"
#include "common/add_partials.cuh"
#include "eight_bit/padding.cuh"

namespace bwk::blockscale {
namespace {

using eight_bit::ChunkPlace;

BWK_HOST_DEVICE int step_chunks(bwk_type type) { return kStepK * code_bits(type) / 8 / 16; }

int weight_panel_bytes(const bwk_weights& weights) {
  return panel_code_bytes(code_bits(weights.type)) + (weights.groups.k < kStepK ? 2 : 1) * kGroupScaleBytes;
}

// The threads of a step's first chunks also copy its scales.
__global__ void repack_chunks(Matrix codes, bwk_type type, ScaleGrid scales, Panels weights) {
  const ChunkPlace place = ChunkPlace::of_thread(weights, step_chunks(type));
  const uint4 chunk = eight_bit::read_chunk(codes, place.row, place.step * step_chunks(type) + place.chunk);
  place.store(weights, type == BWK_I4 ? arrange_int4(chunk) : chunk);

  const int half = place.chunk;
  if (half > scales.halves_steps()) return;
  const uint32_t index = scales.row_start(min(place.row, codes.rows - 1)) + scales.column(place.step, half);
  uint8_t* group =
      weights.panel_at(place.row, place.step) + panel_code_bytes(code_bits(type)) + half * kGroupScaleBytes;
  const float gain = type == BWK_I4 ? kInt4Gain : 1;
  reinterpret_cast<float*>(group)[place.row % kPanelRows] = scales.value_of(scales.bits_at(index)) * gain;
}

bwk_status repack(const bwk_weights& weights, const Checkpoint& checkpoint, const Queue& queue) {
  const Panels panels = blockscale_family().panels_of(weights);
  const Matrix codes =
      eight_bit::code_bytes(checkpoint.codes, weights.n, weights.k * code_bits(weights.type) / 8);
  return queue.launch(repack_chunks, ChunkPlace::grid(panels, step_chunks(weights.type)), codes, weights.type,
                      ScaleGrid::of(checkpoint.scales, weights.groups, weights.k), panels);
}

InstanceList instances(bwk_path path) {
  return path == BWK_PATH_HOPPER ? hopper_instances() : portable_instances();
}

}  // namespace
}  // namespace bwk::blockscale

const bwk::Family& bwk::blockscale_family() {
  static const Family family{/*k_multiple=*/1,
                             BWK_LAYOUT_ROWS,
                             {1 << BWK_E4M3 | 1 << BWK_E5M2, "E4M3 or E5M2"},
                             {1 << BWK_F32 | 1 << BWK_BF16 | 1 << BWK_F16, "F32, bf16 or F16"},
                             blockscale::instances,
                             blockscale::weight_panel_bytes,
                             blockscale::repack,
                             eight_bit::pad_activations,
                             add_partials<blockscale::Format>};
  return family;
}
