#pragma once

#include <string>
#include <vector>

#include "schema/profile.hpp"

namespace rafter::compare {

// Why the gate gives no answer. Both are clauses, as for a UserError.
struct Refusal {
  std::string cause;
  std::string remedy;
};

// What, other than the code, may have changed the counts or the traffic from one run to the other.
std::vector<Refusal> differences_of(const Profile& before, const Profile& after, bool traffic_matters);

// The row ends by the clock or at a signal, so its counts follow the machine's speed.
bool has_unsteady_work(const Loop& loop);

}  // namespace rafter::compare
