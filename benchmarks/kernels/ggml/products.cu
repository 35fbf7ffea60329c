// MXFP4 and NVFP4 products on ggml's CUDA back end, one graph for each copy of the weights, for ctypes.
#include <vector>

#include "ggml-alloc.h"
#include "ggml-backend-impl.h"
#include "ggml-cuda.h"
#include "ggml-cuda/common.cuh"

struct Products {
  ggml_context* context;
  ggml_backend_buffer_t buffers[2];
  ggml_context* weight_context;
  ggml_tensor* x;
  std::vector<ggml_cgraph*> graphs;
};

namespace {

ggml_backend_t backend() {
  static const ggml_backend_t opened = ggml_backend_cuda_init(0);
  return opened;
}

ggml_context* make_context(int copies) {
  return ggml_init(
      {(copies + 1) * (ggml_tensor_overhead() + ggml_graph_overhead_custom(8, false)), nullptr, true});
}

}  // namespace

extern "C" {

void* peer_stream() { return static_cast<ggml_backend_cuda_context*>(backend()->context)->stream(); }

Products* peer_create(int type, int m, int n, int k, int copies) {
  auto* products = new Products{make_context(copies), {}, make_context(copies)};
  products->x = ggml_new_tensor_2d(products->context, GGML_TYPE_F32, k, m);
  for (int copy = 0; copy < copies; ++copy) {
    ggml_tensor* weights = ggml_new_tensor_2d(products->weight_context, ggml_type(type), k, n);
    ggml_tensor* y = ggml_mul_mat(products->context, weights, products->x);
    // Every copy writes the same Y, as the other contenders' do.
    if (copy) y->view_src = ggml_graph_node(products->graphs[0], -1);
    products->graphs.push_back(ggml_new_graph_custom(products->context, 8, false));
    ggml_build_forward_expand(products->graphs.back(), y);
  }
  products->buffers[0] = ggml_backend_alloc_ctx_tensors(products->weight_context, backend());
  ggml_backend_buffer_set_usage(products->buffers[0], GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
  products->buffers[1] = ggml_backend_alloc_ctx_tensors(products->context, backend());
  return products;
}

void* peer_x(Products* products) { return products->x->data; }

void* peer_y(Products* products) { return ggml_graph_node(products->graphs[0], -1)->data; }

void* peer_weights(Products* products, int copy) {
  return ggml_graph_node(products->graphs[copy], -1)->src[0]->data;
}

int peer_enqueue(Products* products, int copy) {
  return ggml_backend_graph_compute_async(backend(), products->graphs[copy]);
}

void peer_destroy(Products* products) {
  for (ggml_backend_buffer_t buffer : products->buffers) ggml_backend_buffer_free(buffer);
  ggml_free(products->context);
  ggml_free(products->weight_context);
  delete products;
}
}
