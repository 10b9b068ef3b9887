#pragma once

#include <functional>
#include <span>
#include <string>

namespace rafter::bench {

// Rafter's value and its peer's, from the same rounds.
struct Comparison {
  double rafter = 0;
  double peer = 0;
  double quotient = 0;  // Rafter's over the peer's: the median of the rounds' own quotients
  double spread = 0;    // of those quotients
};

// Element i of each side is from round i.
Comparison compare(std::span<const double> rafter, std::span<const double> peer);

// For a count or a limit, which needs no second round.
Comparison compare(double rafter, double peer);

// For an estimate, which must hold in every round.
Comparison furthest_from(std::span<const double> rafter, double truth);

// Takes the two measurements in turn, so that a drifting machine changes both alike.
Comparison interleave(int rounds, const std::function<double()>& rafter, const std::function<double()>& peer);

// What a comparison's quotient should be. It also tells which way is better.
struct Goal {
  enum class Kind { at_least, at_most, within, none };
  Kind kind = Kind::at_least;
  double limit = 1;

  static Goal at_least(double quotient) { return {Kind::at_least, quotient}; }
  static Goal at_most(double quotient) { return {Kind::at_most, quotient}; }
  static Goal none() { return {Kind::none}; }  // for two figures that need not agree
  static Goal within(double share) { return {Kind::within, share}; }
};

struct Figure {
  std::string case_name;
  int threads = 1;
  std::string peer;  // another tool, a plain run, a formula or a limit
  std::string unit;  // of both values
  Comparison measured;
  Goal goal;

  bool meets_goal() const;
  // Above 1 where Rafter is better. Where the two should agree, any difference puts it below 1.
  double ratio() const;
};

}  // namespace rafter::bench
