#include "profile/regions/parts.hpp"

#include <fmt/core.h>

#include "base/units.hpp"
#include "profile/regions/function_names.hpp"
#include "profile/regions/function_stacks.hpp"
#include "profile/regions/region_notes.hpp"
#include "profile/regions/region_report.hpp"
#include "profile/rows/wall_time.hpp"
#include "schema/names.hpp"

namespace rafter::profile {
namespace {

class PartSummary {
 public:
  PartSummary(const PartsWanted& wanted, const Recording& recording, TimedCode& code, KeptCounts* counts,
              const Summariser& summarise)
      : wanted_(wanted),
        log_(recording.log),
        code_(code),
        counts_(counts),
        summarise_(summarise),
        whole_(summarise(recording, code, counts)),
        divider_(code, counts),
        region_stacks_(stacks_of_regions(log_, wanted.watch)) {}

  Profile write() {
    report_regions(own_regions(), region_stacks_, log_, divider_, whole_);
    if (!wanted_.limit) return whole_;
    whole_.limit = wanted_.limit;
    whole_.limit->whole_thread_seconds = whole_.total.thread_seconds;
    const auto inside = wanted_.limit->kind == LimitKind::region ? inside_region() : inside_function();
    return inside ? limited_to(*inside) : whole_;
  }

 private:
  const std::string& name() const { return wanted_.limit->name; }

  regions::Recorded own_regions() const {
    regions::Recorded recorded = wanted_.watch.recorded();
    for (auto& [id, region] : recorded.regions) {
      std::erase_if(region.by_process, [&](const auto& process) {
        return wanted_.is_one_of_several && !log_.processes().contains(process.first);
      });
    }
    return recorded;
  }

  std::nullopt_t give_up(const std::string& cause, const std::string& remedy) {
    whole_.notes.insert(whole_.notes.begin(),
                        fmt::format("{}, so this profile is of the whole program. {}.", cause, remedy));
    return std::nullopt;
  }

  std::optional<StackShares> inside_region() {
    if (region_stacks_.contains(name())) return region_stacks_.at(name()).all;
    std::vector<std::string> names;
    for (const Region& region : whole_.regions) names.push_back(region.name());
    if (std::ranges::count(names, name()) > 0)
      return give_up(fmt::format("No sample fell in region {}", quoted_names({name()})), "Give it more work");
    const auto& failure = wanted_.watch.board().failure();
    return give_up(fmt::format("No region {} ran", quoted_names({name()})),
                   failure         ? "Regions could not be recorded: " + *failure
                   : names.empty() ? "The program named no region: see <rafter/regions.h>, or use --function"
                                   : "The nearest names are " + quoted_names(by_likeness(name(), names)));
  }

  std::optional<StackShares> inside_function() {
    FunctionStacks found = stacks_in_function(log_, name());
    if (found.inside.empty()) {
      return give_up(fmt::format("No sample fell in a function {}", quoted_names({name()})),
                     (found.names.empty() ? "The program has no symbols; build it with -g"
                                          : "The nearest names that ran are " +
                                                quoted_names(by_likeness(name(), found.names)) +
                                                ". Finding an inlined function needs -g"));
    }
    constexpr double notable_share = 0.02;
    if (found.unknown_seconds > notable_share * log_.seconds()) {
      whole_.notes.push_back(
          fmt::format("{} of the program's samples are left out, because their stacks break "
                      "off before they show whether the function called them. A region has no such limit.",
                      format_share(found.unknown_seconds / log_.seconds())));
    }
    return std::move(found.inside);
  }

