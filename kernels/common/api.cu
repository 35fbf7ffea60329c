// The functions of blackwell_kernels.h.
#include <string.h>

#include "common/loaded_code.cuh"
#include "common/product.cuh"

using namespace bwk;

const char* bwk_last_error(void) { return last_failure().message; }

const char* bwk_last_cuda_error(void) { return last_failure().cuda_error; }

bwk_status bwk_weights_init(bwk_weights* weights, bwk_family family, bwk_path path, int64_t n, int64_t k) {
  BWK_REQUIRE(weights, "weights is NULL");
  *weights = {};
  BWK_TRY(check_family(family));
  BWK_TRY(check_extent("N", n, 1));
  BWK_TRY(check_depth(k));
  bwk_weights made{nullptr, PackedWeights{Panels::of(nullptr, n, k)}.bytes(), n, k, family, path};
  BWK_TRY(read_code_features(made.code_features));
  if (path == BWK_PATH_BEST) made.path = best_path(made.code_features);
  if (!code_has_path(made.code_features, made.path)) {
    return fail(BWK_UNSUPPORTED, "the code that this GPU loaded was built for a target without path %d",
                path);
  }
  BWK_TRY(check(cudaGetDevice(&made.device), "finding the current device"));
  BWK_TRY(check(cudaDeviceGetAttribute(&made.multiprocessors, cudaDevAttrMultiProcessorCount, made.device),
                "counting multiprocessors"));
  const Menu menu(made);
  for (int number = 1; number <= menu.count(); ++number) {
    BWK_TRY(check(cudaFuncSetAttribute(menu[number].kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       most_shared_bytes(menu[number])),
                  "reserving shared memory"));
  }
  *weights = made;
  return BWK_OK;
}

bwk_status bwk_repack(const bwk_weights* weights, bwk_layout layout, const void* codes, const void* scales,
                      void* stream) {
  BWK_TRY(check_weights(weights));
  BWK_REQUIRE(layout == BWK_LAYOUT_GGML || layout == BWK_LAYOUT_GPT_OSS, "layout %d is unknown", layout);
  BWK_TRY(check_pointer("codes", codes, 1));
  BWK_REQUIRE((layout == BWK_LAYOUT_GGML) == !scales,
              "gpt-oss weights need scales, and ggml weights take none");
  BWK_TRY(check_resident(*weights));
  return find_family(weights->family)->repack(*weights, layout, codes, scales, {cudaStream_t(stream), 0});
}

bwk_status bwk_plan_product(const bwk_weights* weights, const bwk_product* product, bwk_plan* plan) {
  BWK_REQUIRE(plan, "plan is NULL");
  Product planned;
  BWK_TRY(planned.prepare(weights, product));
  *plan = planned.plan();
  return BWK_OK;
}

bwk_status bwk_matmul(const bwk_weights* weights, const bwk_product* product, void* workspace,
                      size_t workspace_bytes, void* stream) {
  Product planned;
  BWK_TRY(planned.prepare(weights, product));
  return planned.run(static_cast<uint8_t*>(workspace), workspace_bytes, cudaStream_t(stream));
}

bwk_status bwk_quantize(bwk_family family, const bwk_matrix* x, int64_t m, int64_t k, void* codes,
                        void* scales, void* stream) {
  BWK_TRY(check_family(family));
  BWK_REQUIRE(x, "x is NULL");
  BWK_TRY(check_depth(k));
  Matrix values;
  BWK_TRY(read_activations(*x, m, k, values));
  if (m == 0) return BWK_OK;
  BWK_TRY(check_pointer("x", values.data, 16));
  BWK_TRY(check_pointer("codes", codes, 16));
  BWK_TRY(check_pointer("scales", scales, 1));
  return find_family(family)->quantize_to_checkpoint(values, codes, scales, {cudaStream_t(stream), 0});
}

int32_t bwk_instance_count(const bwk_weights* weights) {
  return check_weights(weights) == BWK_OK ? Menu(*weights).count() : 0;
}

bwk_status bwk_describe_instance(const bwk_weights* weights, int32_t number, bwk_instance* instance) {
  BWK_TRY(check_weights(weights));
  BWK_REQUIRE(instance, "instance is NULL");
  const Menu menu(*weights);
  BWK_TRY(menu.check_number(number));
  *instance = menu[number].description;
  return BWK_OK;
}

bwk_status bwk_describe_device(int32_t ordinal, bwk_device* device) {
  BWK_REQUIRE(device, "device is NULL");
  cudaDeviceProp properties;
  BWK_TRY(check(cudaGetDeviceProperties(&properties, ordinal), "finding the device"));
  memcpy(device->name, properties.name, sizeof(device->name));
  device->major = properties.major;
  device->minor = properties.minor;
  return BWK_OK;
}

bwk_status bwk_set_device(int32_t ordinal) { return check(cudaSetDevice(ordinal), "opening the device"); }

bwk_status bwk_allocate(void** pointer, size_t bytes) {
  return check(cudaMalloc(pointer, bytes), "allocating device memory");
}

bwk_status bwk_free(void* pointer) { return check(cudaFree(pointer), "freeing device memory"); }

bwk_status bwk_copy(void* destination, const void* source, size_t bytes) {
  return check(cudaMemcpy(destination, source, bytes, cudaMemcpyDefault), "copying a buffer");
}
