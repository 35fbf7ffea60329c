// MXFP4's own kernels around a product: repacking the weights, and quantising the activations.
#include "fp4/family.cuh"
#include "mxfp4/instances.cuh"

namespace bwk::mxfp4 {
namespace {

using Block = fp4::Block<Format>;

BWK_DEVICE float scale_to_float(int scale) {
  return __uint_as_float(scale == 0 ? 0x00400000 : scale == kNanScale ? 0x7FC00000 : scale << 23);
}

// One warp a row.
template <class Codes>
__global__ void repack_rows(Checkpoint checkpoint, int n, int k, Panels weights) {
  const int row = flat_index() / 32, blocks = weights.steps * fp4::kStepBlocks;
  int largest = 0;
#pragma unroll 1
  for (int index = lane_index(); index < blocks; index += 32) {
    // Checkpoints give all-zero blocks any scale, which must not push the others out of range.
    const Block block = Block::read(checkpoint, n, k, row, index);
    if (!block.is_zero() || block.scales[0] == kNanScale) largest = max(largest, block.scales[0]);
  }
  largest = fp4::warp_max(largest);
  if (lane_index() == 0) weights.row_factors()[row] = scale_to_float(largest);

#pragma unroll 1
  for (int index = lane_index(); index < blocks; index += 32) {
    Block block = Block::read(checkpoint, n, k, row, index);
    block.scales[0] += kUnitScale - largest;
    if (block.scales[0] < 0 || block.is_zero()) block = {{}, {kUnitScale}};
    block.write<Codes>(weights, row, weight_slot(row), index);
  }
}

// The scale puts the largest magnitude in [3.5, 7), where 6 is still the nearest step. A block with an
// infinity or a NaN gets the NaN scale.
BWK_DEVICE Block quantize_block(const float (&values)[fp4::kBlockK]) {
  const uint32_t largest = fp4::largest_magnitude<fp4::kBlockK>(values);
  const int scale = max(int((largest + 0x00200000) >> 23) - 2, 0);
  const float inverse = __uint_as_float((2 * kUnitScale - scale) << 23);
  Block block;
  block.scales[0] = largest >= fp4::kInfinityBits ? kNanScale : scale;
#pragma unroll
  for (int k = 0; k < fp4::kBlockK; ++k) block.codes[k] = fp4::round_to_e2m1(values[k] * inverse);
  return block;
}

// One block a thread.
template <class Sink>
__global__ void quantize_blocks(Matrix x, Sink sink) {
  const int token = flat_index() / sink.blocks, index = flat_index() % sink.blocks;
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  if (token >= sink.tokens) return;
  float values[fp4::kBlockK] = {};
  fp4::load_values(values, x, token, index);
  sink.store(token, index, quantize_block(values));
}

struct Host : Instances {
  static bwk_status repack(const bwk_weights& weights, const Checkpoint& checkpoint, const Queue& queue) {
    const Panels panels = mxfp4_family().panels_of(weights);
    const auto kernel =
        weights.path == BWK_PATH_HOPPER ? repack_rows<HopperFormat::Codes> : repack_rows<Format::Codes>;
    return queue.launch(kernel, flat_grid(int64_t(panels.rows()) * 32), checkpoint, int(weights.n),
                        int(weights.k), panels);
  }

  template <class Sink>
  static bwk_status quantize(const Matrix& x, Sink sink, const Queue& queue) {
    return queue.launch(quantize_blocks<Sink>, flat_grid(int64_t(sink.tokens) * sink.blocks), x, sink);
  }
};

}  // namespace
}  // namespace bwk::mxfp4

const bwk::Family& bwk::mxfp4_family() {
  static const Family family = fp4::family_of<mxfp4::Format, mxfp4::Host>(BWK_LAYOUT_GPT_OSS);
  return family;
}
