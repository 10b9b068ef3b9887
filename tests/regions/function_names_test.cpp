#include "profile/regions/function_names.hpp"

#include <gmock/gmock.h>

namespace rafter::profile {
namespace {

TEST(FunctionNames, MatchAsUsersWriteThem) {
  const std::string step = "solver::Sweep<double, 3>::step";
  for (const char* wanted :
       {"step", "Sweep::step", "::solver::Sweep::step", "Sweep<double,3>::step", "step(long) const"})
    EXPECT_EQ(match_function(wanted, step), NameMatch::exact) << wanted;
  for (const char* wanted : {"tep", "Sweep", "other::step", "Sweep<float,3>::step", "()"})
    EXPECT_EQ(match_function(wanted, step), NameMatch::none) << wanted;
  EXPECT_EQ(match_function("a::f", "a::(anonymous namespace)::f[abi:cxx11]"), NameMatch::exact);
  EXPECT_EQ(match_function("_ZN1a1fEi", "a::f"), NameMatch::exact);
  EXPECT_EQ(match_function("f", "f::lambda"), NameMatch::exact);
  EXPECT_EQ(match_function("operator()", "Kernel<int>::operator()"), NameMatch::exact);
  EXPECT_EQ(match_function("operator<", "Key::operator<<"), NameMatch::none);
}

TEST(FunctionNames, FortransMatchLoosely) {
  EXPECT_EQ(match_function("Relax", "smoother::relax"), NameMatch::loose);
  EXPECT_EQ(match_function("DGEMM", "dgemm_"), NameMatch::loose);
}

TEST(FunctionNames, TheLikestComeFirst) {
  EXPECT_THAT(by_likeness("swep", {"main", "init", "grid::sweep<2>"}),
              testing::ElementsAre("grid::sweep<2>", "main", "init"));
}

}  // namespace
}  // namespace rafter::profile
