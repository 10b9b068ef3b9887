// What the windows of a single run have counted. See "One run" in docs/method.md.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "profile/binary/function.hpp"
#include "schema/work.hpp"

namespace rafter::profile {

// The blocks whose innermost loop this is; with no loop, those of the function that lie in none.
struct CodeUnit {
  const Function* function = nullptr;
  int loop = no_index;

  auto operator<=>(const CodeUnit&) const = default;
};

// How the code of a sample was running.
enum class Watch : uint8_t {
  counted,  // in its copy
  marked,   // natively, while markers measured its progress
  blind,    // natively, before it was found
  // A callee without loops and the loop that it is charged to are not always found at the same time.
  callee_missed,  // as `counted`, but the callee itself ran natively
  callee_alone,   // as `blind`, but the callee itself was counted
  traced,         // in a burst, which slows it too much for its time to mean anything
};

inline bool is_counted(Watch watch) { return watch == Watch::counted || watch == Watch::callee_missed; }

// Progress is followed in two measures, since a loop may do more arithmetic in one phase than in another.
// A `rep` instruction's repetitions are among the instructions.
enum Measure : size_t { in_instructions, in_flops };
inline constexpr std::array measures{in_instructions, in_flops};
template <class Value>
using ByMeasure = std::array<Value, measures.size()>;

struct UnitProgress {
  double counted = 0;
  double markers = 0;      // that were read in the native window
  double with_marker = 0;  // the part of `counted` that has one
  double native = 0;       // what they stand for
  double doubt = 0;        // `native` times the share by which the progress for each of its runs changed

  void add(const UnitProgress& other, double share = 1);
};

// A counted window and the native one after it, or several such pairs.
struct Cycle {
  std::map<CodeUnit, ByMeasure<UnitProgress>> progress;
  std::map<std::pair<uint32_t, Watch>, double> seconds;  // by the index of the stack
  int pairs = 1;

  void add(const Cycle& other);
};

// Over all counted windows.
struct FunctionTotals {
  std::vector<uint64_t> block_runs;
  std::map<int, Work> varying_work;  // by instruction
  double added_seconds = 0;          // by the counters, as modelled

  void add(const FunctionTotals& other);
};

// Its size is bounded, however long the run: neighbouring cycles are merged.
class WindowLog {
 public:
  void add(Cycle cycle);
  const std::vector<Cycle>& cycles() const { return cycles_; }
  // For two functions that run together: how long the first was counted for, over how long the second was.
  double stretch_of(const Function* function, const Function* other) const;

  std::map<const Function*, FunctionTotals> totals;
  std::map<const Function*, FunctionTotals> traced_totals;  // over all bursts
  std::map<const Function*, std::string> failures;          // why a function was not counted, or no longer
  std::map<std::string, std::string> process_failures;      // by the program's name

 private:
  std::vector<Cycle> cycles_;
  int pairs_per_cycle_ = 1;
};

}  // namespace rafter::profile
