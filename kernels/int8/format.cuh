// INT8: a panel is codes alone, and sums are exact modulo 2^32.
#pragma once

#include "common/family.cuh"

namespace bwk::int8 {

struct Format : BasicFormat {
  using Sum = uint32_t;
  static constexpr int kActivationBytes = 1;
  static constexpr int kPanelBytes = panel_code_bytes(8);
  static constexpr bool kScalesRows = false;
};

InstanceList hopper_instances();

}  // namespace bwk::int8
