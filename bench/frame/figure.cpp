#include "frame/figure.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "base/statistics.hpp"

namespace rafter::bench {

Comparison compare(std::span<const double> rafter, std::span<const double> peer) {
  if (rafter.size() != peer.size()) throw std::invalid_argument("the two sides ran different rounds");
  std::vector<double> quotients(rafter.size());
  std::ranges::transform(rafter, peer, quotients.begin(), std::divides());
  return {median(rafter), median(peer), median(quotients), spread(quotients)};
}

Comparison compare(double rafter, double peer) { return {rafter, peer, rafter / peer, 0}; }

Comparison furthest_from(std::span<const double> rafter, double truth) {
  Comparison furthest =
      compare(std::ranges::max(rafter, {}, [&](double value) { return std::abs(value - truth); }), truth);
  furthest.spread = spread(rafter);
  return furthest;
}

Comparison interleave(int rounds, const std::function<double()>& rafter,
                      const std::function<double()>& peer) {
  std::vector<double> rafter_values;
  std::vector<double> peer_values;
  for (int round = 0; round < rounds; ++round) {
    // Whichever goes second finds the clock and the page cache warm, so they take turns at it.
    const bool peer_first = round % 2 == 0;
    if (peer_first) peer_values.push_back(peer());
    rafter_values.push_back(rafter());
    if (!peer_first) peer_values.push_back(peer());
  }
  return compare(rafter_values, peer_values);
}

bool Figure::meets_goal() const {
  if (goal.kind == Goal::Kind::none) return true;
  if (goal.kind == Goal::Kind::at_least) return measured.quotient >= goal.limit;
  if (goal.kind == Goal::Kind::at_most) return measured.quotient <= goal.limit;
  return std::abs(measured.quotient - 1) <= goal.limit;
}

double Figure::ratio() const {
  if (goal.kind == Goal::Kind::at_least) return measured.quotient;
  if (goal.kind == Goal::Kind::at_most) return 1 / measured.quotient;
  return std::min(measured.quotient, 1 / measured.quotient);
}

}  // namespace rafter::bench
