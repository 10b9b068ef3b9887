#include "base/statistics.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace rafter {

TEST(Statistics, QuantilesInterpolate) {
  const std::vector<double> values{40, 10, 30, 20};
  EXPECT_DOUBLE_EQ(quantile(values, 0), 10);
  EXPECT_DOUBLE_EQ(median(values), 25);
  EXPECT_DOUBLE_EQ(quantile(values, 1), 40);
}

TEST(Statistics, OneLuckySampleMovesNeitherMedianNorSpread) {
  const std::vector<double> values{9, 10, 11, 8, 200};
  EXPECT_DOUBLE_EQ(median(values), 10);
  EXPECT_DOUBLE_EQ(spread(values), 0.2);
}

TEST(Statistics, NoValuesIsAnError) { EXPECT_THROW(median({}), std::invalid_argument); }

}  // namespace rafter
