#pragma once

#include <map>
#include <vector>

#include "profile/counting/counting.hpp"
#include "profile/traffic/traffic_log.hpp"
#include "profile/x86/module_copy.hpp"

namespace rafter::profile {

// The copies of the requested functions, which every process shares, and what their counters add up to.
class Copies {
 public:
  Copies(const CountRequest& request, TrafficLog& traffic);

  // Null if nothing in the module is to be counted.
  const x86::ModuleCopy* of(const Module* module) const;
  std::vector<uint64_t>& counter_totals() { return totals_; }

  void note_failure(size_t function, const std::string& reason);
  void note_sample(size_t function, int instruction, double seconds, bool is_traced);
  // A thread left the copy by a fault (1), or its handler returned there (-1).
  void note_departure(size_t function, const x86::FunctionCopy::Origin& origin, int change);

  // Turns the counter totals into work.
  std::vector<FunctionCounts> finish();

 private:
  void add_counts(const x86::FunctionCopy& copy, size_t function, int context);

  const CountRequest& request_;
  std::vector<RowId> row_of_context_;
  std::map<const Module*, x86::ModuleCopy> modules_;
  std::vector<uint64_t> totals_;
  std::vector<FunctionCounts> counts_;
  std::map<size_t, std::map<const x86::FunctionCopy::Origin*, int64_t>> departures_;  // by function
};

}  // namespace rafter::profile
