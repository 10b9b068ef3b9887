#include "rafter/vectors.hpp"

#include "kernels/core/random.hpp"
#include "kernels/each_target.hpp"
#include "kernels/vectors/reference.hpp"
#include "kernels/vectors/simd.hpp"
#include "rafter/verify.hpp"

namespace rafter::kernels {
namespace {

class Vectors : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(, Vectors, OnEachTarget::targets(), OnEachTarget::target_name);

// Every tail of the widest loop, and one size for several threads.
std::vector<size_t> vector_sizes() {
  std::vector<size_t> sizes{70'001};
  for (size_t size = 0; size < 150; ++size) sizes.push_back(size);
  return sizes;
}

template <class T>
void expect_updates(const std::function<void(T, std::span<const T>, T, std::span<T>)>& update) {
  for (const size_t size : vector_sizes()) {
    for (const auto& [a, b] : {std::pair<T, T>{0.7, 1}, {0.7, -0.4}, {-2, 0}, {0, 3}, {0, 0}}) {
      const size_t shift = size % 17;
      const Array<T> x = random_array<T>(size + 1, 1);
      Array<T> y = random_array<T>(size + 40, 2), expected = random_array<T>(size + 40, 2);
      update(a, std::span(x).subspan(1), b, std::span(y).subspan(shift, size));
      reference::axpby<T>(a, std::span(x).subspan(1), b, std::span(expected).subspan(shift, size));
      ASSERT_TRUE(verify(y, expected, {.absolute = 4 * std::numeric_limits<T>::epsilon()}))
          << size << " with " << a << ", " << b;
    }
  }
}

TEST_P(Vectors, AxpbyMeetsTheReferenceAndWritesNothingElse) {
  expect_updates<float>([](float a, auto x, float b, auto y) { b == 1 ? axpy(a, x, y) : axpby(a, x, b, y); });
  expect_updates<double>(
      [](double a, auto x, double b, auto y) { b == 1 ? axpy(a, x, y) : axpby(a, x, b, y); });
}

TEST_P(Vectors, SoDoStoresThatBypassTheCaches) {
  expect_updates<float>([](float a, auto x, float b, auto y) {
    vector_loops<float>().axpby(a, x.data(), b, y.data(), y.size(), true);
  });
  expect_updates<double>([](double a, auto x, double b, auto y) {
    vector_loops<double>().axpby(a, x.data(), b, y.data(), y.size(), true);
  });
}

template <class T>
void expect_dots() {
  for (const size_t size : vector_sizes()) {
    const Array<T> all_x = random_array<T>(size + 3, 1), y = random_array<T>(size, 2);
    const auto x = std::span(all_x).last(size);
    ASSERT_NEAR(dot(x, y), reference::dot<T>(x, y), 4 * std::sqrt(size) * std::numeric_limits<T>::epsilon())
        << size;
  }
}

TEST_P(Vectors, DotMeetsTheReference) {
  expect_dots<float>();
  expect_dots<double>();
}

TEST_P(Vectors, LongOnesAreGoneThroughWhole) {
  omp_set_num_threads(1);
  constexpr size_t size = 600'011;
  const Array<double> x = random_array<double>(size, 1);
  Array<double> y = random_array<double>(size + 1, 2), expected = random_array<double>(size + 1, 2);
  EXPECT_NEAR(dot(x, std::span(y).last(size)), reference::dot<double>(x, std::span(y).last(size)), 1e-10);
  axpy(0.5, x, std::span(y).last(size));
  reference::axpby<double>(0.5, x, 1, std::span(expected).last(size));
  EXPECT_TRUE(verify(y, expected, {.ulps = 1}));
}

TEST_P(Vectors, AFactorOfZeroHidesNan) {
  const std::vector<double> nans(37, NAN), twos(37, 2);
  std::vector<double> y = nans;
  axpby(1.5, twos, 0.0, y);
  axpy(0.0, nans, y);
  EXPECT_THAT(y, testing::Each(3));
  EXPECT_TRUE(std::isnan(dot(nans, twos)));
}

TEST(VectorArguments, AreChecked) {
  std::vector<double> x{1, 2, 3}, y{4, 5, 6};
  EXPECT_EQ(dot(x, y), 32);
  axpy(2.0, x, x);
  EXPECT_THAT(x, testing::ElementsAre(3, 6, 9));
  EXPECT_THAT(refusal_of([&] { axpy(1.0, x, std::span(y).first(2)); }),
              testing::HasSubstr("has 2 elements, and needs 3"));
  EXPECT_THROW(dot(x, std::span(y).first(2)), std::invalid_argument);
  EXPECT_THAT(refusal_of([&] { axpy(1.0, std::span(x).first(2), std::span(x).last(2)); }),
              testing::HasSubstr("overlap"));
}

}  // namespace
}  // namespace rafter::kernels
