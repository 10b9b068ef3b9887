#include "profile/regions/row_parts.hpp"

#include <cmath>

namespace rafter::profile {

std::map<RowId, RowWork> KeptCounts::work_by_row(std::span<const Charge> charges) {
  if (!work_) work_ = whole_.work_by_row(charges);
  return *work_;
}

void KeptCounts::replace(std::map<RowId, RowWork> work) {
  is_divided_ = std::ranges::any_of(work, [](const auto& row) { return row.second.error.has_value(); });
  for (auto& [row, counts] : work) {
    if (is_divided_ && !counts.error) counts.error = 0;
  }
  work_ = std::move(work);
}

RowDivider::RowDivider(TimedCode& code, const KeptCounts* counts)
    : rows_(code.rows), log_(code.log), counts_(counts) {
  const auto is_counted = [&](const Function& function) {
    return !counts || !counts->why_not_counted(function);
  };
  for (size_t stack = 0; stack < log_.stacks().size(); ++stack) {
    charges_.push_back(code.rows.charge(stack, is_counted));
    row_seconds_[row_of(stack)] += log_.stacks()[stack].seconds;
  }
}

const RowWork* RowDivider::work_of(RowId row) const {
  return counts_ && row != no_index && counts_->work().contains(row) ? &counts_->work().at(row) : nullptr;
}

double RowDivider::native_seconds(size_t stack) const {
  const double seconds = log_.stacks()[stack].seconds;
  const RowWork* work = work_of(row_of(stack));
  if (!work || seconds == 0) return seconds;
  return seconds * (1 - work->added_seconds / row_seconds_.at(row_of(stack))) / (1 - work->traced_share);
}

std::optional<size_t> RowDivider::index_among(std::span<const Loop> loops, RowId row) const {
  if (row == RowMap::minor_callers) return std::nullopt;
  const auto loop = std::ranges::find(loops, rows_.rows()[row].id, &Loop::id);
  return loop == loops.end() ? std::nullopt : std::optional<size_t>(loop - loops.begin());
}

std::map<RowId, RowPart> RowDivider::divide(const StackShares& shares) const {
  std::map<RowId, RowPart> parts;
  for (const auto& [stack, share] : shares) {
    const double seconds = share * log_.stacks()[stack].seconds;
    if (row_of(stack) != no_index && seconds > 0) parts[row_of(stack)].seconds += seconds;
  }
  for (auto& [row, part] : parts) {
    part.share = part.seconds / row_seconds_.at(row);
    if (part.share > 1 - 1e-9) part.share = 1;
    if (!work_of(row)) continue;
    RowWork& work = part.work.emplace(*work_of(row));
    if (part.share == 1) continue;
    work.work = work.work.scaled(part.share);
    work.added_seconds *= part.share;
    // An allowance: nothing shows whether the row runs as fast inside as outside.
    constexpr double difference_in_speed = 0.25;
    const double samples = part.seconds / log_.seconds() * static_cast<double>(log_.samples());
    work.error = std::hypot(work.error.value_or(0), 2 * std::sqrt((1 - part.share) / samples),
                            difference_in_speed * (1 - part.share));
  }
  return parts;
}

}  // namespace rafter::profile
