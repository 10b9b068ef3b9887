// What the rules about a row's instructions share.
#pragma once

#include "diagnose/time_model.hpp"

namespace rafter::diagnose {

// Of the FLOPs.
double scalar_share_of(const Work& work);

// The vectors with which the machine reaches its peak in the row's precision, and how many of the row's own
// operands they hold.
int widest_bits(const Subject& row);
double widening_of(const Subject& row);

// The row's main machine loop, if its instructions can be what the row waits for: neither its memory accesses
// nor anything that the limits do not know of accounts for most of its time.
const InnerLoop* core_bound_loop(const Subject& row);

// Whether nothing in the loop's code but its calls keeps its iterations from sharing vectors.
bool could_use_vectors(const Subject& row, const InnerLoop& inner);

// The limits once the loop's fusable multiplies are FMAs. Unchanged on a machine without FMA.
Limits with_fma(const Subject& row, const InnerLoop& inner, Limits limits);

// The loop as an optimiser would leave it: without calls, with its constants and variables in registers, and
// with one step and one branch.
InnerLoop optimised(InnerLoop inner);

// For a change to the loop's instructions: the time that is not traffic's shrinks as the core's limits do.
double speedup_of_core(const Subject& row, const InnerLoop& inner, const Limits& after);

// Of the row, where only the loop gains.
double speedup_of_part(const InnerLoop& inner, double speedup);

// The directive that has a loop vectorised, quoted, in the row's language.
std::string simd_directive(const Subject& row, const InnerLoop& inner);
// The flags that give the machine's widest vectors.
std::string vector_flags(const Subject& row);

}  // namespace rafter::diagnose
