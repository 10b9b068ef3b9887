#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "profile/counting/counting.hpp"
#include "profile/rows/function_index.hpp"
#include "profile/rows/nests.hpp"
#include "profile/rows/sample_log.hpp"
#include "schema/profile.hpp"

namespace rafter::profile {

// Rows with less of the sampled time than this are summed, not listed.
inline constexpr double least_listed_share = 0.002;

inline constexpr std::string_view unnamed_generated_code = "generated code";

struct Row {
  RowKind kind = RowKind::loop;
  const Function* function = nullptr;  // none for an interpreter or generated code
  Nest nest;
  std::string name;  // of those two
  const Module* interpreter = nullptr;
  std::string id;  // as in the profile
};

// Where the time of one stack goes.
struct Charge {
  enum class Kind { row, openmp_wait, spin_wait, mpi, recorder, unknown_code } kind = Kind::unknown_code;
  RowId row = no_index;
  size_t frame = 0;  // the one that is in the row; those below it are callees
};

// Divides the sampled code into rows, by the rules of "What a row means" in docs/method.md.
class RowMap {
 public:
  // Takes the callees of rows that are too small to be told apart. It has no function.
  static constexpr RowId minor_callers = 0;

  // Of the functions that are not decoded yet, `decoded` leaves all but those that are long enough for a row.
  RowMap(const SampleLog& log, FunctionIndex& functions, FunctionIndex::Which which);

  const std::vector<Row>& rows() const { return rows_; }
  const std::vector<Frame>& frames_of(size_t stack) const { return frames_[stack]; }
  const FunctionToCount& rows_of(const Function& function);
  // Before `rows_of`: its rows may be listed, however few samples it has.
  void divide_by_source(const Function& function) { usage_[&function].may_be_listed = true; }

  // A callee is charged to a loop only if both are counted, so that the row's time and work agree.
  using IsCounted = std::function<bool(const Function&)>;
  Charge charge(size_t stack, const IsCounted& is_counted);
  // The row of the sampled instruction, were no loop calling it.
  RowId row_of(const Frame& frame);

 private:
  struct Usage {
    std::vector<double> seconds_by_block;
    double seconds = 0;               // in it, or in calls from its loops
    double loopless_seconds = 0;      // outside its loops, or in loopless calls from there
    double callerless_seconds = 0;    // sampled there, with no loop in sight on a stack that breaks off
    double interpreters_seconds = 0;  // sampled on behalf of this one
    const Module* interpreter = nullptr;
    double sampled_seconds = 0;
    std::set<int> spinning_loops;
    double recursive_seconds = 0;  // sampled in a call from itself
    bool may_be_listed = false;
  };

  void note_usage(const std::vector<Frame>& frames, const SampleLog::StackTotal& total);
  FunctionNests nests_of(const Function& function);
  void name_generated_code(const SampleLog& log);
  RowId interpreter_row(const Module& module);
  RowId add_row(Row row);
  RowId owner_of(const Frame& frame);

  double total_seconds_;
  std::vector<std::vector<Frame>> frames_;
  std::map<const Function*, Usage> usage_;
  std::map<const Function*, FunctionToCount> rows_of_;
  std::map<std::pair<const Module*, SourceFrame>, RowId> row_at_source_;
  std::map<std::pair<RowKind, std::string>, RowId> row_by_name_;
  std::map<std::string, int> uses_of_id_;
  std::map<size_t, RowId> generated_rows_;  // by stack
  std::vector<Row> rows_{Row{}};
};

}  // namespace rafter::profile
