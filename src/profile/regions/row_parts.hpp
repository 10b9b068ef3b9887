// A part of a run, such as a region, is a share of each stack's time. A row's work is divided as its time is.
#pragma once

#include "profile/rows/row_counts.hpp"
#include "profile/rows/timed_code.hpp"

namespace rafter::profile {

// Passes the counts of a whole run on, and remembers them.
class KeptCounts : public RowCounts {
 public:
  explicit KeptCounts(RowCounts& whole) : whole_(whole) {}

  std::optional<std::string> why_not_counted(const Function& function) const override {
    return whole_.why_not_counted(function);
  }
  std::map<RowId, RowWork> work_by_row(std::span<const Charge> charges) override;
  std::string why_no_work() const override { return whole_.why_no_work(); }
  std::optional<std::string> doubt_about(size_t stack) override { return whole_.doubt_about(stack); }
  bool is_estimate() const override { return is_divided_ || whole_.is_estimate(); }

  // From now on `work_by_row` gives this.
  void replace(std::map<RowId, RowWork> work);
  const std::map<RowId, RowWork>& work() const { return *work_; }

 private:
  RowCounts& whole_;
  std::optional<std::map<RowId, RowWork>> work_;
  bool is_divided_ = false;
};

using StackShares = std::map<size_t, double>;  // by the index of the stack

struct RowPart {
  double seconds = 0;           // as sampled
  double share = 0;             // of the row's
  std::optional<RowWork> work;  // empty if the row was not counted
};

class RowDivider {
 public:
  // `counts` is null if there are none.
  RowDivider(TimedCode& code, const KeptCounts* counts);

  // `no_index` for waiting, MPI and unknown code.
  RowId row_of(size_t stack) const { return charges_[stack].row; }
  bool is_unknown_code(size_t stack) const { return charges_[stack].kind == Charge::Kind::unknown_code; }
  // The stack's time without Rafter: less what the counters added, and with that of its work in bursts.
  double native_seconds(size_t stack) const;

  std::map<RowId, RowPart> divide(const StackShares& shares) const;
  // The index of the row among `loops`, if it is listed there.
  std::optional<size_t> index_among(std::span<const Loop> loops, RowId row) const;

 private:
  const RowWork* work_of(RowId row) const;

  const RowMap& rows_;
  const SampleLog& log_;
  const KeptCounts* counts_;
  std::vector<Charge> charges_;
  std::map<RowId, double> row_seconds_;
};

}  // namespace rafter::profile
