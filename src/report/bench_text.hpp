// The words and tables that every view of `rafter bench` shows.
#pragma once

#include "report/terminal/table.hpp"
#include "schema/bench.hpp"

namespace rafter::report {

std::string bench_summary(const Bench& bench);
std::string ladder_title(const Ladder& ladder);
// What was solved, and what the matrix is like.
std::vector<std::string> input_sentences(const Ladder& ladder);
std::string pattern_caption(const MatrixSummary& matrix);

// The rungs; then, where there are any, their formats and their loops.
std::vector<terminal::Table> ladder_tables(const Ladder& ladder);
terminal::Table sweep_table(const Ladder& ladder);

std::string about_bench();
std::string about_ladder_chart();

}  // namespace rafter::report
