// An FP4 format as the shared host code sees it.
#pragma once

#include "common/add_partials.cuh"
#include "fp4/quantize.cuh"

namespace bwk::fp4 {

// Eight values a thread.
static __global__ void round_activations(Matrix x, Matrix rounded) {
  const int chunks = x.columns / 8;
  const int token = flat_index() / chunks, k = flat_index() % chunks * 8;
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  if (token >= x.rows) return;
  const float4* source = reinterpret_cast<const float4*>(x.at(token, k));
  const float4 low = source[0], high = source[1];
  *reinterpret_cast<uint4*>(rounded.at(token, k)) = {
      ptx::pack_bf16(low.x, low.y), ptx::pack_bf16(low.z, low.w), ptx::pack_bf16(high.x, high.y),
      ptx::pack_bf16(high.z, high.w)};
}

// `Host` supplies each path's instances, and launches the format's repacking and its quantiser.
template <class Format, class Host>
static Family family_of(bwk_layout layout) {
  constexpr TypeSet kTypes{1 << BWK_F32 | 1 << BWK_BF16, "F32 or bf16"};
  return {Format::kScaleK,
          layout,
          kTypes,
          kTypes,
          [](bwk_path path) {
            if (path == BWK_PATH_HOPPER) return Host::hopper_instances();
            return path == BWK_PATH_PORTABLE ? Host::portable_instances() : Host::fp4_instances(path);
          },
          fixed_panel_bytes<Format>,
          Host::repack,
          [](const Matrix& x, const Matrix& rounded, const Queue& queue) {
            return queue.launch(round_activations, flat_grid(int64_t(x.rows) * x.columns / 8), x, rounded);
          },
          add_partials<Format>,
          [](const Matrix& x, const Panels& panels, const Queue& queue) {
            return Host::quantize(x, PanelSink<Format>{panels}, queue);
          },
          [](const Matrix& x, const QuantizedRows& rows, const Queue& queue) {
            return Host::quantize(x, RowSink<Format>{rows, x.rows, x.columns}, queue);
          }};
}

}  // namespace bwk::fp4
