#include "rafter/diffusion.hpp"

#include <numbers>

#include "kernels/diffusion/reference.hpp"
#include "kernels/diffusion/wavefront.hpp"
#include "kernels/each_target.hpp"
#include "kernels/padded_matrix.hpp"
#include "rafter/verify.hpp"

namespace rafter::kernels {
namespace {

using testing::HasSubstr;

class Diffuse : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(, Diffuse, OnEachTarget::targets(), OnEachTarget::target_name);

constexpr DiffusionScheme both_schemes[]{DiffusionScheme::two_stage, DiffusionScheme::euler};
constexpr GridEdges both_edges[]{GridEdges::fixed, GridEdges::periodic};

TEST(DiffusionByHand, OneHotPoint) {
  const auto after = [](DiffusionScheme scheme, GridEdges edges) {
    std::vector<double> u{0, 0, 0, 0, 64, 0, 0, 0, 0};
    diffuse({u, 3, 3}, {.dt = 0.125, .scheme = scheme, .edges = edges});
    return u;
  };
  EXPECT_THAT(after(DiffusionScheme::euler, GridEdges::periodic),
              testing::ElementsAre(0, 8, 0, 8, 32, 8, 0, 8, 0));
  // u* is 48 there, and u' = 64 - 4 * 48 / 8.
  EXPECT_THAT(after(DiffusionScheme::two_stage, GridEdges::fixed),
              testing::ElementsAre(0, 0, 0, 0, 40, 0, 0, 0, 0));
}

template <class T>
void expect_diffusion(size_t rows, size_t cols, const Diffusion& diffusion) {
  PaddedMatrix<T> u(rows, cols, 1), expected(rows, cols, 1);
  diffuse(u.view, diffusion);
  if (!u.view.empty()) reference::diffuse(stored_rows(expected.view), diffusion);
  EXPECT_TRUE(verify(u.values, expected.values, {.absolute = 16 * std::numeric_limits<T>::epsilon()}))
      << rows << " x " << cols << ", " << diffusion.steps << " steps, scheme "
      << static_cast<int>(diffusion.scheme) << ", edges " << static_cast<int>(diffusion.edges);
}

TEST_P(Diffuse, MeetsTheReferenceAndWritesNothingElse) {
  constexpr std::array<size_t, 3> cases[]{{0, 5, 1},     {1, 1, 2},      {1, 40, 3},     {2, 2, 3},
                                          {40, 1, 2},    {3, 70'000, 3}, {5, 4, 0},      {17, 33, 1},
                                          {597, 43, 21}, {64, 64, 19},   {13'000, 3, 5}, {390, 1103, 9}};
  ASSERT_GT(wavefront_for<float>(390, 1103, {}, 9).strips, 1);
  for (const auto& [rows, cols, steps] : cases) {
    for (const DiffusionScheme scheme : both_schemes) {
      for (const GridEdges edges : both_edges) {
        const Diffusion diffusion{.dt = 0.24, .steps = steps, .scheme = scheme, .edges = edges};
        expect_diffusion<float>(rows, cols, diffusion);
        expect_diffusion<double>(rows, cols, diffusion);
      }
    }
  }
}

TEST_P(Diffuse, SpreadsANanOnlyAsFarAsItsStages) {
  PaddedMatrix<float> u(300, 300, 1);
  u.view(100, 150) = NAN;
  diffuse(u.view, {.dt = 0.2, .steps = 5});
  EXPECT_EQ(std::ranges::count_if(u.values, [](float value) { return std::isnan(value); }), 2 * 10 * 11 + 1);
}

// sin(k x) sin(k y) on the unit square, which decays as exp(-rate t). Gives the largest error.
double error_of_mode(size_t intervals, Diffusion diffusion, double rate) {
  const bool is_periodic = diffusion.edges == GridEdges::periodic;
  const size_t edge = is_periodic ? intervals : intervals + 1;
  diffusion.spacing = 1.0 / static_cast<double>(intervals);
  std::vector<double> u(edge * edge), expected(u.size());
  const auto wave = [&](size_t i) {
    return std::sin(2 * std::numbers::pi * static_cast<double>(i) * diffusion.spacing);
  };
  for (size_t i = 0; i < u.size(); ++i) {
    u[i] = wave(i / edge) * wave(i % edge);
    expected[i] = u[i] * std::exp(-rate * diffusion.dt * static_cast<double>(diffusion.steps));
  }
  diffuse({u, edge, edge}, diffusion);
  return verify(u, expected, {}).largest_absolute_error;
}

TEST(DiffusionConverges, InSpaceWithSecondOrder) {
  const double rate = 0.5 * 8 * std::numbers::pi * std::numbers::pi;
  for (const DiffusionScheme scheme : both_schemes) {
    for (const GridEdges edges : both_edges) {
      const double coarse = error_of_mode(
          32, {.dt = 4e-4, .steps = 50, .diffusivity = 0.5, .scheme = scheme, .edges = edges}, rate);
      const double fine = error_of_mode(
          64, {.dt = 1e-4, .steps = 200, .diffusivity = 0.5, .scheme = scheme, .edges = edges}, rate);
      EXPECT_LT(coarse, 2e-3);
      EXPECT_NEAR(std::log2(coarse / fine), 2, 0.05);
    }
  }
}

TEST(DiffusionConverges, InTimeWithTheSchemesOrder) {
  // That of the discrete Laplacian, so that no error in space is left.
  const double rate = 8 * 16 * 16 * std::pow(std::sin(std::numbers::pi / 16), 2);
  for (const DiffusionScheme scheme : both_schemes) {
    const double coarse = error_of_mode(16, {.dt = 4e-4, .steps = 30, .scheme = scheme}, rate);
    const double fine = error_of_mode(16, {.dt = 2e-4, .steps = 60, .scheme = scheme}, rate);
    EXPECT_NEAR(std::log2(coarse / fine), scheme == DiffusionScheme::euler ? 1 : 2, 0.05);
  }
}

TEST(DiffusionArguments, AreRefusedByNameAndChangeNothing) {
  std::vector<float> u{1, 2, 3, 4};
  const auto refusal = [&](Diffusion diffusion) {
    diffusion.edges = GridEdges::periodic;
    return refusal_of([&] { diffuse({u, 2, 2}, diffusion); });
  };
  EXPECT_THAT(refusal({.dt = 0.26, .diffusivity = 4, .spacing = 2}),
              HasSubstr("a dt of 0.26 is unstable; take at most"));
  EXPECT_THAT(refusal({.dt = NAN}), HasSubstr("diffuse: dt is nan"));
  EXPECT_THAT(refusal({.dt = 0.1, .diffusivity = -1}), HasSubstr("diffusivity is -1"));
  EXPECT_THAT(refusal({.dt = 0.1, .spacing = 0}), HasSubstr("spacing is 0"));
  EXPECT_THAT(u, testing::ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(refusal({.dt = 0.1F * 0.1F / 4, .spacing = 0.1F}), "nothing was thrown");
}

}  // namespace
}  // namespace rafter::kernels
