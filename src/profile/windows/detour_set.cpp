#include "profile/windows/detour_set.hpp"

#include "profile/counting/counting.hpp"
#include "profile/rows/runtimes.hpp"

namespace rafter::profile {

void DetourSet::add(const Function& function) {
  if (indices_.contains(&function) || refusals_.contains(&function)) return;
  const auto refuse = [&](const std::string& reason) { refusals_[&function] = reason; };
  if (!can_count(function)) return refuse(function.uncountable.value_or("it belongs to a runtime"));
  if (function.module->image().section_named(".gopclntab"))
    return refuse("Go's scheduler returns into the middle of its code");
  if (instructions_ + function.instructions.size() > most_copied_instructions)
    return refuse(too_much_code_reason);

  CounterLayout layout = layout_;
  x86::FunctionCopy plan = x86::copy_function(function, {}, layout);
  if (layout.slots() > most_slots) return refuse(too_much_code_reason);
  auto detour = x86::detour_to_copy(plan);
  if (const auto* reason = std::get_if<std::string>(&detour)) return refuse(*reason);
  layout_ = layout;
  instructions_ += function.instructions.size();
  indices_[&function] = static_cast<int>(copies_.size());
  copies_.push_back({std::move(plan), std::get<x86::Detour>(std::move(detour))});
}

void DetourSet::retire(const Function& function, const std::string& reason) {
  copies_[indices_.at(&function)].is_retired = true;
  refusals_.try_emplace(&function, reason);
}

const DetourSet::Probe* DetourSet::probe_in(const Function& function, int block) {
  auto known = probes_.find({&function, block});
  if (known == probes_.end()) {
    if (slots() == most_slots) return nullptr;
    const Counter counter = layout_.add(false);
    known =
        probes_.emplace(std::pair(&function, block), Probe{counter, x86::probe_in(function, block, counter)})
            .first;
  }
  return &known->second;
}

int DetourSet::index_of(const Function* function) const {
  const auto found = indices_.find(function);
  return found == indices_.end() ? no_index : found->second;
}

}  // namespace rafter::profile
