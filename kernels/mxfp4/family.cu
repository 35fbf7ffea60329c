// MXFP4 as the shared host code sees it.
#include "mxfp4/instances.cuh"
#include "mxfp4/quantize.cuh"
#include "mxfp4/repack.cuh"

namespace bwk::mxfp4 {
namespace {

InstanceList instances(bwk_path path) {
  if (path == BWK_PATH_HOPPER) return hopper_instances();
  if (path == BWK_PATH_NATIVE) return native_instances();
  return path == BWK_PATH_TWIN ? twin_instances() : portable_instances();
}

bwk_status launch_repack(const bwk_weights& weights, bwk_layout layout, const void* codes, const void* scales,
                         const Queue& queue) {
  const Checkpoint checkpoint{layout, static_cast<const uint8_t*>(codes), static_cast<const uint8_t*>(scales),
                              int(weights.n), int(weights.k / kBlockK)};
  const PackedWeights packed{Panels::of(weights.data, weights.n, weights.k)};
  const auto kernel = weights.path == BWK_PATH_HOPPER ? repack<SpreadCodes> : repack<NibbleCodes>;
  return queue.launch(kernel, flat_grid(int64_t(packed.panels.strips) * kStripRows * 32), checkpoint, packed);
}

template <class Sink>
bwk_status launch_quantize(const Matrix& x, int tokens, int blocks, Sink sink, const Queue& queue) {
  return queue.launch(quantize<Sink>, flat_grid(int64_t(tokens) * blocks), x, tokens, blocks, sink);
}

bwk_status quantize_to_panels(const Matrix& x, const Panels& panels, const Queue& queue) {
  return launch_quantize(x, panels.strips * kStripRows, panels.steps * kStepBlocks, PanelSink{panels}, queue);
}

bwk_status quantize_to_checkpoint(const Matrix& x, void* codes, void* scales, const Queue& queue) {
  const GptOssSink sink{static_cast<uint4*>(codes), static_cast<uint8_t*>(scales), x.columns / kBlockK};
  return launch_quantize(x, x.rows, sink.blocks, sink, queue);
}

}  // namespace
}  // namespace bwk::mxfp4

const bwk::Family& bwk::mxfp4_family() {
  static const Family family{mxfp4::instances, mxfp4::launch_repack, mxfp4::quantize_to_panels,
                             mxfp4::quantize_to_checkpoint};
  return family;
}
