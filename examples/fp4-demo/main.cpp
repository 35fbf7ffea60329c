// Multiplies a row of ones by MXFP4 weights that are all 1.5, on the GPU.
#include <blackwell_kernels.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

void check(bwk_status status) {
  if (status == BWK_OK) return;
  std::fprintf(stderr, "fp4-demo: %s\n", bwk_last_error());
  std::exit(1);
}

void* allocate(size_t bytes) {
  void* pointer = nullptr;
  if (bytes) check(bwk_allocate(&pointer, bytes));
  return pointer;
}

template <class Value>
void* upload(const std::vector<Value>& values) {
  void* pointer = allocate(values.size() * sizeof(Value));
  check(bwk_copy(pointer, values.data(), values.size() * sizeof(Value)));
  return pointer;
}

}  // namespace

int main() {
  constexpr int n = 64, k = 256;
  constexpr unsigned char two_codes_of_1_5 = 0x33, scale_of_1 = 127;

  bwk_weights weights;
  check(bwk_weights_init(&weights, BWK_MXFP4, BWK_PATH_BEST, n, k));
  weights.data = allocate(weights.bytes);
  check(bwk_repack(&weights, BWK_LAYOUT_GPT_OSS, upload(std::vector<unsigned char>(n * k / 2, two_codes_of_1_5)),
                   upload(std::vector<unsigned char>(n * k / 32, scale_of_1)), nullptr));

  bwk_product product = {};
  product.m = 1;
  product.x = {upload(std::vector<float>(k, 1.0f)), 0, BWK_F32};
  product.y = {allocate(n * sizeof(float)), 0, BWK_F32};
  bwk_plan plan;
  check(bwk_plan_product(&weights, &product, &plan));
  check(bwk_matmul(&weights, &product, allocate(plan.workspace_bytes), plan.workspace_bytes, nullptr));

  float first = 0;
  check(bwk_copy(&first, product.y.data, sizeof first));
  std::printf("y[0] = %g, expected %g\n", first, 1.5 * k);
  return first == 1.5f * k ? 0 : 1;
}
