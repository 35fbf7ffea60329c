// The Hopper path of the block-scaled product.
#include "blockscale/group_math.cuh"
#include "blockscale/turned_math.cuh"
#include "common/hopper/gemm.cuh"

namespace bwk::blockscale {

// Each choice has a main loop of its own, because a branch between two groups would idle the tensor cores.
template <template <class, int> class Math, bool kReadsInt4>
struct Choices {
  template <class Sums, class Work>
  static BWK_DEVICE void choose(const Problem& problem, Sums& sums, const Work& take_steps) {
    const GroupScaling& scaling = problem.scaling;
    const auto work = [&](auto types) {
      if (scaling.weights_halve_steps || scaling.x_scales.halves_steps()) {
        take_steps(Math<decltype(types), 1>(sums));
      } else {
        take_steps(Math<decltype(types), 2>(sums));
      }
    };
    if constexpr (kReadsInt4) {
      if (scaling.weight_type == BWK_I4) return with_token_type<BWK_I4>(problem, work);
    }
    with_fp8_types(problem, work);
  }
};

template <class Tile>
static Instance turned_instance(const char* name, int step_cycles) {
  Instance instance = hopper::instance<Choices<TurnedMath, false>, Tile>(name, step_cycles);
  instance.suits = suits_turned;
  return instance;
}

InstanceList hopper_instances() {
  using hopper::instance;
  using hopper::Tile;
  using Math = Choices<GroupMath, true>;
  // Tile<format, row warps, panels, octets, stages, teams, resident blocks>
  static const Instance instances[] = {
      instance<Math, Tile<Format, 4, 1, 2, 10, 1, 2>>("decode 16x64", 250),
      instance<Math, Tile<Format, 8, 1, 2, 4, 1, 2>>("decode 16x128", 450),
      instance<Math, Tile<Format, 4, 1, 8, 6, 1, 2>>("small batch 64x64", 410),
      instance<Math, Tile<Format, 8, 1, 8, 8, 1, 1>>("small batch 64x128", 710),
      instance<Math, Tile<Format, 8, 1, 16, 6, 1, 1>>("prefill 128x128", 910),
      instance<Math, Tile<Format, 12, 1, 16, 4, 1, 1>>("prefill 128x192", 1340),
      turned_instance<TurnedTile<1, 6>>("tall groups 128x128", 780),
      turned_instance<TurnedTile<2, 4>>("tall groups 128x256", 1400),
  };
  return list_of(instances);
}

}  // namespace bwk::blockscale
