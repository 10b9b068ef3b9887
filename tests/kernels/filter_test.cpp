#include "rafter/filter.hpp"

#include "kernels/each_target.hpp"
#include "kernels/filter/reference.hpp"
#include "kernels/filter/simd.hpp"
#include "kernels/padded_matrix.hpp"
#include "rafter/verify.hpp"

namespace rafter::kernels {
namespace {

class Filter : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(, Filter, OnEachTarget::targets(), OnEachTarget::target_name);

TEST(FilterByHand, CountsTheNearestPixelAgainBeyondAnEdge) {
  const std::vector<double> in{9, 0, 0, 0, 0, 18};
  std::vector<double> out(6);
  average_3x3({in, 2, 3}, {out, 2, 3});
  EXPECT_THAT(out, testing::Pointwise(testing::DoubleEq(), {4.0, 4.0, 4.0, 2.0, 5.0, 8.0}));
}

template <class T>
void expect_averages(size_t rows, size_t cols, MatrixLayout layout, bool streams) {
  PaddedMatrix<T> in(rows, cols, 1, layout), out(rows, cols, 2, layout), expected(rows, cols, 2, layout);
  in.view(rows / 2, cols / 2) = NAN;
  const Rows<T> image = stored_rows(in.view);
  streams ? filter_loop<T>()(image, stored_rows(out.view), {0, image.count}, true)
          : average_3x3(in.view, out.view);
  reference::average_3x3<T>(image, stored_rows(expected.view));
  EXPECT_TRUE(verify(out.values, expected.values, {.absolute = 2 * std::numeric_limits<T>::epsilon()}))
      << rows << " x " << cols;
}

TEST_P(Filter, MeetsTheReferenceAndWritesNothingElse) {
  for (const size_t rows : {1, 2, 3, 4, 9, 597}) {
    for (const size_t cols : {1, 2, 15, 16, 17, 18, 33, 43, 77, 125}) {
      for (const MatrixLayout layout : both_layouts) {
        for (const bool streams : {false, true}) {
          expect_averages<float>(rows, cols, layout, streams);
          expect_averages<double>(rows, cols, layout, streams);
        }
      }
    }
  }
}

TEST(FilterArguments, AreRefusedByName) {
  using testing::HasSubstr;
  std::vector<float> in(6), out(6);
  EXPECT_THAT(refusal_of([&] { average_3x3({in, 2, 3}, {out, 3, 2}); }), HasSubstr("out is 3 x 2"));
  EXPECT_THAT(refusal_of([&] { average_3x3({in, 2, 3}, {in, 2, 3}); }), HasSubstr("in and out overlap"));
  EXPECT_THAT(refusal_of([&] { average_3x3({in, 2, 3}, {out, 2, 3, MatrixLayout::column_major}); }),
              HasSubstr("layouts"));
}

}  // namespace
}  // namespace rafter::kernels
