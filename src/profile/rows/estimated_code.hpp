#pragma once

#include "profile/rows/extrapolation.hpp"
#include "profile/rows/row_counts.hpp"
#include "profile/rows/timed_code.hpp"

namespace rafter::profile {

// The counts of a single run's windows, divided among its rows and extended to all of it.
class EstimatedCode : public RowCounts {
 public:
  EstimatedCode(TimedCode& code, const WindowLog& windows) : code_(code), windows_(windows) {}

  std::optional<std::string> why_not_counted(const Function& function) const override;
  std::map<RowId, RowWork> work_by_row(std::span<const Charge> charges) override;
  std::string why_no_work() const override;
  bool is_estimate() const override { return true; }

 private:
  using Shares = std::map<RowId, double>;
  using Parts = std::map<std::pair<int, RowId>, Work>;  // of a function, by loop and owner

  // The counted time of a function that lies in no row of its own, by the call from which a row led to it.
  struct CallSite {
    RowId row = no_index;
    double seconds = 0;
    double calls = 0;
  };
  struct Usage {
    double seconds = 0;
    double runtime_seconds = 0;  // on behalf of MPI or OpenMP, whose work is not counted
    double missed_seconds = 0;
    double alone_seconds = 0;
    double samples = 0;  // at the sites
    std::map<CodeAddress, CallSite> sites;
    std::set<const Function*> called_through;  // what the sites call: itself, or a function that leads to it
    // Once it has been divided among its callers.
    bool is_divided_by_time = false;
    double overlap_doubt = 0;
  };
  // A callee and its callers may have been counted for different stretches of time.
  struct Overlap {
    double factor = 1;           // turns its counts into those of the callers' stretch
    double doubt = 0;            // as a share of that, where only samples tell it
    bool are_its_calls = false;  // the sites' calls add up to those that it received
  };
  struct RowTime {
    double seconds = 0;
    double counted_seconds = 0;
  };
  struct RowTotals {
    Work work;
    double added_seconds = 0;
    Work doubtful;  // by which its share of its callees may be off
    ByMeasure<std::vector<RowCycle>> cycles;
  };

  void note_usage(size_t stack, const Charge& charge, Watch watch, double seconds);
  void note_direct_calls(const Function& caller, const FunctionTotals& totals);
  double calls_of(const Function* function) const;
  Shares shares_of_callers(const Function& function);
  Overlap overlap_with_callers(const Function& function, double seconds, double calls) const;
  Shares shares_of(const Function& function, RowId owner);
  Parts parts_of(const Function& function, const FunctionTotals& totals);
  std::map<RowId, Work> traced_work();
  void add_work(const Function& function, const FunctionTotals& totals);
  void add_cycle(size_t index, std::span<const Charge> charges);
  void add_callees_progress(size_t index);
  bool ran_mostly_in_bursts(RowId row, const Work& traced);
  std::optional<RowWork> estimate(const RowTotals& totals) const;
  RowTotals& totals_of(RowId row);

  TimedCode& code_;
  const WindowLog& windows_;
  double sample_seconds_ = 0;
  std::map<RowId, RowTime> times_;
  std::map<const Function*, Usage> usage_;
  std::map<CodeUnit, Shares> own_shares_;
  std::map<CodeUnit, Shares> callers_shares_;  // over the whole run
  std::map<RowId, double> own_instructions_;
  std::map<RowId, RowTotals> rows_;
};

}  // namespace rafter::profile
