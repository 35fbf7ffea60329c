// Which instances a path offers, and which of them suits a product.
#pragma once

#include "common/cost.cuh"
#include "common/family.cuh"

namespace bwk {

// Up to here a product is bound by reading the weights, so narrower activations would only lose accuracy.
constexpr int kFewTokens = 16;

inline bool code_has_path(uint32_t features, bwk_path path) {
  return path == BWK_PATH_PORTABLE || (path == BWK_PATH_NATIVE && features & kBlockScaledMma) ||
         (path == BWK_PATH_HOPPER && features & kWgmma) || (path == BWK_PATH_TWIN && features & kAmpere);
}

inline bwk_path best_path(const Family& family, uint32_t features) {
  if (family.is_fp4() && code_has_path(features, BWK_PATH_NATIVE)) return BWK_PATH_NATIVE;
  return code_has_path(features, BWK_PATH_HOPPER) ? BWK_PATH_HOPPER : BWK_PATH_PORTABLE;
}

inline bool multiplies_fp4(bwk_path path) { return path == BWK_PATH_NATIVE || path == BWK_PATH_TWIN; }

// The instances that can read these weights, numbered from 1.
class Menu {
 public:
  explicit Menu(const bwk_weights& weights) : own_(find_family(weights.family)->instances(weights.path)) {
    if (multiplies_fp4(weights.path)) borrowed_ = find_family(weights.family)->instances(BWK_PATH_PORTABLE);
  }

  int count() const { return own_.count + borrowed_.count; }

  const Instance& operator[](int number) const {
    return number <= own_.count ? own_.items[number - 1] : borrowed_.items[number - 1 - own_.count];
  }

  bwk_status check_number(int number) const {
    BWK_REQUIRE(number >= 1 && number <= count(), "instance is %d; this path has 1 to %d", number, count());
    return BWK_OK;
  }

 private:
  InstanceList own_, borrowed_;
};

inline bwk_precision precision_for(const bwk_weights& weights, const bwk_product& product) {
  if (product.precision != BWK_PRECISION_AUTO) return product.precision;
  if (!find_family(weights.family)->is_fp4()) return BWK_PRECISION_GIVEN;
  return multiplies_fp4(weights.path) && product.m > kFewTokens ? BWK_PRECISION_FP4 : BWK_PRECISION_BF16;
}

inline bwk_status choose_instance(const bwk_weights& weights, const bwk_product& product, bwk_plan& plan) {
  const Menu menu(weights);
  if (product.instance) BWK_TRY(menu.check_number(product.instance));
  const int64_t steps = divide_up(weights.k, kStepK);
  const int most_splits = steps < kMaxSplits ? int(steps) : kMaxSplits;
  BWK_REQUIRE(product.splits >= 0 && product.splits <= most_splits, "splits is %d; this K allows at most %d",
              product.splits, most_splits);
  const bwk_precision precision = precision_for(weights, product);

  int64_t best = INT64_MAX;
  // Lists go from narrow to wide, and no tile need be wider than one that holds M.
  int enough_tokens = INT32_MAX;
  for (int number = 1; number <= menu.count(); ++number) {
    const bwk_instance& tile = menu[number].description;
    const bool suits = tile.precision == precision && tile.tile_m <= enough_tokens;
    if (product.instance ? number != product.instance : !suits) continue;
    if (tile.tile_m >= product.m) enough_tokens = tile.tile_m;
    for (int splits = 1; splits <= most_splits; ++splits) {
      if (product.splits && splits != product.splits) continue;
      if (menu[number].suits && !menu[number].suits(weights, product, splits)) continue;
      const int64_t cycles = estimate_cycles(menu[number], splits, weights, product);
      if (cycles < best) best = cycles, plan.instance = number, plan.splits = splits;
    }
  }
  BWK_REQUIRE(best != INT64_MAX || !product.instance, "instance %d cannot run this product",
              product.instance);
  if (best == INT64_MAX) return fail(BWK_UNSUPPORTED, "these weights' path has no kernel of that precision");
  return BWK_OK;
}

}  // namespace bwk
