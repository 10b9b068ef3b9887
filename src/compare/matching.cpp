#include "compare/matching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compare/work_likeness.hpp"

namespace rafter::compare {
namespace {

// What of a row's name survives a rebuild in another folder.
struct Identity {
  const Loop* loop = nullptr;
  std::string function;  // empty in stripped code
  std::string file;
  std::string module;
  size_t rank = 0;      // among the rows of its function, from the top
  size_t siblings = 0;  // those rows, itself included

  auto position() const { return std::pair(loop->place.line.value_or(0), loop->address); }
  bool is_beside(const Identity& other) const {
    return function == other.function && file == other.file && module == other.module &&
           loop->kind == other.loop->kind;
  }
};

// "f.constprop.0" and "f(int) [clone .isra.0]" are the compiler's copies of f.
std::string without_clone_suffix(const std::string& function) {
  const std::string name = function.substr(0, function.find(" [clone "));
  return name.substr(0, name.find('.', 1));
}

std::vector<Identity> identities_of(std::span<const Loop> loops) {
  std::vector<Identity> identities;
  for (const Loop& loop : loops) {
    const std::string& function = loop.place.function;
    const std::string module = module_name(loop.module);
    identities.push_back({&loop,
                          is_nameless(function)             ? ""
                          : loop.kind == RowKind::generated ? function
                                                            : without_clone_suffix(function),
                          source_file_name(loop), module.substr(0, module.find(".so"))});
  }
  for (Identity& identity : identities) {
    for (const Identity& other : identities) {
      if (!identity.is_beside(other)) continue;
      ++identity.siblings;
      if (other.position() < identity.position()) ++identity.rank;
    }
  }
  return identities;
}

bool is_same_position(const Identity& before, const Identity& after) {
  const auto& line = before.loop->place.line;
  return line ? line == after.loop->place.line : before.loop->address == after.loop->address;
}

double position_likeness(const Identity& before, const Identity& after) {
  if (is_same_position(before, after)) return 1;
  if (before.siblings == after.siblings && before.rank == after.rank) return 0.8;
  const auto depth = [](const Identity& row) {
    return (static_cast<double>(row.rank) + 0.5) / static_cast<double>(row.siblings);
  };
  return 0.3 * (1 - std::abs(depth(before) - depth(after)));
}

// Whether such a row is listed is chance, so its neighbour in the other profile may be another loop.
bool is_barely_listed(const Loop& loop) { return loop.samples < 10; }

class Matcher {
 public:
  Matcher(std::span<const Loop> before, std::span<const Loop> after)
      : before_(identities_of(before)),
        after_(identities_of(after)),
        candidates_(before.size(), std::vector<Candidate>(after.size())) {
    for (const Identity& row : before_) files_before_.insert(row.file);
    for (const Identity& row : after_) files_after_.insert(row.file);
    for (size_t i = 0; i < before_.size(); ++i) {
      for (size_t j = 0; j < after_.size(); ++j) consider({i, j});
    }
  }

  std::vector<LoopPair> match() {
    take_best_first();
    exchange_partners();
    drop_crossing_strangers();
    std::vector<LoopPair> pairs;
    for (const Identity& row : before_) pairs.push_back({.before = row.loop});
    std::vector<bool> is_taken(after_.size());
    for (const Link& link : links_) {
      pairs[link.first] = {before_[link.first].loop, after_[link.second].loop, candidate(link).basis};
      is_taken[link.second] = true;
    }
    for (size_t j = 0; j < after_.size(); ++j) {
      if (!is_taken[j]) pairs.push_back({.after = after_[j].loop});
    }
    return pairs;
  }

 private:
  using Link = std::pair<size_t, size_t>;  // a row before, and one after
  struct Candidate {
    MatchBasis basis = MatchBasis::work;
    double score = -HUGE_VAL;  // for two rows that cannot be the same loop
    bool is_alike = false;
  };

  std::optional<MatchBasis> basis_by_function(const Identity& before, const Identity& after,
                                              const WorkLikeness& work) const {
    const bool is_doubtful =
        before.loop->kind != after.loop->kind ||
        (is_barely_listed(*before.loop) && is_barely_listed(*after.loop) && !is_same_position(before, after));
    if (is_doubtful && !work.is_alike()) return std::nullopt;
    if (before.file == after.file && (!before.file.empty() || before.module == after.module))
      return MatchBasis::source;
    // Every program has a main, and two files may each have a static function of one name.
    const bool is_entry = before.function == "main" || before.function == "MAIN__";
    const bool lacks_file = before.file.empty() || after.file.empty();
    const bool both_files_remain =
        !lacks_file && files_after_.contains(before.file) && files_before_.contains(after.file);
    const bool name_suffices = is_entry ? lacks_file && before.module == after.module : !both_files_remain;
    return name_suffices || work.is_alike() ? std::optional(MatchBasis::function) : std::nullopt;
  }

