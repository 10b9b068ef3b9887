#include "ranks/rank_notes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rafter::ranks {
namespace {

std::string without_figures(std::string note) {
  std::erase_if(note, [](unsigned char character) { return std::isdigit(character) || character == '.'; });
  return note;
}

std::string what_happened(RankFate fate, std::optional<int> status, bool is_one) {
  if (fate == RankFate::vanished || !status)
    return fmt::format("vanished, so {} time and counts are missing", is_one ? "its" : "their");
  const char* signal =
      *status > exit_status::signal_base ? sigabbrev_np(*status - exit_status::signal_base) : nullptr;
  if (signal == nullptr) return fmt::format("ended with status {}", *status);
  if (fate == RankFate::died) return fmt::format("died of SIG{}", signal);
  return fmt::format("{} stopped by SIG{}", is_one ? "was" : "were", signal);
}

}  // namespace

std::string ranks_label(std::vector<int> numbers) {
  constexpr size_t most_parts = 8;
  std::ranges::sort(numbers);
  std::vector<std::string> parts;
  size_t first = 0;
  while (first < numbers.size() && parts.size() < most_parts) {
    size_t last = first;
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    if (last == first + 1) last = first;
    parts.push_back(last == first ? std::to_string(numbers[first])
                                  : fmt::format("{}-{}", numbers[first], numbers[last]));
    first = last + 1;
  }
  if (first < numbers.size()) parts.push_back(fmt::format("{} more", numbers.size() - first));
  return (numbers.size() == 1 ? "rank " : "ranks ") + join_words(parts, "and");
}

std::vector<std::string> notes_on_losses(const Ranks& ranks, const std::vector<int>& finished) {
  struct Group {
    std::vector<int> numbers;
    std::set<std::optional<std::string>> nodes;
  };
  std::map<std::pair<RankFate, std::optional<int>>, Group> groups;
  for (const LostRank& rank : ranks.lost) {
    Group& group = groups[{rank.fate, rank.exit_status}];
    group.numbers.push_back(rank.number);
    group.nodes.insert(rank.node);
  }
  std::vector<std::string> notes;
  for (const auto& [ending, group] : groups) {
    const std::optional<std::string>& node = *group.nodes.begin();
    notes.push_back(fmt::format("{}{} {}.", capitalised(ranks_label(group.numbers)),
                                group.nodes.size() == 1 && node ? " on " + *node : "",
                                what_happened(ending.first, ending.second, group.numbers.size() == 1)));
  }
  const auto is_stopped = [](const LostRank& rank) { return rank.fate == RankFate::stopped; };
  if (!finished.empty() && !ranks.lost.empty() && std::ranges::all_of(ranks.lost, is_stopped)) {
    notes.push_back(fmt::format(
        "{} had ended with status 0 by then; a launcher stops the job if a rank leaves without MPI_Finalize.",
        capitalised(ranks_label(finished))));
  }
  if (!ranks.not_profiled.empty()) {
    notes.push_back(fmt::format("{} {} not profiled, so the totals are those of {} of the {} ranks.",
                                capitalised(ranks_label(ranks.not_profiled)),
                                ranks.not_profiled.size() == 1 ? "was" : "were", ranks.profiled,
                                ranks.count));
  }
  return notes;
}

void NoteSet::add(int rank, const std::string& note) {
  const auto [entry, is_new] = kind_by_words_.emplace(without_figures(note), kinds_.size());
  if (is_new) kinds_.push_back({note});
  Kind& kind = kinds_[entry->second];
  kind.varies = kind.varies || note != kind.note;
  if (kind.ranks.empty() || kind.ranks.back() != rank) kind.ranks.push_back(rank);
}

std::vector<std::string> NoteSet::sentences(int profiled_ranks) const {
  constexpr size_t most_notes = 20;
  std::vector<std::string> notes;
  for (const auto& [note, ranks, varies] : kinds_) {
    if (notes.size() == most_notes) {
      notes.push_back(fmt::format("The ranks made {} more notes.", kinds_.size() - most_notes));
      break;
    }
    if (varies && ranks.size() > 1) {
      notes.push_back(fmt::format("Rank {} (and, with other figures, {}): {}", ranks.front(),
                                  ranks_label({ranks.begin() + 1, ranks.end()}), note));
    } else {
      notes.push_back(std::ssize(ranks) == profiled_ranks ? note
                                                          : capitalised(ranks_label(ranks)) + ": " + note);
    }
  }
  return notes;
}

}  // namespace rafter::ranks
