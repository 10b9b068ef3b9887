#include "kernels/core/matrices.hpp"
#include "kernels/core/random.hpp"
#include "kernels/each_target.hpp"

namespace rafter::kernels {
namespace {

using testing::HasSubstr;

TEST(MatrixView, FindsElementsInBothLayouts) {
  const std::vector<int> values{1, 2, 3, 0, 4, 5, 6};
  const MatrixView a(values, 2, 3, MatrixLayout::row_major, 4);
  EXPECT_EQ(a(1, 0), 4);
  EXPECT_EQ(a.transposed()(2, 1), 6);
  EXPECT_EQ(a.block(1, 1, 1, 2)(0, 1), 6);
  EXPECT_EQ(MatrixView(values, 3, 2, MatrixLayout::column_major, 4)(2, 0), 3);
}

TEST(MatrixView, RefusesWhatDoesNotFit) {
  std::vector<float> values(7);
  EXPECT_THAT(refusal_of([&] { MatrixView(values, 2, 4); }),
              HasSubstr("values has 7 elements, and this matrix needs 8"));
  EXPECT_THAT(refusal_of([&] { MatrixView(values, 2, 3, MatrixLayout::row_major, 2); }),
              HasSubstr("leading_dimension is 2"));
  EXPECT_THAT(refusal_of([&] { MatrixView(values, size_t{1} << 63, 2); }), HasSubstr("values has 7"));
  EXPECT_THAT(refusal_of([&] { MatrixView(values, 2, 3).block(0, 2, 1, 2); }),
              HasSubstr("2 columns from 2 on"));
}

TEST(MatrixView, OverlapsOnlyWhereAnElementIsShared) {
  std::vector<char> memory(200);
  for (uint64_t trial = 0; trial < 2000; ++trial) {
    std::vector<int> users(memory.size());
    const auto some_rows = [&](uint64_t seed) {
      const auto below = [&](uint64_t which, size_t limit) {
        return random_bits(seed + which, trial) % limit;
      };
      const size_t start = below(0, 40), count = below(1, 6), width = below(2, 5),
                   stride = width + below(3, 12);
      for (size_t i = 0; i < count * width; ++i) ++users[start + i / width * stride + i % width];
      return Rows<const char>{&memory[start], count, width, stride};
    };
    const Rows<const char> first = some_rows(10), second = some_rows(20);
    ASSERT_EQ(share_bytes(first, second), std::ranges::max(users) == 2) << trial;
  }
}

}  // namespace
}  // namespace rafter::kernels
