#pragma once

#include <map>
#include <set>
#include <vector>

#include "profile/rows/row_counts.hpp"

namespace rafter::profile {

// The code that an earlier profile counted, in this build. Counting and listing it again keeps the luck of
// sampling out of a comparison. Without a baseline it is empty.
class BaselineCode {
 public:
  // Call before any function is divided into rows. `baseline` must outlive this.
  void find(const Profile& baseline, ModuleSet& modules, FunctionIndex& index, RowMap& rows);

  const std::vector<const Function*>& functions() const { return functions_; }
  // Their rows that bear the name of one of the baseline's.
  const std::set<RowId>& namesakes() const { return namesakes_; }

  // Those of the namesakes that are the baseline's loops.
  std::set<RowId> rows_to_list(const RowMap& rows, const std::map<RowId, RowWork>& work) const;

 private:
  void note_namesakes(RowMap& rows);

  const Profile* baseline_ = nullptr;
  std::vector<const Function*> functions_;
  std::set<RowId> namesakes_;
};

// What a later run needs to count the same code.
std::vector<ModuleFunctionNames> names_of_counted(const CountRequest& request, const RowCounts& counts);

}  // namespace rafter::profile
