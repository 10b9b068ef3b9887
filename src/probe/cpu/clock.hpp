#pragma once

namespace rafter::probe {

// The calling core's clock right now, from the time that a chain of dependent one-cycle adds takes. The
// reading is over within a tenth of a millisecond, well before a core recovers from the load that it has just
// run.
double read_clock_hertz();

}  // namespace rafter::probe
