#include "report/machine_comparison_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/labels.hpp"
#include "schema/names.hpp"

namespace rafter::report {
namespace {

std::string lead_label(double ratio) { return format_number(std::max(ratio, 1 / ratio)) + 'x'; }

// `names` are the old machine's and the new one's.
std::string who_wins(const compare::RoofContest& contest, const std::array<std::string, 2>& names,
                     bool in_full) {
  const auto& [low, high, intensity] = contest.crossing;
  const auto winner = [&](double ratio) { return names[ratio > 1 ? 1 : 0]; };
  const auto margin = [&](double ratio) { return in_full ? ", by up to " + lead_label(ratio) : ""; };
  const char* verb = in_full ? " wins" : "";
  if (intensity) {
    return fmt::format("{}{} below {} FLOP/B{}, and {}{} above{}", winner(low), verb,
                       format_number(*intensity), margin(low), winner(high), verb, margin(high));
  }
  const auto [first_ridge, last_ridge] = std::minmax({contest.before.ridge(), contest.after.ridge()});
  if (model::is_tie(low) && model::is_tie(high)) return fmt::format("neither{}", verb);
  if (model::is_tie(low))
    return fmt::format("{}{} above {} FLOP/B{}", winner(high), verb, format_number(first_ridge),
                       margin(high));
  if (model::is_tie(high))
    return fmt::format("{}{} below {} FLOP/B{}", winner(low), verb, format_number(last_ridge), margin(low));
  return fmt::format(
      "{}{} at every intensity{}", winner(low), verb,
      in_full ? fmt::format(", by {} at low ones and {} at high ones", lead_label(low), lead_label(high))
              : "");
}

}  // namespace

std::string machine_label(const Machine& machine) {
  const std::string name = elide(printable(machine.name), 60);
  return machine.source ? name : fmt::format("{} ({})", name, machine_summary(machine, machine.threads));
}

std::array<std::string, 5> contest_cells(const compare::RoofContest& contest, std::string_view arrow) {
  const auto both = [&](double before, double after) {
    return fmt::format("{} {} {}", format_number(before), arrow, format_number(after));
  };
  return {fmt::format("{} {}", name_of(contest.precision), name_of(contest.level)),
          both(contest.before.gbytes_per_s, contest.after.gbytes_per_s),
          both(contest.before.peak_gflops, contest.after.peak_gflops),
          both(contest.before.ridge(), contest.after.ridge()), who_wins(contest, {"old", "new"}, false)};
}

std::string machine_verdict(const compare::MachineComparison& comparison) {
  std::array names{elide(printable(comparison.before->name), 60),
                   elide(printable(comparison.after->name), 60)};
  if (names[0] == names[1]) names = {"the old machine", "the new machine"};
  const compare::RoofContest& contest = comparison.contests.front();
  return fmt::format("For {} work on data from {}, {}.", name_of(contest.precision), name_of(contest.level),
                     who_wins(contest, names, true));
}

std::vector<std::string> machine_notes(const compare::MachineComparison& comparison) {
  std::vector<std::string> notes{
      "Each roof is that of all of a machine's threads and its fastest access pattern. Levels and precisions "
      "that only one machine has are left out."};
  for (const Machine* machine : {comparison.before, comparison.after}) {
    if (machine->source) notes.push_back(fmt::format("{}: {}", machine->name, *machine->source));
  }
  return notes;
}

}  // namespace rafter::report