  Profile limited_to(const StackShares& inside) {
    const std::map<RowId, RowPart> parts = divider_.divide(inside);
    std::map<RowId, RowWork> work;
    for (const auto& [row, part] : parts) {
      if (part.work) work[row] = *part.work;
    }
    if (counts_) counts_->replace(std::move(work));
    const Recording recording{.log = log_.part(inside), .exit_status = whole_.exit_status};
    TimedCode code(code_, recording.log);
    Profile profile = summarise_(recording, code, counts_);

    // The kernel's time is known for the whole program only.
    std::erase_if(profile.other, [](const OtherRow& row) { return row.kind == OtherKind::kernel; });
    profile.regions = regions_within(inside);
    profile.total.seconds = wall_seconds(profile, recording.log);
    profile.total.tracing_seconds = whole_.total.tracing_seconds;
    profile.limit = whole_.limit;
    profile.limit->is_applied = true;
    profile.notes = whole_.notes;
    mark_divided_rows(parts, profile);
    profile.notes.insert(profile.notes.begin(),
                         fmt::format("This profile holds only the user-mode time in {} {}.",
                                     name_of(wanted_.limit->kind), quoted_names({name()})));
    return profile;
  }

  std::vector<Region> regions_within(const StackShares& inside) const {
    std::vector<Region> regions = whole_.regions;
    std::erase_if(regions, [&](const Region& region) {
      if (!region_stacks_.contains(region.name())) return true;
      double seconds = 0, inside_seconds = 0;
      for (const auto& [stack, share] : region_stacks_.at(region.name()).all) {
        seconds += share * log_.stacks()[stack].seconds;
        if (inside.contains(stack))
          inside_seconds += std::min(share, inside.at(stack)) * log_.stacks()[stack].seconds;
      }
      constexpr double least_share = 0.95;
      return inside_seconds < least_share * seconds;
    });
    return regions;
  }

  double wall_seconds(const Profile& profile, const SampleLog& part) const {
    const auto own = std::ranges::find(profile.regions, name(), &Region::name);
    if (wanted_.limit->kind == LimitKind::region && own != profile.regions.end() &&
        own->unfinished_calls == 0 && profile.delay_seconds == 0)
      return own->row.seconds;
    RowMoments moments;
    divide_moments(part.moments(), [&](const SampleLog::Moment&) { return &moments; });
    return profile.total.thread_seconds / estimate_concurrency(moments);
  }

  void mark_divided_rows(const std::map<RowId, RowPart>& parts, Profile& profile) const {
    double seconds = 0;
    for (const auto& [row, part] : parts) seconds += part.seconds;
    std::vector<std::string> divided;
    for (const auto& [row, part] : parts) {
      if (part.share == 1 || part.seconds < least_listed_share * seconds) continue;
      const auto index = divider_.index_among(profile.loops, row);
      if (!index) continue;
      Loop* loop = &profile.loops[*index];
      loop->inside_share = part.share;
      constexpr double notable_share = 0.98, most_error = 0.3;
      if (loop->work && part.share < notable_share) divided.push_back(loop->place.function);
      if (loop->count_error > most_error && part.share < 0.5)
        loop->no_rate_reason = "it ran mostly outside, so its work inside is too uncertain";
    }
    for (Loop& loop : profile.loops) {
      std::erase_if(loop.callers, [](const Caller& caller) { return caller.share == 0; });
      std::erase_if(loop.callees, [](const Callee& callee) { return callee.thread_seconds == 0; });
    }
    if (divided.empty()) return;
    profile.notes.insert(
        profile.notes.begin(),
        fmt::format("Rows of {} also ran outside. Their counts and traffic are estimates, divided as "
                    "their time is, so their rates are those of the whole run.",
                    quoted_names(divided)));
  }

  const PartsWanted& wanted_;
  const SampleLog& log_;
  TimedCode& code_;
  KeptCounts* counts_;
  const Summariser& summarise_;
  Profile whole_;
  RowDivider divider_;
  std::map<std::string, RegionStacks> region_stacks_;
};

}  // namespace

Profile summarise_parts(const PartsWanted& wanted, const Recording& recording, TimedCode& code,
                        RowCounts* counts, const Summariser& summarise) {
  const regions::Recorded& recorded = wanted.watch.recorded();
  if (!wanted.limit && recorded.regions.empty() && recorded.refusals == decltype(recorded.refusals){})
    return summarise(recording, code, counts);
  std::optional<KeptCounts> kept;
  if (counts) kept.emplace(*counts);
  return PartSummary(wanted, recording, code, kept ? &*kept : nullptr, summarise).write();
}

}  // namespace rafter::profile
