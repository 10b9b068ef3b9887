#pragma once

#include "schema/profile.hpp"

namespace rafter::model {

// The same work on another machine: times, traffic and placements are modelled, and the notes say what that
// assumes. Throws UserError for a profile that is projected already, or if either machine lacks a peak or a
// DRAM bandwidth.
Profile project(const Profile& measured, const Machine& target);

}  // namespace rafter::model
