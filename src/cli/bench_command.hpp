#pragma once

#include <memory>

#include "cli/command.hpp"
#include "cli/outputs.hpp"
#include "schema/bench.hpp"

namespace rafter::cli {

inline constexpr const char* bench_summary = "Time each step from a naive kernel to a tuned one";

// It hands over to libexec/rafter/bench, whose main is bench_main.cpp. OpenMP's library must stay out of
// `rafter` itself: as it loads, OMP_PROC_BIND makes it pin the process, and so every program that this
// starts.
std::unique_ptr<Command> make_bench_command();

void show_bench(const Bench& bench, const Outputs& outputs);

}  // namespace rafter::cli