  std::optional<MatchBasis> basis_of(const Identity& before, const Identity& after,
                                     const WorkLikeness& work) const {
    const bool are_named = !before.function.empty() && !after.function.empty();
    if (are_named && before.function == after.function) return basis_by_function(before, after, work);
    const bool are_counted = before.loop->work && after.loop->work;
    const bool stays = is_same_position(before, after) && (!are_counted || work.mix > 0.5);
    if (!before.file.empty() && before.file == after.file && (stays || work.is_alike()))
      return MatchBasis::file;
    // Without debug information, an inlined loop bears the name of its caller.
    const bool may_be_inlined = before.file.empty() != after.file.empty();
    const bool is_same_module = before.module == after.module;
    const bool is_found = are_named && !may_be_inlined ? is_same_module && work.is_same()
                                                       : work.is_alike() || (is_same_module && stays);
    return is_found ? std::optional(MatchBasis::work) : std::nullopt;
  }

  void consider(Link link) {
    const Identity& before = before_[link.first];
    const Identity& after = after_[link.second];
    const WorkLikeness work = work_likeness(*before.loop, *after.loop);
    const auto basis = basis_of(before, after, work);
    if (!basis) return;
    // No likeness outweighs a better basis. Two unchanged counts outweigh two positions, so swapped loops are
    // followed; one does not, so a loop that grew to its neighbour's size keeps its partner.
    constexpr double unchanged_bonus = 0.7;
    const double likeness = 2 * work.mix + work.amount + position_likeness(before, after) +
                            (work.is_same() || work.same_flops ? unchanged_bonus : 0) +
                            (before.module == after.module ? 0.1 : 0);
    candidates_[link.first][link.second] = {*basis, 10 * static_cast<double>(*basis) + likeness,
                                            work.is_alike()};
  }

  const Candidate& candidate(Link link) const { return candidates_[link.first][link.second]; }
  double score_of(Link link) const { return candidate(link).score; }

  void take_best_first() {
    std::vector<std::pair<double, Link>> ranked;
    for (size_t i = 0; i < before_.size(); ++i) {
      for (size_t j = 0; j < after_.size(); ++j) {
        if (std::isfinite(score_of({i, j}))) ranked.emplace_back(-score_of({i, j}), Link{i, j});
      }
    }
    std::ranges::sort(ranked);
    std::vector<bool> taken_before(before_.size()), taken_after(after_.size());
    for (const auto& [score, link] : ranked) {
      if (taken_before[link.first] || taken_after[link.second]) continue;
      taken_before[link.first] = taken_after[link.second] = true;
      links_.push_back(link);
    }
  }

  // The best single match may leave a poor one over.
  void exchange_partners() {
    constexpr int passes = 3;
    for (int pass = 0; pass < passes; ++pass) {
      for (auto one = links_.begin(); one != links_.end(); ++one) {
        for (auto other = links_.begin(); other != one; ++other) {
          const double exchanged =
              score_of({one->first, other->second}) + score_of({other->first, one->second});
          if (exchanged > score_of(*one) + score_of(*other) + 1e-9) std::swap(one->second, other->second);
        }
      }
    }
  }

  // A loop that was removed above a neighbour is not the unlike one that was added below it.
  void drop_crossing_strangers() {
    const std::vector<Link> all = links_;
    std::erase_if(links_, [&](Link link) {
      const Identity& before = before_[link.first];
      const Identity& after = after_[link.second];
      return !candidate(link).is_alike && std::ranges::any_of(all, [&](Link other) {
        const Identity& neighbour_before = before_[other.first];
        const Identity& neighbour_after = after_[other.second];
        return before.is_beside(neighbour_before) && after.is_beside(neighbour_after) &&
               (before.rank < neighbour_before.rank) != (after.rank < neighbour_after.rank) &&
               candidate(other).is_alike;
      });
    });
  }

  std::vector<Identity> before_, after_;
  std::set<std::string> files_before_, files_after_;
  std::vector<std::vector<Candidate>> candidates_;
  std::vector<Link> links_;
};

}  // namespace

std::string source_file_name(const Loop& loop) {
  const std::string path = loop.place.file.value_or("");
  return path.substr(path.rfind('/') + 1);
}

void check_can_match(std::span<const Loop> loops) {
  if (loops.size() <= most_matched_loops) return;
  throw UserError(
      fmt::format("a profile has {} loops, and at most {} can be matched", loops.size(), most_matched_loops),
      "keep the longest, as with jq '.loops |= .[:200]'");
}

std::vector<LoopPair> match_loops(std::span<const Loop> before, std::span<const Loop> after) {
  check_can_match(before);
  check_can_match(after);
  return Matcher(before, after).match();
}

}  // namespace rafter::compare
