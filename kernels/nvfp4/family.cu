// NVFP4's own kernels around a product: repacking the weights, and quantising the activations.
#include "fp4/family.cuh"
#include "nvfp4/instances.cuh"
#include "nvfp4/quantize.cuh"

namespace bwk::nvfp4 {
namespace {

// One warp a row. Values under a scale of zero become zeros under a scale of 1, and a NaN scale moves into
// the row's factor, so that the kernels meet neither.
template <class Encoding>
__global__ void repack_rows(Checkpoint checkpoint, int n, int k, float factor, Panels weights) {
  constexpr int kUnitScale = 7 * 8;
  const int row = flat_index() / 32;
  bool has_nan = false;
#pragma unroll 1
  for (int index = lane_index(); index < weights.steps * fp4::kStepBlocks; index += 32) {
    Block block = Block::read(checkpoint, n, k, row, index);
#pragma unroll
    for (int part = 0; part < Format::kBlockScales; ++part) {
      const int scale = block.scales[part] & 127;
      const bool vanishes = scale == 0 || scale == kNanScale;
      has_nan |= scale == kNanScale;
      block.scales[part] = Encoding::stored_scale(vanishes ? kUnitScale : scale);
#pragma unroll
      for (int i = 0; i < Format::kScaleK; ++i) block.codes[part * Format::kScaleK + i] *= !vanishes;
    }
    block.write<typename Encoding::Codes>(weights, row, weight_slot(row), index);
  }
  has_nan = __any_sync(~0u, has_nan);
  if (lane_index() == 0)
    weights.row_factors()[row] = has_nan ? __uint_as_float(0x7FC00000) : factor * kRowGain;
}

struct Host : Instances {
  static bwk_status repack(const bwk_weights& weights, const Checkpoint& checkpoint, const Queue& queue) {
    const Panels panels = nvfp4_family().panels_of(weights);
    const auto kernel = weights.path == BWK_PATH_HOPPER ? repack_rows<HopperFormat> : repack_rows<Format>;
    return queue.launch(kernel, flat_grid(int64_t(panels.rows()) * 32), checkpoint, int(weights.n),
                        int(weights.k), weights.factor, panels);
  }

  template <class Sink>
  static bwk_status quantize(const Matrix& x, Sink sink, const Queue& queue) {
    return queue.launch(quantize_tokens<Sink>, {dim3(sink.tokens), kFlatThreads}, x, sink);
  }
};

}  // namespace
}  // namespace bwk::nvfp4

const bwk::Family& bwk::nvfp4_family() {
  static const Family family = fp4::family_of<nvfp4::Format, nvfp4::Host>(BWK_LAYOUT_MODELOPT);
  return family;
}
