#pragma once

#include <optional>

#include "model/roofs.hpp"
#include "schema/placement.hpp"
#include "schema/work.hpp"

namespace rafter::model {

// A precision that matters in this work and that the machine has no roof for.
std::optional<Precision> precision_without_roof(const Work& work, const Roofs& roofs);

// The roof for work done in `seconds`; mixed precisions are weighted by the time that each needs at its own
// roof. Empty without FLOPs.
std::optional<ComputeLimit> compute_limit(const Work& work, double seconds, const Roofs& roofs);

// What the work's own vector widths and use of FMA allow. Empty without FLOPs.
std::optional<Ceiling> instruction_ceiling(const Work& work, double seconds, const Roofs& roofs);

// The ceiling of one dependent chain, if the work is scalar and runs at just that rate.
std::optional<Ceiling> matching_chain(const Work& work, double seconds, const Roofs& roofs);

}  // namespace rafter::model
