#include "report/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "report/findings.hpp"
#include "report/labels.hpp"
#include "schema/names.hpp"
#include "schema/rates.hpp"

namespace rafter::report {
namespace {

// A reason that was written as a sentence, as the end of a longer one.
std::string as_clause(std::string reason) {
  if (reason.ends_with('.')) reason.pop_back();
  return reason;
}

std::string share_of_roof(const Placement& placement) {
  return fmt::format("{} of the {} roof", format_share(placement.roof_fraction), bound_name(placement));
}

std::string near_ceiling(const Ceiling& ceiling) {
  if (ceiling.kind == ComputeKind::chain) {
    return "its rate is that of scalar additions that each wait for the one before";
  }
  const std::string code = ceiling.kind == ComputeKind::add
                               ? fmt::format("{}-bit code without FMA", ceiling.vector_bits)
                               : ceiling_label(ceiling.kind, ceiling.vector_bits) + " code";
  return fmt::format("it reaches {} of what {} can do", format_share(ceiling.fraction), code);
}

bool has_advice(const Loop& loop) {
  return std::ranges::any_of(loop.findings,
                             [](const Finding& finding) { return finding.kind != FindingKind::at_roof; });
}

std::string at_roof_advice(const Loop& loop, const Machine& machine) {
  const auto level = loop.placement->memory_bound;
  const bool has_idle_threads = loop.concurrency_per_node() + 0.5 < machine.threads;
  return fmt::format("so only {}{} can make it much faster",
                     level ? fmt::format("less {} traffic", name_of(*level)) : "fewer FLOPs",
                     has_idle_threads ? " or more threads" : "");
}

// Where a finding names the cause, this only says where the row stands.
std::string placed_diagnosis(const Loop& loop, const Machine& machine) {
  const Placement& placement = *loop.placement;
  const std::string share = share_of_roof(placement);
  if (placement.standing == Standing::above_roof) {
    return fmt::format(
        "appears to run at {}, which is a fault of the measurement: "
        "measure the roofs again with 'rafter machine --refresh'",
        share);
  }
  const char* basis =
      !placement.certain && !loop.traffic && placement.memory_bound ? " by its core bytes" : "";
  const char* excess = placement.certain && placement.roof_fraction >= 1.005
                           ? " (the excess is noise in the measurement)"
                           : "";
  if (has_advice(loop)) return fmt::format("runs at {}{}{}", share, basis, excess);
  const std::string ceiling = placement.ceiling ? "; " + near_ceiling(*placement.ceiling) : "";
  if (!placement.certain) {
    return fmt::format("runs at {}{}, but what limits it is uncertain, as {}{}", share, basis,
                       loop.traffic ? "its simulated traffic leaves the level open"
                                    : "its bytes may come from several levels",
                       ceiling);
  }
  if (placement.standing == Standing::at_roof)
    return fmt::format("runs at {}{}, {}", share, excess, at_roof_advice(loop, machine));
  if (placement.ceiling && placement.ceiling->kind != ComputeKind::chain)
    return fmt::format("runs at {}, held down by its instructions: {}", share,
                       near_ceiling(*placement.ceiling));
  if (placement.standing == Standing::below) {
    return fmt::format("runs at {}, so it could be at most {:.1f}x as fast with the same {}{}", share,
                       1 / placement.roof_fraction, placement.memory_bound ? "bytes" : "FLOPs", ceiling);
  }
  return fmt::format("is limited by neither peak FLOP rate nor streaming bandwidth, at only {}{}", share,
                     ceiling);
}

std::string best_change_clause(const Profile& profile) {
  const std::vector<RankedFinding> ranked = ranked_findings(profile);
  if (ranked.empty()) return "";
  const auto [loop, finding] = ranked.front();
  return fmt::format("; start with {} {} finding{}, which should save {}",
                     loop == verdict_subject(profile) ? "its" : "the", name_of(finding->kind),
                     loop == verdict_subject(profile) ? "" : " in " + loop_label(*loop),
                     saving_label(*finding, profile.total));
}

std::string other_row_verdict(const OtherRow& row, const Profile& profile) {
  const Totals& total = profile.total;
  const auto hint = [&](std::string_view suspects) {
    return std::ranges::any_of(profile.loops, has_advice) ? ""
                                                          : fmt::format(", so look at {} first", suspects);
  };
  const std::string share = format_share(time_share(row.thread_seconds, total));
  if (row.kind == OtherKind::kernel) {
    return fmt::format("the kernel takes {} of the CPU time, for system calls{}, which no roof covers", share,
                       row.page_faults
                           ? " and " + format_count(static_cast<double>(*row.page_faults)) + " page faults"
                           : "");
  }
  if (row.kind == OtherKind::openmp_wait) {
    return fmt::format("threads spend {} of the CPU time waiting in the OpenMP runtime{}", share,
                       hint("serial parts, imbalance and the number of threads"));
  }
  if (row.kind == OtherKind::spin_wait)
    return fmt::format("threads spend {} of the CPU time spinning while they wait{}", share,
                       hint("the number of threads"));
  if (row.kind == OtherKind::mpi)
    return fmt::format("ranks spend {} of the CPU time in MPI{}", share,
                       hint("imbalance, communication and the number of ranks"));
  return fmt::format("no single loop stands out: {} of the CPU time is spread over {}", share,
                     row.kind == OtherKind::minor ? "short loops" : "code that was not counted");
}

// Too few for any share to mean something.
bool has_too_few_samples(const Profile& profile) {
  return profile.loops.empty() && profile.total.samples < 20;
}

// A row outside the loops that takes most of the time, or far more than any loop.
const OtherRow* dominant_other_row(const Profile& profile) {
  const auto longest = std::ranges::max_element(profile.other, {}, &OtherRow::thread_seconds);
  if (longest == profile.other.end() || longest->thread_seconds == 0) return nullptr;
  if (profile.loops.empty()) return &*longest;
  const bool dwarfs_loops = longest->thread_seconds > 5 * profile.loops.front().thread_seconds;
  return dwarfs_loops || time_share(longest->thread_seconds, profile.total) > 0.5 ? &*longest : nullptr;
}

std::string main_clause(const Profile& profile) {
  const Totals& total = profile.total;
  if (const Loop* loop = verdict_subject(profile)) {
    return fmt::format("the longest {}, {}, takes {} of the CPU time and {}",
                       loop->kind == RowKind::loop ? "loop" : "row", loop_label(*loop),
                       format_share(time_share(loop->thread_seconds, total)), diagnosis(*loop, profile));
  }
  if (profile.delay_seconds > 0 && total.samples == 0 && total.seconds < 0.01)
    return "nothing was profiled, as the delay had not passed";
  constexpr double least_sampled_seconds = 0.1;
  const OtherRow* other = dominant_other_row(profile);
  if (other != nullptr && (!has_too_few_samples(profile) || total.thread_seconds >= least_sampled_seconds)) {
    return other_row_verdict(*other, profile);
  }
  if (total.seconds >= least_sampled_seconds) {
    return fmt::format(
        "the program spent most of its {} waiting, and computed for too short a time to sample",
        format_seconds(total.seconds));
  }
  return fmt::format("the program ran for {}, which is too short to sample{}", format_seconds(total.seconds),
                     profile.exit_status.value_or(0) == 0 ? "; give it a second or so of work" : "");
}

std::string ending_clause(const Profile& profile) {
  if (profile.projection)
    return fmt::format("as modelled for {}, ", elide(printable(profile.machine.name), 50));
  const int signal = profile.exit_status.value_or(0) - exit_status::signal_base;
  if (signal == SIGINT) return "in the run up to the interrupt, ";
  const char* name = signal > 0 ? sigabbrev_np(signal) : nullptr;
  if (const auto& ranks = profile.ranks;
      ranks && !ranks->lost.empty() && ranks->lost.front().fate == RankFate::died) {
    return fmt::format("in the run up to the end of rank {} {}, ", ranks->lost.front().number,
                       name != nullptr ? fmt::format("by SIG{}", name)
                                       : fmt::format("with status {}", profile.exit_status.value_or(0)));
  }
  return name == nullptr ? "" : fmt::format("in the run up to its end by SIG{}, ", name);
}

}  // namespace

const Loop* verdict_subject(const Profile& profile) {
  return profile.loops.empty() || dominant_other_row(profile) != nullptr ? nullptr : &profile.loops.front();
}

std::string diagnosis(const Loop& loop, const Profile& profile) {
  if (loop.kind == RowKind::interpreter) return "has no roof, being the interpreter's own code";
  if (const auto reason = why_no_rate(loop, profile.total)) return "has no known rate: " + as_clause(*reason);
  if (loop.placement) return placed_diagnosis(loop, profile.machine);
  return "has no roof: " + as_clause(loop.no_roof_reason.value_or("it was not placed"));
}

std::string verdict(const Profile& profile) {
  return capitalised(ending_clause(profile) + main_clause(profile) + best_change_clause(profile) + '.');
}

}  // namespace rafter::report
