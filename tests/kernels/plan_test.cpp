#include "kernels/each_target.hpp"
#include "kernels/matrices.hpp"
#include "kernels/sparse/generators.hpp"
#include "kernels/sparse/reference.hpp"

namespace rafter::kernels {
namespace {

using testing::HasSubstr;

void expect_plan(const CsrView<double>& a, const std::string& description) {
  const SpmvPlan plan(a);
  EXPECT_THAT(plan.description(), HasSubstr(description));
  EXPECT_LE(plan.bytes(), 1.5 * a.bytes());
  const Array<double> x = random_array<double>(a.cols(), 1);
  Array<double> y(a.rows());
  plan.multiply(2, x, 0, y);
  EXPECT_TRUE(reference::Product<double>(2, a, x).verify(y)) << description;
}

TEST(Plan, ChoosesByThePattern) {
  expect_plan(generate<double, int32_t>(stencil_27(20)), "27 diagonals");
  expect_plan(generate<double, int32_t>(stencil_5(70), Values::positive_definite),
              "3 of 5 symmetric diagonals");
  expect_plan(generate<double, int32_t>(finite_elements(9)), "3x3 blocks");
  expect_plan(generate<double, int32_t>(random_band(20'000)), "with 16-bit offsets");
  expect_plan(
      matrix_with<double>(20'000, 4'000'000, [](size_t row) { return any_columns(row, 12, 4'000'000); }),
      "tiles");
  expect_plan(
      matrix_with<double>(3, 9000, [](size_t row) { return any_columns(row, row == 1 ? 2000 : 1, 9000); }),
      "CSR");
}

TEST(Plan, KeepsBothTrianglesIfOneValueDiffers) {
  auto a = generate<double, int32_t>(stencil_5(70), Values::positive_definite);
  a.writable_values()[a.nnz() - 2] *= 2;
  expect_plan(a, "5 diagonals");
}

TEST(Plan, CountsOnlyOneTriangleOfSymmetricDiagonals) {
  const Sparsity holed_band{"", 5000, [](size_t row, std::vector<size_t>& columns) {
                              for (size_t column = row - std::min<size_t>(row, 10);
                                   column <= std::min<size_t>(row + 10, 4999); ++column) {
                                if (column == row || random_share(row + column, row * column) < 0.7)
                                  columns.push_back(column);
                              }
                            }};
  expect_plan(generate<double, int32_t>(holed_band, Values::positive_definite), "11 of 21 symmetric");
  expect_plan(generate<double, int32_t>(holed_band), "SELL");
}

static_assert(std::is_constructible_v<CsrView<double>, CsrMatrix<double>&> &&
              !std::is_constructible_v<CsrView<double>, CsrMatrix<double>>);

TEST(Plan, OutlivesItsMatrix) {
  for (const SpmvFormat format :
       {SpmvFormat::csr, SpmvFormat::blocked, SpmvFormat::sell, SpmvFormat::diagonals, SpmvFormat::tiles}) {
    std::vector<float> values{1, 2, 3, 4, 5, 6}, y{1, 1, 1};
    const std::vector<int64_t> starts{0, 2, 5, 6}, columns{0, 2, 0, 1, 2, 2};
    const SpmvPlan plan(CsrView(3, 3, starts, columns, values), format);
    std::ranges::fill(values, 0);
    plan.multiply(1, std::vector<float>{1, 2, 3}, 10, y);
    EXPECT_EQ(plan.format(), format);
    EXPECT_THAT(y, testing::ElementsAre(17, 36, 28));
  }
}

TEST(Plan, RefusesAFormatThatDoesNotSuit) {
  EXPECT_THAT(
      refusal_of([] { return SpmvPlan(generate<double, int32_t>(random_band(500)), SpmvFormat::diagonals); }),
      HasSubstr("'diagonals' does not suit"));
  const CsrMatrix<std::complex<double>> complex(1, 1, {0, 1}, {0}, {1});
  EXPECT_THAT(refusal_of([&] { return SpmvPlan(complex, SpmvFormat::sell); }), HasSubstr("no complex"));
}

TEST(SpmvArguments, InvalidCsrArraysThrow) {
  const auto refusal = [](size_t rows, std::vector<int32_t> starts, std::vector<int32_t> columns) {
    return refusal_of([&] { return CsrView<double>(rows, 3, starts, columns, std::vector<double>(2)); });
  };
  EXPECT_EQ(refusal(2, {0, 1, 2}, {0, 2}), "nothing was thrown");
  EXPECT_THAT(refusal(2, {0, 2}, {0, 2}), HasSubstr("row_starts has 2 elements, and needs 3"));
  EXPECT_THAT(refusal(SIZE_MAX, {}, {0, 2}), HasSubstr("row_starts has 0"));
  EXPECT_THAT(refusal(2, {1, 1, 2}, {0, 2}), HasSubstr("count from 0"));
  EXPECT_THAT(refusal(2, {0, 3, 2}, {0, 2}), HasSubstr("row_starts[2] is 2"));
  EXPECT_THAT(refusal(2, {0, 1, 3}, {0, 2}), HasSubstr("ends with 3"));
  EXPECT_THAT(refusal(2, {0, 1, 2}, {0}), HasSubstr("columns has 1"));
  EXPECT_THAT(refusal(2, {0, 1, 2}, {0, 3}), HasSubstr("columns[1] is 3"));
  EXPECT_THAT(refusal(2, {0, 1, 2}, {-1, 2}), HasSubstr("columns[0] is -1"));
}

TEST(SpmvArguments, MismatchedOrOverlappingVectorsThrow) {
  const CsrMatrix<double> a(2, 3, {0, 1, 2}, {0, 2}, {1, 1});
  std::vector<double> two(2, 1), three(3, NAN), other(3);
  EXPECT_THAT(refusal_of([&] { spmv(1, a, two, 0, three); }), HasSubstr("x has 2 elements, and needs 3"));
  EXPECT_THAT(refusal_of([&] { SpmvPlan(a).multiply(1, three, 0, other); }),
              HasSubstr("y has 3 elements, and needs 2"));
  EXPECT_THAT(refusal_of([&] { spmv(1, a, three, 0, std::span(three).last(2)); }), HasSubstr("overlap"));
  spmv(0, a, three, 2, two);
  EXPECT_THAT(two, testing::Each(2)) << "x is not read";
}

}  // namespace
}  // namespace rafter::kernels
