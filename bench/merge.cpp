#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "frame/benchmark.hpp"
#include "ranks/folder_merge.hpp"
#include "schema/machine_json.hpp"
#include "support/profiling.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::bench {
namespace {

// With the long names, callers and callees of a C++ solver.
Loop generated_loop(int row, std::mt19937& random) {
  const double seconds = std::uniform_real_distribution(50.0, 60.0)(random) / (row + 1);
  const auto count = static_cast<uint64_t>(seconds * 1e9);
  const auto place = [](int number) {
    return SourcePlace{
        fmt::format("solver::Operator<double, 3>::apply_stage_{}(Field const&, Field&) const", number),
        fmt::format("/home/user/solver/src/operators/stage_{}.cpp", number), 40 + number};
  };
  const Traffic traffic{
      {{Level::l2, {4 * count, count}}, {Level::l3, {2 * count, count}}, {Level::dram, {count, count}}},
      0.01};
  return {
      .id = fmt::format("solver+{:#x}", 0x1000 * (row + 1)),
      .place = place(row),
      .last_line = 60 + row,
      .module = "/home/user/solver/build/solver",
      .address = 0x1000U * (row + 1),
      .samples = count / 1'000'000,
      .seconds = seconds,
      .thread_seconds = seconds,
      .work = Work{.instructions = 6 * count,
                   .flops_by_class = {{{Precision::fp64, 64}, count}, {{Precision::fp64, 256}, 3 * count}},
                   .fma_flops = 2 * count,
                   .load_bytes = 8 * count,
                   .store_bytes = 2 * count},
      .count_error = 0.01,
      .footprint = Footprint{count / 100, count / 100},
      .traffic = traffic,
      .streams = std::vector<Stream>(
          row < 8 ? 4 : 0,
          {.loads = true, .access_bytes = 8, .accesses = count, .stride_bytes = 8, .traffic = traffic}),
      .callers = {{place(row + 1), 0.7}, {place(row + 2), 0.3}},
      .callees = {{"exp", seconds / 10}}};
}

Profile generated_profile(std::mt19937& random) {
  constexpr int rows = 105;
  Profile profile{.command = {"./solver", "input.dat"}, .total = {.work = Work{}, .coverage = 0.99}};
  for (int row = 0; row < rows; ++row) {
    if (random() % 20 == 0) continue;
    const Loop& loop = profile.loops.emplace_back(generated_loop(row, random));
    profile.total.thread_seconds += loop.thread_seconds;
    profile.total.samples += loop.samples;
    profile.total.work->add(*loop.work);
  }
  profile.other = {{.kind = OtherKind::mpi, .thread_seconds = 30}};
  profile.total.seconds = profile.total.thread_seconds += 30;
  return profile;
}

// `rafter report FOLDER` does what the merging rank does. Gives the median round.
support::Outcome merge_generated_ranks(int count, const Machine& machine) {
  constexpr int ranks_per_node = 16;
  const support::ScratchFolder scratch;
  const ranks::Folder folder(scratch.path());
  std::mt19937 random(count);
  for (int rank = 0; rank < count; ++rank) {
    const std::string node = fmt::format("node{}", rank / ranks_per_node);
    if (rank % ranks_per_node == 0) folder.save_roofs(node, {machine});
    folder.save_part({rank, count, node, generated_profile(random)});
  }
  std::array<support::Outcome, 3> rounds;
  for (support::Outcome& round : rounds)
    round = support::run_checked({RAFTER_COMMAND, "report", folder.path(), "--json", scratch / "all.json"});
  std::ranges::sort(rounds, {}, &support::Outcome::seconds);
  if (support::read_profile(scratch / "all.json").ranks->profiled != count)
    throw std::runtime_error("the merged profile lacks some ranks");
  return rounds[1];
}

void measure_merge(const Record& record) {
  const std::string document = support::run_checked({RAFTER_COMMAND, "machine", "--json", "-"}).output;
  const Machine machine = machine_from_json(json::Field::parse(document, "the machine"));
  const support::Outcome quarter = merge_generated_ranks(256, machine),
                         whole = merge_generated_ranks(1024, machine);
  const auto add = [&](const char* name, const char* peer, const char* unit, Comparison measured,
                       double most) {
    record({.case_name = name,
            .threads = ranks::reading_threads(),
            .peer = peer,
            .unit = unit,
            .measured = measured,
            .goal = Goal::at_most(most)});
  };
  add("1,024 ranks, time", "the limit", "s", compare(whole.seconds, 5), 1);
  add("1,024 ranks, memory", "the limit", "MB", compare(whole.peak_mbytes, 500), 1);
  add("1,024 ranks, growth of time", "4 x 256 ranks", "s", compare(whole.seconds, 4 * quarter.seconds), 1.2);
  add("1,024 ranks, growth of memory", "4 x 256 ranks", "MB",
      compare(whole.peak_mbytes, 4 * quarter.peak_mbytes), 1);
}

const Registration merge_benchmark("merge", "merging the profiles of 1,024 generated ranks", measure_merge);

}  // namespace
}  // namespace rafter::bench
