// The functions of blackwell_kernels.h.
#include <string.h>

#include "common/loaded_code.cuh"
#include "common/product.cuh"

using namespace bwk;

const char* bwk_last_error(void) { return last_failure().message; }

const char* bwk_last_cuda_error(void) { return last_failure().cuda_error; }

// Completes `made`, which says what the caller asked for.
static bwk_status describe_weights(bwk_weights* weights, bwk_weights made) {
  BWK_TRY(check_family(made.family));
  const Family& family = *find_family(made.family);
  BWK_TRY(check_extent("N", made.n, 1));
  BWK_TRY(check_depth(made.k, made.type == BWK_I4 ? 2 : family.k_multiple));
  if (multiplies_fp4(made.path) && !family.is_fp4()) {
    return fail(BWK_UNSUPPORTED, "only the FP4 families have path %d", made.path);
  }
  made.bytes = family.panels_of(made).bytes();
  made.factor = 1;
  BWK_TRY(read_code_features(made.code_features));
  if (made.path == BWK_PATH_BEST) made.path = best_path(family, made.code_features);
  if (!code_has_path(made.code_features, made.path)) {
    return fail(BWK_UNSUPPORTED, "the code that this GPU loaded was built for a target without path %d",
                made.path);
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

bwk_status bwk_weights_init(bwk_weights* weights, bwk_family family, bwk_path path, int64_t n, int64_t k) {
  const bwk_groups square{128, 128, BWK_F32};
  if (family == BWK_BLOCKSCALE) return bwk_blockscale_weights_init(weights, path, n, k, BWK_E4M3, &square);
  BWK_REQUIRE(weights, "weights is NULL");
  *weights = {};
  return describe_weights(weights, {nullptr, 0, n, k, family, path});
}

bwk_status bwk_blockscale_weights_init(bwk_weights* weights, bwk_path path, int64_t n, int64_t k,
                                       bwk_type type, const bwk_groups* groups) {
  BWK_REQUIRE(weights && groups, "weights or groups is NULL");
  bwk_weights made{nullptr, 0, n, k, BWK_BLOCKSCALE, path};
  made.type = type, made.groups = *groups;
  *weights = {};
  BWK_REQUIRE(type == BWK_E4M3 || type == BWK_E5M2 || type == BWK_I4, "the weights must be E4M3, E5M2 or I4");
  BWK_TRY(check_groups("the weights", made.groups, type));
  return describe_weights(weights, made);
}

bwk_status bwk_repack(const bwk_weights* weights, bwk_layout layout, const void* codes, const void* scales,
                      void* stream) {
  BWK_TRY(check_weights(weights));
  const Checkpoint checkpoint{layout, static_cast<const uint8_t*>(codes),
                              static_cast<const uint8_t*>(scales)};
  BWK_TRY(check_checkpoint(*weights, checkpoint));
  BWK_TRY(check_resident(*weights));
  return find_family(weights->family)->repack(*weights, checkpoint, {cudaStream_t(stream), 0});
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

static bwk_status quantize(bwk_family number, const bwk_matrix* x, int64_t m, int64_t k, void* codes,
                           void* scales, float* factors, void* stream) {
  BWK_TRY(check_family(number));
  const Family& family = *find_family(number);
  BWK_REQUIRE(x, "x is NULL");
  BWK_TRY(check_depth(k, family.k_multiple));
  Matrix values;
  BWK_TRY(read_activations(family, *x, m, k, values));
  if (m == 0) return BWK_OK;
  BWK_TRY(check_pointer("x", values.data, 16));
  BWK_TRY(check_pointer("codes", codes, 16));
  BWK_TRY(check_pointer("scales", scales, 1));
  if (number == BWK_NVFP4) BWK_TRY(check_pointer("factors", factors, 4));
  const QuantizedRows rows{static_cast<uint8_t*>(codes), static_cast<uint8_t*>(scales), factors};
  return family.quantize_to_rows(values, rows, {cudaStream_t(stream), 0});
}

bwk_status bwk_quantize(bwk_family family, const bwk_matrix* x, int64_t m, int64_t k, void* codes,
                        void* scales, void* stream) {
  BWK_REQUIRE(family == BWK_MXFP4, "bwk_quantize is for MXFP4; NVFP4 has bwk_quantize_nvfp4");
  return quantize(family, x, m, k, codes, scales, nullptr, stream);
}

bwk_status bwk_quantize_nvfp4(const bwk_matrix* x, int64_t m, int64_t k, void* codes, void* scales,
                              float* factors, void* stream) {
  return quantize(BWK_NVFP4, x, m, k, codes, scales, factors, stream);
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
