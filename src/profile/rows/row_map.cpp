#include "profile/rows/row_map.hpp"

#include <filesystem>

namespace rafter::profile {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

std::string_view file_name(const Module& module) {
  return std::string_view(module.path()).substr(module.path().rfind('/') + 1);
}

bool is_in_loop(const Frame& frame) {
  return frame.instruction != no_index && frame.function->loop_of(frame.instruction) != no_index;
}

bool calls_itself(const Function& function) {
  return std::ranges::any_of(function.instructions, [&](const Instruction& instruction) {
    return instruction.flow == Flow::call && instruction.target == function.address();
  });
}

// The runtime yields and reads the clock through the C library. A region may also end in a jump to memcpy.
bool is_waiting_aid(const Function& function) {
  const auto is_system_call = [](const Instruction& instruction) {
    return instruction.flow == Flow::system_call;
  };
  return function.module->path() == Module::vdso_path ||
         (is_c_library(*function.module) && std::ranges::any_of(function.instructions, is_system_call));
}

bool is_waiting_in_openmp(const std::vector<Frame>& frames) {
  const auto caller = std::ranges::find_if(
      frames, [](const Frame& frame) { return !frame.function || !is_waiting_aid(*frame.function); });
  return caller != frames.end() && caller->function && is_openmp_runtime(*caller->function);
}

}  // namespace

bool is_openmp_runtime(const Function& function) {
  return starts_with_any(file_name(*function.module),
                         {"libgomp", "libomp.", "libomp-", "libiomp", "libnvomp"}) ||
         starts_with_any(function.name, {"GOMP_", "gomp_", "__kmp"});
}

bool is_c_library(const Module& module) {
  return starts_with_any(file_name(module), {"libc.so", "libc-2", "libpthread", Module::vdso_path});
}

RowMap::RowMap(const SampleLog& log, FunctionIndex& functions) : total_seconds_(log.seconds()) {
  for (const SampleLog::StackTotal& total : log.stacks()) {
    std::vector<Frame>& frames = frames_.emplace_back();
    for (const CodeAddress place : total.stack->frames) {
      const Function* function = functions.at(place);
      frames.push_back({function, function ? function->index_at(place.address) : no_index, place});
    }
    note_usage(frames, total);
  }
}

void RowMap::note_usage(const std::vector<Frame>& frames, const SampleLog::StackTotal& total) {
  bool has_loop = false;
  for (const Frame& frame : frames) {
    if (frame.instruction == no_index) continue;
    Usage& usage = usage_[frame.function];
    const bool is_sampled = &frame == &frames.front();
    usage.is_recursive |= !is_sampled && frame.function == frames.front().function;
    if (has_loop || (!is_sampled && !is_in_loop(frame))) continue;
    has_loop = is_in_loop(frame);
    usage.seconds += total.seconds;
    usage.seconds_by_block.resize(frame.function->blocks.size());
    usage.seconds_by_block[frame.function->instructions[frame.instruction].block] += total.seconds;
  }
  if (frames.front().instruction == no_index || is_in_loop(frames.front())) return;
  Usage& usage = usage_[frames.front().function];
  usage.loopless_seconds += total.seconds;
  if (!has_loop && !total.stack->is_complete) usage.callerless_seconds += total.seconds;
}

FunctionNests RowMap::nests_of(const Function& function) {
  if (function.loops.empty()) return {.nest_of = std::vector(function.instructions.size(), no_index)};
  Usage& usage = usage_[&function];
  // Debug information can take seconds to read, which a row that will not be listed is not worth.
  if (usage.seconds >= least_listed_share * total_seconds_) {
    if (auto nests = nests_from_source(function)) return std::move(*nests);
  }
  usage.seconds_by_block.resize(function.blocks.size());
  return nests_from_shape(function, usage.seconds_by_block);
}

const FunctionToCount& RowMap::rows_of(const Function& function) {
  const auto [place, is_new] = rows_of_.try_emplace(&function);
  FunctionToCount& rows = place->second;
  if (!is_new) return rows;
  rows.function = &function;
  rows.own_row = add_row({RowKind::function, &function, {.address = function.address()}});

  const FunctionNests found = nests_of(function);
  std::vector<RowId> row_of_nest;
  for (const Nest& nest : found.nests) row_of_nest.push_back(add_row({RowKind::loop, &function, nest}));
  // Where the samples cannot tell which loop called the function, its counts must not go to one either.
  const Usage& usage = usage_[&function];
  const bool stands_alone =
      usage.is_recursive || calls_itself(function) || usage.callerless_seconds > 0.2 * usage.loopless_seconds;
  for (const int nest : found.nest_of) {
    rows.owners.push_back(nest != no_index ? row_of_nest[nest] : stands_alone ? rows.own_row : no_index);
  }
  return rows;
}

// A nest that was inlined or cloned in several places was still written once.
RowId RowMap::add_row(Row row) {
  const auto id = static_cast<RowId>(rows_.size());
  if (!row.nest.source.empty()) {
    const auto [place, is_new] =
        row_at_source_.try_emplace({row.function->module, row.nest.source.back()}, id);
    if (!is_new) return place->second;
  }
  rows_.push_back(std::move(row));
  return id;
}

RowId RowMap::owner_of(const Frame& frame) {
  return frame.instruction == no_index ? no_index : rows_of(*frame.function).owners[frame.instruction];
}

RowId RowMap::row_of(const Frame& frame) {
  const RowId owner = owner_of(frame);
  return owner != no_index ? owner : rows_of(*frame.function).own_row;
}

Charge RowMap::charge(size_t stack, const IsCounted& is_counted) {
  const std::vector<Frame>& frames = frames_[stack];
  const Frame& sampled = frames.front();
  if (is_waiting_in_openmp(frames)) return {Charge::Kind::openmp_wait};
  // A sample between the decoded instructions shows code that the counters do not reach.
  if (!sampled.function || (sampled.instruction == no_index && !sampled.function->uncountable)) return {};
  if (is_counted(*sampled.function)) {
    for (size_t depth = 0; depth < frames.size(); ++depth) {
      const Function* function = frames[depth].function;
      if (!function || is_openmp_runtime(*function) || !is_counted(*function)) continue;
      if (const RowId owner = owner_of(frames[depth]); owner != no_index)
        return {Charge::Kind::row, owner, depth};
    }
  }
  return {Charge::Kind::row, row_of(sampled), 0};
}

}  // namespace rafter::profile
