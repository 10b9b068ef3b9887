#include "rafter/dense.hpp"

#include "kernels/dense/reference.hpp"
#include "kernels/each_target.hpp"
#include "kernels/padded_matrix.hpp"
#include "rafter/verify.hpp"
#include "support/blas.hpp"

namespace rafter::kernels {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Dense : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(, Dense, OnEachTarget::targets(), OnEachTarget::target_name);

struct Product {
  size_t rows, cols, depth;
};

template <class T>
Tolerance tolerance_for(size_t depth) {
  return {.absolute = static_cast<double>(depth + 8) * std::numeric_limits<T>::epsilon()};
}

// In all eight combinations of layouts.
template <class T, class Peer>
void expect_gemm(Product shape, const Peer& peer) {
  constexpr std::pair<T, T> factors[]{{1, 0}, {0.7, 1}, {-1.3, 0.4}};
  const auto [rows, cols, depth] = shape;
  for (size_t way = 0; way < 8; ++way) {
    const auto [alpha, beta] = factors[(way + rows) % 3];
    PaddedMatrix<T> a(rows, depth, 1, both_layouts[way % 2]), b(depth, cols, 2, both_layouts[way / 2 % 2]),
        c(rows, cols, 3, both_layouts[way / 4]), expected(rows, cols, 3, both_layouts[way / 4]);
    gemm(alpha, a.view, b.view, beta, c.view);
    peer(alpha, a.view, b.view, beta, expected.view);
    ASSERT_TRUE(verify(c.values, expected.values, tolerance_for<T>(depth)))
        << rows << " x " << cols << " x " << depth << ", " << way;
  }
}

template <class T, class Peer>
void expect_gemv(size_t rows, size_t cols, const Peer& peer) {
  for (const MatrixLayout layout : both_layouts) {
    for (const auto& [alpha, beta] : {std::pair<T, T>{1, 0}, {0.7, 1}, {-1.3, 0.4}}) {
      const PaddedMatrix<T> a(rows, cols, 1, layout);
      const Array<T> x = random_array<T>(cols, 2);
      Array<T> y = random_array<T>(rows + 20, 3), expected = random_array<T>(rows + 20, 3);
      gemv(alpha, a.view, x, beta, std::span(y).subspan(1, rows));
      peer(alpha, a.view, x, beta, std::span(expected).subspan(1, rows));
      ASSERT_TRUE(verify(y, expected, tolerance_for<T>(cols))) << rows << " x " << cols;
    }
  }
}

TEST(DenseByHand, TheReferenceAndTheLibraryAgreeWithIt) {
  const std::vector<double> a{1, 2, 3, 4, 5, 6}, x{1, 0, -2};
  std::vector<double> c{1, 1, 1, 1}, y{10, 20};
  const MatrixView view(a, 2, 3);
  reference::gemm<double>(2, view, view.transposed(), -1, {c, 2, 2});
  EXPECT_THAT(c, ElementsAre(27, 63, 63, 153));
  gemm(-2, view, view.transposed(), 1, {c, 2, 2});
  EXPECT_THAT(c, ElementsAre(-1, -1, -1, -1));
  gemv(2, view, x, 0.5, y);
  EXPECT_THAT(y, ElementsAre(-5, -6));
}

TEST_P(Dense, GemmMeetsTheReferenceAndWritesNothingElse) {
  std::vector<Product> shapes{{0, 3, 2},      {3, 0, 2},    {3, 2, 0},   {597, 43, 29},
                              {5, 1100, 400}, {2100, 5, 3}, {1, 1, 2000}};
  for (size_t size = 1; size < 60; ++size) shapes.push_back({size % 19 + 1, size, size % 11 + 1});
  for (const Product shape : shapes) {
    expect_gemm<float>(shape, reference::gemm<float>);
    expect_gemm<double>(shape, reference::gemm<double>);
  }
}

TEST_P(Dense, GemvMeetsTheReferenceAndWritesNothingElse) {
  std::vector<std::pair<size_t, size_t>> shapes{{0, 3},      {3, 0},      {597, 143},
                                                {5, 20'000}, {20'000, 5}, {3100, 210}};
  for (size_t size = 1; size < 40; ++size) shapes.emplace_back(size, size * 7 % 41);
  for (const auto& [rows, cols] : shapes) {
    expect_gemv<float>(rows, cols, reference::gemv<float>);
    expect_gemv<double>(rows, cols, reference::gemv<double>);
  }
}

template <class T>
void expect_as_blas(void* library) {
  const support::Blas<T> blas(library);
  expect_gemm<T>({203, 431, 397}, [&](auto... arguments) { blas.gemm(arguments...); });
  expect_gemv<T>(597, 431, [&](auto&&... arguments) { blas.gemv(arguments...); });
}

TEST(DenseAgainstOpenBlas, Agrees) {
  void* library = dlopen("libopenblas.so.0", RTLD_NOW);
  if (library == nullptr) GTEST_SKIP() << "OpenBLAS is not installed";
  expect_as_blas<float>(library);
  expect_as_blas<double>(library);
}

TEST_P(Dense, ReadsNoOperandWhoseFactorIsZero) {
  constexpr size_t order = 53;
  const std::vector<float> ones(order * order, 1), invalid(order * order, NAN);
  std::vector<float> c = invalid, y(order, NAN);
  gemm(1, {ones, order, order}, {ones, order, order}, 0, {c, order, order});
  gemm(0, {invalid, order, order}, {invalid, order, order}, 2, {c, order, order});
  EXPECT_THAT(c, testing::Each(2 * order));
  gemv(1, {ones, order, order}, {ones.data(), order}, 0, y);
  gemv(0, {invalid, order, order}, {invalid.data(), order}, 2, y);
  EXPECT_THAT(y, testing::Each(2 * order));
}

TEST_P(Dense, KeepsAnInfinityToItsRow) {
  PaddedMatrix<double> a(21, 13, 1), b(13, 29, 2), c(21, 29, 3), expected(21, 29, 3);
  a.view(20, 12) = INFINITY;
  gemm(1, a.view, b.view, 1, c.view);
  reference::gemm<double>(1, a.view, b.view, 1, expected.view);
  EXPECT_TRUE(verify(c.values, expected.values, tolerance_for<double>(13)));
}

TEST(DenseArguments, MayBeBlocksOfOneMatrix) {
  std::vector<double> values{0, 2, 3, 10};
  const MatrixView all(values, 2, 2);
  gemm(-1, all.block(1, 0, 1, 1), all.block(0, 1, 1, 1), 1, all.block(1, 1, 1, 1));
  EXPECT_EQ(values[3], 4);
}

TEST(DenseArguments, AreRefusedByName) {
  std::vector<double> a(12), b(12), c(12);
  EXPECT_THAT(refusal_of([&] { gemm(1, {a, 2, 3}, {b, 4, 2}, 0, {c, 2, 2}); }),
              HasSubstr("gemm: b is 4 x 2, and must be 3 x 2"));
  EXPECT_THAT(refusal_of([&] { gemm(1, {a, 2, 3}, {b, 3, 2}, 0, {c, 2, 3}); }),
              HasSubstr("gemm: c is 2 x 3"));
  EXPECT_THAT(refusal_of([&] { gemm(1, {a, 2, 2}, {b, 2, 2}, 0, {b, 2, 2}); }), HasSubstr("b and c overlap"));
  EXPECT_THAT(refusal_of([&] { gemv(1, {a, 1, 3}, b, 0, {c.data(), 1}); }), HasSubstr("gemv: x has 12"));
  EXPECT_THAT(refusal_of([&] { gemv(1, {a, 1, 12}, b, 0, c); }), HasSubstr("gemv: y has 12"));
  EXPECT_THAT(refusal_of([&] { gemv(1, {a, 1, 12}, b, 0, {&a[5], 1}); }), HasSubstr("a and y overlap"));
}

}  // namespace
}  // namespace rafter::kernels
