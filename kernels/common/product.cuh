// One call of bwk_matmul: prepare the activations, multiply, and add up the parts if K was split.
#pragma once

#include "common/arguments.cuh"
#include "common/dispatch.cuh"
#include "common/hopper/tensor_map.cuh"

namespace bwk {

class Product {
 public:
  bwk_status prepare(const bwk_weights* weights, const bwk_product* product) {
    BWK_TRY(check_weights(weights));
    BWK_REQUIRE(product, "product is NULL");
    family_ = find_family(weights->family);
    BWK_TRY(read_activations(*family_, product->x, product->m, weights->k, x_));
    BWK_TRY(read_matrix("y", product->y, family_->y_types, product->m, weights->n, y_));
    BWK_TRY(check_x_groups(*weights, *product));
    BWK_TRY(choose_instance(*weights, *product, plan_));
    weights_ = weights;
    product_ = product;
    instance_ = &Menu(*weights)[plan_.instance];
    plan_.workspace_bytes =
        activation_bytes() + (adds_partials() ? plan_.splits * partial(nullptr).bytes() : 0);
    return BWK_OK;
  }

  const bwk_plan& plan() const { return plan_; }

  bwk_status run(uint8_t* workspace, size_t workspace_bytes, cudaStream_t stream) const {
    if (x_.rows == 0) return BWK_OK;
    BWK_TRY(check_memory(workspace, workspace_bytes));
    const Queue queue{stream, weights_->code_features};
    Problem problem{family_->panels_of(*weights_),
                    adds_partials() ? partial(workspace + activation_bytes()) : y_,
                    divide_up(y_.columns, instance_->description.tile_n),
                    divide_up(y_.rows, instance_->description.tile_m),
                    plan_.splits,
                    divide_up(1 << 16, plan_.splits),
                    x_,
                    quantized(workspace),
                    GroupScaling::of(*weights_, *product_)};

    if (quantizes()) {
      BWK_TRY(family_->quantize_to_panels(x_, problem.x_panels, queue));
    } else if (copies()) {
      problem.x = copied(workspace);
      BWK_TRY(family_->copy_activations(x_, problem.x, queue));
    }
    BWK_TRY(multiply(problem, queue));
    if (!adds_partials()) return BWK_OK;
    return queue.launch(family_->add_partials, flat_grid(int64_t(y_.rows) * problem.y.columns / 2), problem.y,
                        plan_.splits, y_);
  }

 private:
  bool quantizes() const { return instance_->description.precision == BWK_PRECISION_FP4; }
  bool rounds() const { return !quantizes() && x_.type == BWK_F32 && !instance_->takes_f32; }
  bool pads() const {
    return x_.element_bytes == 1 && (reinterpret_cast<uintptr_t>(x_.data) | x_.stride | x_.columns) % 16;
  }
  bool copies() const { return rounds() || pads(); }
  bool adds_partials() const { return plan_.splits > 1 && !instance_->on_hopper(); }

  Panels quantized(uint8_t* data) const {
    return Panels::of(data, x_.rows, x_.columns, family_->panel_bytes(*weights_));
  }

  Matrix copied(uint8_t* data) const {
    const bwk_type type = rounds() ? BWK_BF16 : x_.type;
    const int columns = divide_up(x_.columns, 16) * 16;
    return {data, columns * bytes_of(type), x_.rows, columns, type};
  }

  Matrix partial(uint8_t* data) const {
    const int columns = divide_up(y_.columns, kPanelRows) * kPanelRows;
    return {data, 4 * columns, y_.rows, columns, y_.type == BWK_I32 ? BWK_I32 : BWK_F32};
  }

  size_t activation_bytes() const {
    if (quantizes()) return quantized(nullptr).bytes();
    return copies() ? copied(nullptr).bytes() : 0;
  }

  bwk_status check_memory(const void* workspace, size_t workspace_bytes) const {
    BWK_TRY(check_pointer("x", x_.data, family_->is_fp4() ? 16 : 1));
    BWK_TRY(check_pointer("y", y_.data, y_.element_bytes));
    if (has_x_scales(*product_)) {
      BWK_TRY(check_pointer("x_scales", product_->x_scales, bytes_of(product_->x_groups.scale_type)));
    }
    BWK_REQUIRE(workspace_bytes >= plan_.workspace_bytes,
                "the workspace has %zu bytes; this product needs %zu", workspace_bytes,
                plan_.workspace_bytes);
    if (plan_.workspace_bytes) BWK_TRY(check_pointer("the workspace", workspace, 16));
    return check_resident(*weights_);
  }

  bwk_status multiply(Problem& problem, const Queue& queue) const {
    Grid grid{dim3(problem.tiles(), problem.splits), instance_->threads, instance_->description.shared_bytes};
    ptx::TensorMap x_map;
    if (instance_->on_hopper()) {
      BWK_TRY(hopper::map_activations(problem.x, instance_->description.tile_m, weights_->device, x_map));
      place_on_hopper(grid);
    }
    // Started early, the tiled kernel's small blocks would crowd onto the first multiprocessors to come free.
    grid.starts_early = instance_->on_hopper();
    void* arguments[] = {&problem, &x_map};
    return queue.launch_erased(instance_->kernel, grid, arguments);
  }

  void place_on_hopper(Grid& grid) const {
    const unsigned multiprocessors = weights_->multiprocessors;
    grid.clusters_along_y = plan_.splits > 1;
    // Blocks that start beside another kind of kernel can land two to a multiprocessor, leaving others idle.
    if ((product_->spread || copies()) && grid.blocks.x * grid.blocks.y <= multiprocessors) {
      grid.shared_bytes = most_shared_bytes(*instance_);
    }
    const unsigned resident = multiprocessors * instance_->resident_blocks;
    if (instance_->persistent && plan_.splits == 1 && grid.blocks.x > resident) grid.blocks.x = resident;
  }

  const bwk_weights* weights_;
  const bwk_product* product_;
  const Family* family_;
  const Instance* instance_;
  Matrix x_, y_;
  bwk_plan plan_;
};

}  // namespace bwk
