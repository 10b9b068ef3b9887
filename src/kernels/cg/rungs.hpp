#pragma once

#include <limits>

#include "base/statistics.hpp"
#include "kernels/cg/iteration.hpp"
#include "kernels/cg/reference.hpp"
#include "kernels/cg/separate_loops.hpp"
#include "kernels/core/random.hpp"
#include "ladder/session.hpp"
#include "rafter/vectors.hpp"

namespace rafter::kernels {

inline constexpr model::VectorPass turn_pass{.read = 1, .updated = 2, .flops = 4};
inline constexpr model::VectorPass descend_pass{.read = 1, .updated = 1, .flops = 4};

// Rungs that each run the first few iterations from x = 0, and are timed by the iteration.
template <class T>
class CgRungs {
 public:
  // `apply(p, v)` sets v = A p, for the reference.
  template <class Apply>
  CgRungs(ladder::Session& session, std::span<const T> b, int most_iterations, const Apply& apply,
          std::span<const T> weights = {})
      : session_(session), b_(b), iterations_(most_iterations), weights_(weights), x_(b.size()) {
    // The plain loops do not scale their residual.
    axpby(T{0}, b_, static_cast<T>(1 / largest_in(b)), b_);
    // An ill-conditioned A magnifies rounding so much that two right ways soon part. Only the iterations
    // before that can be checked.
    const auto apply_with_noise = [&](const T* p, T* v) {
      apply(p, v);
      for (size_t i = 0; i < b.size(); ++i)
        v[i] *= 1 + 8 * std::numeric_limits<T>::epsilon() * random_value<T>(1, i);
    };
    for (; iterations_ > 0; --iterations_) {
      expected_ = reference::cg_iterate<T>(apply, b_, iterations_, weights);
      tolerance_ = largest_in(expected_) * std::sqrt(std::numeric_limits<T>::epsilon());
      if (std::isnormal(tolerance_) &&
          verify(reference::cg_iterate<T>(apply_with_noise, b_, iterations_, weights), expected_,
                 {.absolute = tolerance_ / 20}))
        break;
    }
  }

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
  static double largest_in(std::span<const T> values) {
    return std::abs(std::ranges::max(values, {}, [](T value) { return std::abs(value); }));
  }

  void add(ladder::Trial trial, const std::function<void()>& finish) {
    if (iterations_ == 0)
      return session_.skip(trial.variant,
                           "the reference cannot take one step on this matrix in this precision");
    trial.calls = iterations_;
    trial.check = [this, prepare = trial.prepare, run = trial.run, finish] {
      prepare();
      run();
      finish();
      return verify(x_, expected_, {.absolute = tolerance_});
    };
    session_.add(std::move(trial));
  }

  ladder::Session& session_;
  Array<T> b_;
  int iterations_;
  std::span<const T> weights_;
  Array<T> x_;
  std::vector<T> expected_;
  double tolerance_ = 0;  // half of the digits
};

// For --matrix: solves the system, then climbs a ladder on it.
template <class T>
void solve_user_system(ladder::Session& session);

}  // namespace rafter::kernels
