#include "rafter/nbody.hpp"

#include "kernels/each_target.hpp"
#include "kernels/nbody/reference.hpp"

namespace rafter::kernels {
namespace {

using testing::HasSubstr;

class Nbody : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(, Nbody, OnEachTarget::targets(), OnEachTarget::target_name);

template <class T>
std::vector<double> errors_in(const Cluster<T>& cluster, const Gravity& gravity) {
  VectorArrays<T> out(cluster.masses.size());
  gravitate(cluster.positions.spans(), cluster.masses, out.spans(), gravity);
  return force_errors<T>(cluster, out.spans(), gravity, cluster.masses.size(), 300);
}

template <class T>
auto is_exact() {
  return testing::Each(testing::Lt(100 * std::numeric_limits<T>::epsilon()));
}

TEST(NbodyByHand, TwoBodiesFiveApart) {
  const std::vector<double> x{0, 3}, y{0, 4}, z{1, 1}, masses{250, 125};
  VectorArrays<double> out(2), still(2);
  gravitate({x, y, z}, masses, out.spans(), {.constant = 2});
  EXPECT_NEAR(out.x[0], 6, 1e-14);
  EXPECT_NEAR(out.y[1], -16, 1e-14);
  EXPECT_EQ(out.z[0], 0);
  still.y[1] = 2;
  EXPECT_DOUBLE_EQ(total_energy({x, y, z}, still.spans(), masses, {.constant = 2}), 250 - 12'500);
}

TEST_P(Nbody, TheDirectSumIsExactToRounding) {
  for (const size_t size : {0, 1, 2, 3, 15, 16, 17, 255, 597, 5003}) {
    for (const Gravity gravity : {Gravity{}, Gravity{.constant = 3, .softening = 0.05}}) {
      EXPECT_THAT(errors_in(Cluster<float>(size), gravity), is_exact<float>()) << size;
      EXPECT_THAT(errors_in(Cluster<double>(size), gravity), is_exact<double>()) << size;
    }
  }
}

TEST_P(Nbody, TheTreesErrorFallsWithItsAngle) {
  const Cluster<double> cluster(4001);
  const auto error_at = [&](double angle) {
    return root_mean_square(errors_in(cluster, {.opening_angle = angle}));
  };
  EXPECT_LT(error_at(1), 0.02);
  EXPECT_THAT(error_at(0.5), testing::AllOf(testing::Lt(2e-3), testing::Gt(4 * error_at(0.2))));
  EXPECT_LT(error_at(1e-9), 1e-14);
  EXPECT_LT(root_mean_square(errors_in(Cluster<float>(4001), {.opening_angle = 0.5})), 2e-3);
  for (const size_t size : {1, 2, 17})
    EXPECT_THAT(errors_in(Cluster<float>(size), {.opening_angle = 0.5}), is_exact<float>());
}

TEST_P(Nbody, TakesParsecsAndSunsInSiUnitsAsFloats) {
  Cluster<float> cluster(300);
  for (size_t i = 0; i < 300; ++i) {
    for (Array<float>* axis : {&cluster.positions.x, &cluster.positions.y, &cluster.positions.z})
      (*axis)[i] *= 3e16F;
    cluster.masses[i] *= 6e32F;
  }
  EXPECT_THAT(errors_in(cluster, {.constant = 6.674e-11}), is_exact<float>());
}

TEST_P(Nbody, TakesBodiesAtOnePlaceAndBodiesWithoutMass) {
  Cluster<double> cluster(1000);
  for (size_t i = 0; i < 400; ++i)
    cluster.positions.x[i] = cluster.positions.y[i] = cluster.positions.z[i] = 0.3;
  std::fill_n(&cluster.masses[600], 400, 0);
  EXPECT_THAT(errors_in(cluster, {}), is_exact<double>());
  EXPECT_THAT(errors_in(cluster, {.opening_angle = 0.5}), testing::Each(testing::Lt(0.02)));
}

TEST_P(Nbody, StaysFiniteFarFromTheOriginAndBesideAHeap) {
  const std::vector<float> far{1e30, 1e30}, near{0, 1e-10}, masses{1, 1};
  VectorArrays<float> pair(2);
  gravitate({far, near, far}, masses, pair.spans());
  EXPECT_NEAR(pair.y[0] / 1e20, 1, 1e-5);
  VectorArrays<float> heap(3000), out(3000);
  heap.x[0] = 1, heap.x[1] = 1e-13;
  gravitate(heap.spans(), std::vector<float>(3000, 1), out.spans(), {.opening_angle = 0.5});
  EXPECT_TRUE(std::ranges::all_of(out.x, [](float value) { return std::isfinite(value); }));
}

TEST(NbodyEnergy, DriftsWithTheSquareOfTheStep) {
  const auto drift = [](size_t steps, double opening_angle) {
    constexpr size_t size = 1000;
    Cluster<double> cluster(size);
    VectorArrays<double> velocities(size);
    const Gravity gravity{.softening = 0.1, .opening_angle = opening_angle};
    const auto energy = [&] {
      return total_energy(cluster.positions.spans(), velocities.spans(), cluster.masses, gravity);
    };
    const double before = energy();
    advance_bodies(cluster.positions.spans(), velocities.spans(), cluster.masses,
                   1.0 / static_cast<double>(steps), steps, gravity);
    EXPECT_GT(total_energy(cluster.positions.spans(), velocities.spans(), cluster.masses, {.constant = 0}),
              0.03)
        << "it falls inward";
    return std::abs(energy() / before - 1);
  };
  EXPECT_LT(drift(100, 0), 1e-4);
  EXPECT_NEAR(std::log2(drift(50, 0) / drift(100, 0)), 2, 0.1);
  EXPECT_LT(drift(100, 0.5), 1e-3);
}

TEST(NbodyArguments, AreRefusedByName) {
  Cluster<float> cluster(4);
  VectorArrays<float> out(4), short_out(3);
  const auto refusal = [&](Vectors3d<float> to, const Gravity& gravity = {}) {
    return refusal_of([&] { gravitate(cluster.positions.spans(), cluster.masses, to, gravity); });
  };
  EXPECT_THAT(refusal(short_out.spans()), HasSubstr("gravitate: accelerations.x has 3"));
  EXPECT_THAT(refusal({out.x, out.y, cluster.positions.y}),
              HasSubstr("positions.y and accelerations.z overlap"));
  EXPECT_THAT(refusal(out.spans(), {.softening = -1}), HasSubstr("softening is -1"));
  EXPECT_THAT(refusal(out.spans(), {.opening_angle = 2}), HasSubstr("opening_angle is 2"));
  EXPECT_THAT(refusal_of([&] { advance_bodies(out.spans(), out.spans(), cluster.masses, 1, 1); }),
              HasSubstr("velocities.x overlap"));
  cluster.masses[3] = -1;
  EXPECT_THAT(refusal(out.spans()), HasSubstr("masses[3] is -1"));
  cluster.masses[3] = 1;
  out.z[1] = INFINITY;
  EXPECT_THAT(refusal_of([&] { total_energy(cluster.positions.spans(), out.spans(), cluster.masses); }),
              HasSubstr("total_energy: velocities[1]"));
  cluster.positions.z[2] = NAN;
  EXPECT_THAT(refusal(out.spans()), HasSubstr("positions[2]"));
}

}  // namespace
}  // namespace rafter::kernels
