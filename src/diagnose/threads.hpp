// What the rules about idle threads share.
#pragma once

#include "diagnose/subject.hpp"

namespace rafter::diagnose {

// How many threads each process was seen to run side by side. 1 where rows run beside each other, since
// those that are missing from one row may then be busy in another.
int idle_team_size(const Profile& profile);

// Of a placed row, were `factor` times as many threads at work in it. Shared levels may not keep up.
double speedup_with_threads(const Subject& row, double factor);

}  // namespace rafter::diagnose
