#include "kernels/cg/iteration.hpp"
#include "kernels/cg/reference.hpp"
#include "kernels/cg/separate_loops.hpp"
#include "kernels/core/random.hpp"
#include "kernels/each_target.hpp"
#include "kernels/sparse/generators.hpp"
#include "kernels/sparse/plain.hpp"
#include "rafter/verify.hpp"

namespace rafter::kernels {
namespace {

using testing::HasSubstr;

class Cg : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(, Cg, OnEachTarget::targets(), OnEachTarget::target_name);

template <class T>
void expect_same_iterates(Poisson2d grid) {
  SCOPED_TRACE(std::to_string(grid.nx) + " by " + std::to_string(grid.ny));
  const size_t size = grid.nx * grid.ny, iterations = std::min<size_t>(size, 3);
  const Array<T> b = random_array<T>(size, 1), zeros(grid.nx);
  const auto expected = reference::cg_iterate<T>(
      [&](const T* p, T* v) { reference::apply_poisson(grid, p, v); }, b, iterations);
  const Tolerance tolerance{.absolute = 200 * std::numeric_limits<T>::epsilon()};
  for (const auto& steps : {poisson_steps<T>(grid), operator_steps<T>(size, [&](const T* p, T* v) {
                              return apply_stencil<true>(grid, zeros.data(), p, v);
                            })}) {
    std::vector<T> all_x(size + 1);
    const auto x = std::span(all_x).last(size);
    CgIteration<T> iteration(*steps, b, x);
    for (size_t i = 0; i < iterations; ++i) EXPECT_TRUE(iteration.advance());
    iteration.finish();
    EXPECT_TRUE(verify(x, expected, tolerance));
  }
  SeparateLoops<T> loops(size, [&](const T* p, T* v) { apply_stencil<false>(grid, zeros.data(), p, v); });
  std::vector<T> x(size);
  loops.start(b, x);
  for (size_t i = 0; i < iterations; ++i) loops.iterate();
  EXPECT_TRUE(verify(x, expected, tolerance));
}

TEST_P(Cg, EveryRungTakesTheReferencesSteps) {
  // The last has several strips, and fewer rows than there are threads.
  for (const Poisson2d grid : {Poisson2d{1, 1}, {1, 9}, {9, 1}, {2, 5}, {37, 21}, {513, 53}, {90'001, 2}}) {
    expect_same_iterates<float>(grid);
    expect_same_iterates<double>(grid);
  }
}

template <class T, class Apply>
double residual_of(const Apply& apply, std::span<const T> b, std::span<const T> x) {
  std::vector<T> product(b.size());
  apply(x.data(), product.data());
  double squares = 0, b_squares = 0;
  for (size_t i = 0; i < b.size(); ++i) {
    squares += std::pow(b[i] - product[i], 2);
    b_squares += std::pow(b[i], 2);
  }
  return std::sqrt(squares / b_squares);
}

TEST_P(Cg, SolvesAMatrixWithAndWithoutJacobi) {
  auto a = generate<double, int64_t>(stencil_27(13), Values::positive_definite);
  // Rows and columns of very different scale, which Jacobi undoes.
  const auto scale = [](size_t index) { return 1.0 + static_cast<double>(index % 30); };
  for (size_t row = 0; row < a.rows(); ++row) {
    for (int64_t entry = a.row_starts()[row]; entry < a.row_starts()[row + 1]; ++entry)
      a.writable_values()[entry] *= scale(row) * scale(a.columns()[entry]);
  }
  const Array<double> b = random_array<double>(a.rows(), 1);
  std::vector<size_t> iterations;
  for (const Preconditioner preconditioner : {Preconditioner::none, Preconditioner::jacobi}) {
    Array<double> x(a.rows());
    const CgResult result = CgSolver(a, preconditioner).solve(b, x, {.tolerance = 1e-7});
    EXPECT_TRUE(result) << result.reason;
    EXPECT_LE(result.residual, 1e-7);
    EXPECT_NEAR(residual_of<double>(
                    [&](const double* p, double* v) { multiply_plainly(a, Range{0, a.rows()}, p, v); }, b, x),
                result.residual, 1e-10);
    iterations.push_back(result.iterations);
  }
  EXPECT_LT(3 * iterations[1], iterations[0]);
}

TEST(CgReference, SolvesTwoUnknownsInTwoSteps) {
  const std::vector<double> b{2, 7};
  EXPECT_THAT(reference::cg_iterate<double>(
                  [](const double* p, double* v) { reference::apply_poisson({2, 1}, p, v); }, b, 2),
              testing::ElementsAre(testing::DoubleEq(1), testing::DoubleEq(2)));
}

TEST(CgOutcome, DoesNotDependOnTheScaleOfB) {
  constexpr Poisson2d grid{30, 20};
  CgSolver<float> solver(grid);
  std::vector<size_t> iterations;
  for (const float scale : {1.0F, 0x1p-100F, 0x1p100F}) {
    Array<float> b = random_array<float>(600, 1), x(600);
    for (float& value : b) value *= scale;
    const CgResult result = solver.solve(b, x);
    EXPECT_TRUE(result) << result.reason;
    EXPECT_LE(
        residual_of<float>([&](const float* p, float* v) { reference::apply_poisson(grid, p, v); }, b, x),
        1.01e-4);
    iterations.push_back(result.iterations);
    EXPECT_EQ(solver.solve(b, x).iterations, 0) << "x is the first guess";
  }
  EXPECT_THAT(iterations, testing::Each(iterations[0]));
}

TEST(CgOutcome, IsNotConvergedWhenIterationsOrDigitsRunOut) {
  CgSolver<float> solver({30, 20});
  const Array<float> b = random_array<float>(600, 1);
  Array<float> x(600);
  CgResult result = solver.solve(b, x, {.most_iterations = 5});
  EXPECT_EQ(result.status, CgStatus::not_converged);
  EXPECT_EQ(result.iterations, 5);
  EXPECT_THAT(result.reason, HasSubstr("limit of 5"));
  result = solver.solve(b, x, {.tolerance = 1e-12});
  EXPECT_EQ(result.status, CgStatus::not_converged);
  EXPECT_THAT(result.reason, HasSubstr("rounding"));
  EXPECT_GT(result.residual, 1e-8) << "the recurrence would claim less";
}

TEST(CgOutcome, IsABreakdownWithItsCause) {
  const auto outcome = [](double first, double second, Preconditioner preconditioner = Preconditioner::none) {
    std::vector<double> x(2);
    const CgResult result =
        CgSolver(CsrMatrix<double>(2, 2, {0, 1, 2}, {0, 1}, {first, second}), preconditioner)
            .solve(std::vector<double>{1, 1}, x);
    return result.status == CgStatus::breakdown ? result.reason : "no breakdown";
  };
  EXPECT_EQ(outcome(1, 2), "no breakdown");
  EXPECT_THAT(outcome(1, -2), HasSubstr("negative in iteration 1"));
  EXPECT_THAT(outcome(0, 0), HasSubstr("zero in iteration 1"));
  EXPECT_THAT(outcome(1, NAN), HasSubstr("not finite"));
  EXPECT_THAT(outcome(1, 0, Preconditioner::jacobi), HasSubstr("row 2, counted from 1, has 0"));
}

TEST(CgOutcome, OfNoRightHandSideIsZero) {
  std::vector<double> x{NAN, 1};
  EXPECT_TRUE(CgSolver<double>({2, 1}).solve(std::vector<double>(2), x));
  EXPECT_THAT(x, testing::Each(0));
  EXPECT_TRUE(CgSolver<double>({0, 5}).solve({}, {}));
}

TEST(CgArguments, AreChecked) {
  CgSolver<double> solver({2, 1});
  std::vector<double> two(2), other(2), three(3);
  EXPECT_THAT(refusal_of([&] { solver.solve(three, two); }), HasSubstr("b has 3"));
  EXPECT_THAT(refusal_of([&] { solver.solve(two, three); }), HasSubstr("x has 3"));
  EXPECT_THAT(refusal_of([&] { solver.solve(two, two); }), HasSubstr("overlap"));
  EXPECT_THAT(refusal_of([&] { solver.solve(two, other, {.tolerance = -1}); }), HasSubstr("tolerance"));
  EXPECT_THAT(refusal_of([] { return CgSolver(CsrMatrix<double>(1, 2, {0, 0}, {}, {})); }),
              HasSubstr("square"));
}

}  // namespace
}  // namespace rafter::kernels
