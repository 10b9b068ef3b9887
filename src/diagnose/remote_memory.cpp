// A row that streams from the DRAM of another NUMA node.
#include <fmt/core.h>

#include <algorithm>

#include "diagnose/rules.hpp"
#include "diagnose/time_model.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {

std::optional<Advice> remote_memory(const Subject& row) {
  const double share = row.loop.remote_share.value_or(0);
  const auto local = row.roofs.find(Level::dram, Pattern::load);
  const auto remote = row.roofs.find(Level::dram, Pattern::load_remote);
  const Limits after = limits_of(row);
  if (share < 0.25 || !local || !remote || !after.level_seconds.contains(Level::dram)) return std::nullopt;

  double slowdown = 1 - share + share * local->gbytes_per_s / remote->gbytes_per_s;
  // Threads on all nodes with pages on one leave the other nodes' memory idle.
  const int nodes = std::max(row.machine.grant.numa_nodes, 1);
  const bool spans_nodes = row.loop.concurrency_per_node() > static_cast<double>(row.machine.threads) / nodes;
  if (spans_nodes) slowdown = std::max(slowdown, std::min<double>(1 / std::max(1 - share, 0.01), nodes));
  Limits before = after;
  before.level_seconds[Level::dram] *= slowdown;
  if (!explains_time(row, before.level_seconds[Level::dram])) return std::nullopt;
  return Advice{
      .evidence = fmt::format("{} is limited by DRAM, and {} of its accesses go to another NUMA node, which "
                              "delivers {} GB/s against {}.",
                              where(row.loop), format_share(share), format_number(remote->gbytes_per_s),
                              format_number(local->gbytes_per_s)),
      .change =
          "Have each thread be the first to write the data that it uses later, and pin the threads, as "
          "OMP_PROC_BIND=spread does.",
      .speedup = std::min(speedup_between(row, before, after), speedup_to(row, after))};
}

}  // namespace rafter::diagnose
