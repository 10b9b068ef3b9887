#pragma once

#include <limits>

#include "base/statistics.hpp"
#include "kernels/cg/iteration.hpp"
#include "kernels/cg/reference.hpp"
#include "kernels/cg/separate_loops.hpp"
#include "ladder/session.hpp"

namespace rafter::kernels {

inline constexpr model::VectorPass turn_pass{.read = 1, .updated = 2, .flops = 4};
inline constexpr model::VectorPass descend_pass{.read = 1, .updated = 1, .flops = 4};

// Rungs that each run the first few iterations from x = 0, and are timed by the iteration.
template <class T>
class CgRungs {
 public:
  // `apply(p, v)` sets v = A p, for the reference.
  template <class Apply>
  CgRungs(ladder::Session& session, std::span<const T> b, int iterations, const Apply& apply,
          std::span<const T> weights = {})
      : session_(session),
        b_(b),
        iterations_(iterations),
        weights_(weights),
        x_(b.size()),
        expected_(reference::cg_iterate(apply, b, iterations, weights)) {}

  // The parts have their names and costs, in the order of `SeparateLoops::Seconds`.
  void add_separate(const char* change, std::function<void(const T*, T*)> apply,
                    std::vector<ladder::TimedPart> parts) {
    const auto loops = std::make_shared<SeparateLoops<T>>(b_.size(), std::move(apply), weights_);
    const auto laps = std::make_shared<std::vector<std::vector<double>>>(parts.size());
    ladder::Trial trial{.variant = "separate", .change = change, .parts = std::move(parts)};
    for (size_t loop = 0; loop < laps->size(); ++loop) {
      trial.cost += trial.parts[loop].cost;
      trial.parts[loop].seconds = [laps, loop] { return median((*laps)[loop]); };
    }
    trial.prepare = [this, loops] { loops->start(b_, x_); };
    trial.run = [this, loops, laps] {
      for (int iteration = 0; iteration < iterations_; ++iteration) {
        for (size_t loop = 0; const double seconds : loops->iterate()) (*laps)[loop++].push_back(seconds);
      }
    };
    add(std::move(trial), [] {});
  }

  void add_steps(const char* variant, const char* change, const ladder::Cost& cost,
                 std::shared_ptr<CgSteps<T>> steps) {
    const auto state = std::make_shared<std::optional<CgIteration<T>>>();
    ladder::Trial trial{.variant = variant, .change = change, .cost = cost};
    trial.prepare = [this, state, steps = std::move(steps)] {
      std::ranges::fill(x_, T{0});
      state->emplace(*steps, b_, x_);
    };
    trial.run = [this, state] {
      for (int iteration = 0; iteration < iterations_; ++iteration) (*state)->advance();
    };
    add(std::move(trial), [state] { (*state)->finish(); });
  }

 private:
  void add(ladder::Trial trial, const std::function<void()>& finish) {
    trial.calls = iterations_;
    trial.check = [this, prepare = trial.prepare, run = trial.run, finish] {
      prepare();
      run();
      finish();
      // Each iteration magnifies the rounding of those before it, so half of the digits must do.
      const double largest =
          std::abs(std::ranges::max(expected_, {}, [](T value) { return std::abs(value); }));
      return verify(x_, expected_, {.absolute = largest * std::sqrt(std::numeric_limits<T>::epsilon())});
    };
    session_.add(std::move(trial));
  }

  ladder::Session& session_;
  std::span<const T> b_;
  int iterations_;
  std::span<const T> weights_;
  Array<T> x_;
  std::vector<T> expected_;
};

// For --matrix: solves the system, then climbs a ladder on it.
template <class T>
void solve_user_system(ladder::Session& session);

}  // namespace rafter::kernels
