#include "rafter/lbmhd.hpp"

#include <numbers>

#include "kernels/core/counted.hpp"
#include "kernels/core/random.hpp"
#include "kernels/each_target.hpp"
#include "kernels/lbmhd/reference.hpp"
#include "rafter/verify.hpp"

namespace rafter::kernels::mhd {
namespace {

using testing::HasSubstr;

class Lbmhd : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(, Lbmhd, OnEachTarget::targets(), OnEachTarget::target_name);

constexpr MhdFluid fluid{.viscosity = 0.03, .resistivity = 0.05};

template <class T>
std::vector<MhdPoint<T>> random_points(size_t size) {
  std::vector<MhdPoint<T>> points(size);
  for (size_t i = 0; i < size; ++i) {
    const auto small = [&](uint64_t seed) { return (random_value<T>(seed, i) + T{0.3}) / 25; };
    points[i] = {1 + small(0), {small(1), small(2), small(3)}, {small(4), small(5), small(6)}};
  }
  return points;
}

template <class T>
std::span<const T> numbers_in(const std::vector<MhdPoint<T>>& points) {
  return {reinterpret_cast<const T*>(points.data()), 7 * points.size()};
}

template <class T>
void expect_reference_steps(Box3d box) {
  std::vector<MhdPoint<T>> points = random_points<T>(box.size()), expected = points;
  std::vector<Distributions<T>> now, next(box.size());
  for (const auto& [density, u, b] : points) now.push_back(equilibrium_of(Moments<T>{density, u, b}));
  MhdLattice<T> lattice(box, fluid);
  lattice.advance(box.nx % 2);  // a lattice may be set after any number of steps
  lattice.set(points);
  for (int step = 1; step <= 3; ++step) {
    step_plainly(box, {Relaxation::rate_for(fluid.viscosity), Relaxation::rate_for(fluid.resistivity)},
                 now[0].data(), next[0].data(), rows_of_structs(box), component_count, {0, box.ny * box.nz});
    now.swap(next);
    for (size_t i = 0; i < box.size(); ++i) {
      const Moments<T> moments = moments_of(now[i]);
      expected[i] = {moments.density, moments.velocity, moments.magnetic};
    }
    lattice.advance();
    lattice.get(points);
    ASSERT_TRUE(verify(numbers_in(points), numbers_in(expected),
                       {.absolute = 16 * std::numeric_limits<T>::epsilon()}))
        << box.nx << " x " << box.ny << " x " << box.nz << ", step " << step;
  }
}

TEST_P(Lbmhd, MeetsTheReferenceAfterOddAndEvenSteps) {
  for (const Box3d box :
       {Box3d{1, 1, 1}, {2, 1, 3}, {7, 2, 1}, {16, 3, 4}, {17, 5, 2}, {32, 2, 2}, {43, 7, 5}}) {
    expect_reference_steps<float>(box);
    expect_reference_steps<double>(box);
  }
}

TEST_P(Lbmhd, ConservesMassMomentumAndFlux) {
  constexpr Box3d box{19, 8, 6};
  std::vector<MhdPoint<double>> points = random_points<double>(box.size());
  const auto totals = [&] {
    std::array<double, 7> sums{};
    for (const auto& [density, u, b] : points) {
      sums[6] += density;
      for (size_t axis = 0; axis < 3; ++axis) sums[axis] += density * u[axis], sums[3 + axis] += b[axis];
    }
    return sums;
  };
  const auto before = totals();
  MhdLattice<double> lattice(box, fluid);
  lattice.set(points);
  lattice.advance(101);
  lattice.get(points);
  EXPECT_TRUE(verify(totals(), before, {.relative = 1e-12}));
}

TEST(LbmhdInFloat, LosesNoShareOfItsMomentumStepAfterStep) {
  MhdLattice<float> lattice({16, 2, 2}, {0.01, 0.01});
  std::vector<MhdPoint<float>> points(64, {.velocity = {0.05, 0, 0}, .magnetic = {0, 0.05, 0}});
  for (size_t i = 0; i < points.size(); ++i) points[i].velocity[2] = random_value<float>(1, i) / 100;
  lattice.set(points);
  lattice.advance(10'000);
  lattice.get(points);
  EXPECT_NEAR(points[0].density * points[0].velocity[0] / 0.05, 1, 5e-5);
  EXPECT_NEAR(points[0].magnetic[1] / 0.05, 1, 5e-5);
}

// A field along the wave, and a velocity across it. The wave runs at B / sqrt(density), and decays at
// (viscosity + resistivity) k^2 / 2.
TEST(LbmhdAlfvenWave, HasItsSpeedAndDampingAlongEachAxis) {
  constexpr size_t length = 64, settling_steps = 100, steps = 300;
  constexpr double density = 1.44, field = 0.09, amplitude = 1e-4, k = 2 * std::numbers::pi / length;
  for (size_t along = 0; along < 3; ++along) {
    const size_t across = (along + 1) % 3;
    std::array<size_t, 3> extents{1, 1, 1};
    extents[along] = length;
    MhdLattice<double> lattice({extents[0], extents[1], extents[2]}, fluid);
    std::vector<MhdPoint<double>> points(length, {.density = density});
    for (size_t i = 0; i < length; ++i) {
      points[i].magnetic[along] = field;
      points[i].velocity[across] = amplitude * std::cos(k * static_cast<double>(i));
      points[i].magnetic[across] = -std::sqrt(density) * points[i].velocity[across];
    }
    lattice.set(points);
    const auto mode_after = [&](size_t more_steps) {
      lattice.advance(more_steps);
      lattice.get(points);
      std::complex<double> mode;
      for (size_t i = 0; i < length; ++i)
        mode += (points[i].velocity[across] - points[i].magnetic[across] / std::sqrt(density)) *
                std::polar(1.0, k * static_cast<double>(i));
      return mode;
    };
    const std::complex<double> first = mode_after(settling_steps), change = mode_after(steps) / first;
    EXPECT_NEAR(std::arg(change) / k / steps / (field / std::sqrt(density)), 1, 0.005) << along;
    EXPECT_NEAR(-std::log(std::abs(change)) / steps / ((fluid.viscosity + fluid.resistivity) * k * k / 2), 1,
                0.02)
        << along;
  }
}

TEST(LbmhdFlops, AreAbout1300AsPrinted) {
  Distributions<Counted> f;
  EXPECT_NEAR(Counted::flops_of([&] { collide_plainly(f, {}); }), 1300, 0.15 * 1300);
}

TEST(LbmhdArguments, AreRefusedByName) {
  EXPECT_THAT(refusal_of([] { MhdLattice<float>({2, 2, 2}, {.resistivity = 1}); }),
              HasSubstr("viscosity is 0"));
  MhdLattice<float> lattice({2, 1, 1}, fluid);
  std::vector<MhdPoint<float>> points(3);
  EXPECT_THAT(refusal_of([&] { lattice.get(points); }), HasSubstr("points has 3"));
  points = {{.density = 2}, {.density = 0}};
  EXPECT_THAT(refusal_of([&] { lattice.set(points); }), HasSubstr("points[1]"));
  lattice.get(points);
  EXPECT_NEAR(points[0].density, 1, 1e-6);
  constexpr size_t huge = size_t{1} << 32;
  EXPECT_THAT([] { MhdLattice<double>({huge, huge, huge}, fluid); },
              testing::ThrowsMessage<std::bad_alloc>(HasSubstr("box needs")));
}

}  // namespace
}  // namespace rafter::kernels::mhd
