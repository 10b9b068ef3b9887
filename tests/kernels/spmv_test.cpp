// Holds every way to multiply to the reference.
#include <map>
#include <numeric>

#include "kernels/each_target.hpp"
#include "kernels/matrices.hpp"
#include "kernels/sparse/formats/formats.hpp"
#include "kernels/sparse/plain.hpp"
#include "kernels/sparse/reference.hpp"

namespace rafter::kernels {
namespace {

using Columns = std::vector<size_t>;

struct Shape {
  const char* name;
  size_t rows;
  size_t cols;
  ColumnsOfRow columns;
};

Columns first_columns(size_t count) {
  Columns columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

const Shape awkward_shapes[] = {
    {"no rows", 0, 7, {}},
    {"nothing at all", 0, 0, {}},
    {"no columns", 5, 0, [](size_t) { return Columns{}; }},
    {"no entries", 300, 300, [](size_t) { return Columns{}; }},
    {"one entry", 1, 1, [](size_t) { return Columns{0}; }},
    {"tall, with every length of row", 597, 43, [](size_t row) { return any_columns(row, row % 23, 43); }},
    {"wide", 43, 597, [](size_t row) { return any_columns(row, row % 5 * 9, 597); }},
    {"one dense row", 523, 17'011,
     [](size_t row) { return row == 261 ? first_columns(17'011) : any_columns(row, row % 2, 17'011); }},
    {"diagonals with holes", 1031, 1013,
     [](size_t row) {
       return row % 7 == 0 ? Columns{} : Columns{row - 300, row - 1, row, row, row + 2, row + 517};
     }},
    {"near, then beyond 16 bits", 530, 140'003,
     [](size_t row) {
       return row < 256 ? Columns{row + 70'000, row + 135'000} : any_columns(row, 3, 140'003);
     }},
    {"enough for threads", 6007, 6007,
     [](size_t row) { return Columns{row - 77, row - 1, row, row + row % 3, row + 77}; }},
};

template <class T, class Index>
std::map<std::string, FormatPointer<T>> formats_of(const CsrView<T, Index>& a) {
  std::map<std::string, FormatPointer<T>> formats;
  formats["the caller's CSR"] = borrow_csr(a);
  formats["a copy of CSR"] = inspect_csr(a).build();
  formats["the plan"] = plan_format(a);
  if constexpr (Real<T>) {
    const auto add = [&](const std::string& name, const MaybeCandidate<T>& candidate) {
      if (candidate) formats[name] = candidate->build();
    };
    for (const size_t edge : block_edges)
      add("blocks of " + std::to_string(edge), inspect_blocks(a, INFINITY, edge));
    add("SELL", inspect_sell(a, INFINITY, ColumnOffsets::always_32_bits));
    add("short SELL", inspect_sell(a, INFINITY));
    add("diagonals", inspect_diagonals(a, INFINITY));
    add("tiles", inspect_tiles(a, INFINITY));
  }
  return formats;
}

// x and y are misaligned, and lie between NaNs that must be neither used nor changed.
template <class T, class Index>
void expect_products(const CsrView<T, Index>& a, bool has_odd_numbers, std::map<std::string, int>& tried) {
  Array<T> all_x = random_array<T>(a.cols() + 2, 1);
  all_x[0] = all_x[a.cols() + 1] = NAN;
  for (size_t i = 1; has_odd_numbers && i <= a.cols(); i += 41)
    all_x[i] = i % 3 == 0 ? NAN : i % 3 == 1 ? INFINITY : -INFINITY;
  const auto x = std::span<const T>(all_x).subspan(1, a.cols());
  const Array<T> old_y = random_array<T>(a.rows(), 2);
  const auto formats = formats_of(a);
  for (const auto& [alpha, beta] : {std::pair<T, T>{1, 0}, {-0.7, 1.3}}) {
    const reference::Product<T> expected(alpha, a, x, beta, old_y);
    std::vector<T> all_y(a.rows() + 4, T{NAN});
    const auto y = std::span(all_y).subspan(3, a.rows());
    for (const auto& [name, format] : formats) {
      std::ranges::copy(old_y, y.begin());
      if (beta == T{0}) std::ranges::fill(y, T{NAN});
      multiply(*format, alpha, x, beta, y);
      EXPECT_EQ(expected.verify(y).first_mismatch, std::nullopt) << name << ", beta " << beta;
      EXPECT_TRUE(std::isnan(std::real(all_y[2])) && std::isnan(std::real(all_y.back()))) << name;
      ++tried[name];
    }
    if (beta != T{0}) continue;
    std::ranges::fill(y, T{NAN});
    multiply_plainly(a, Windows(a.row_starts(), {}), x.data(), y.data());
    EXPECT_TRUE(expected.verify(y)) << "the plain loop";
  }
}

template <class T, class Index>
void expect_all_products(bool has_odd_numbers) {
  std::map<std::string, int> tried;
  for (const Shape& shape : awkward_shapes) {
    SCOPED_TRACE(shape.name);
    auto a = matrix_with<T, Index>(shape.rows, shape.cols, shape.columns);
    // Repeats of opposite sign would give an infinity or NaN, by whether they are summed first.
    for (T& value : a.writable_values()) value = has_odd_numbers ? std::abs(value) : value;
    expect_products<T, Index>(a, has_odd_numbers, tried);
  }
  EXPECT_EQ(tried.size(), Real<T> ? 11 : 3);
  EXPECT_THAT(tried, testing::Each(testing::Pair(testing::_, testing::Ge(10))));
}

class Spmv : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(, Spmv, OnEachTarget::targets(), OnEachTarget::target_name);

TEST_P(Spmv, EveryFormatMeetsTheReference) {
  expect_all_products<float, int32_t>(false);
  expect_all_products<double, int32_t>(false);
  expect_all_products<float, int64_t>(false);
  expect_all_products<double, int64_t>(false);
}

TEST_P(Spmv, PaddingSpreadsNoNanOrInfinity) {
  expect_all_products<float, int32_t>(true);
  expect_all_products<double, int32_t>(true);
}

TEST_P(Spmv, ComplexMatricesMeetTheReference) {
  expect_all_products<std::complex<float>, int64_t>(false);
  expect_all_products<std::complex<double>, int32_t>(false);
}

TEST_P(Spmv, AStoredZeroIsNoPadding) {
  const CsrMatrix<double> a(3, 6, {0, 1, 2, 3}, {0, 0, 1}, {0.0, -0.0, 2});
  const std::vector<double> x{INFINITY, 1, 1, 1, 1, 1};
  for (const auto& [name, format] : formats_of(a)) {
    std::vector<double> y(3);
    multiply<double>(*format, 1, x, 0, y);
    EXPECT_THAT(y, testing::ElementsAre(testing::IsNan(), testing::IsNan(), 2)) << name;
  }
}

TEST(SpmvReference, GivesWhatOneGetsByHandAndNothingElse) {
  const CsrMatrix<double> a(3, 3, {0, 2, 5, 6}, {0, 2, 0, 1, 2, 2}, {1, 2, 3, 4, 5, 6});
  const reference::Product<double> product(1, a, std::vector<double>{1, 2, 3});
  EXPECT_TRUE(product.verify(std::vector<double>{7, 26, 18}));
  EXPECT_FALSE(product.verify(std::vector<double>{7, 26, 18 + 1e-12}));

  using Complex = std::complex<double>;
  const CsrMatrix<Complex> c(1, 1, {0, 1}, {0}, {Complex(1, 2)});
  const reference::Product<Complex> complex_product({0, 1}, c, std::vector<Complex>{{3, 4}});
  EXPECT_TRUE(complex_product.verify(std::vector<Complex>{{-10, -5}}));
  EXPECT_FALSE(complex_product.verify(std::vector<Complex>{{-10, 5}}));
}

}  // namespace
}  // namespace rafter::kernels
