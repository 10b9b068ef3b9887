#include "profile/rows/row_map.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "profile/binary/perf_map.hpp"
#include "profile/rows/runtimes.hpp"
#include "schema/names.hpp"

namespace rafter::profile {
namespace {

void decode_notable_functions(const SampleLog& log, FunctionIndex& functions) {
  std::map<CodeAddress, double> seconds;
  for (const SampleLog::StackTotal& total : log.stacks()) {
    const CodeAddress sampled = total.stack->frames.front();
    const auto extent = sampled.module && !is_mpi_library(*sampled.module)
                            ? sampled.module->extent_at(sampled.address)
                            : std::nullopt;
    if (!extent) continue;
    const double its_seconds = seconds[{sampled.module, extent->range.begin}] += total.seconds;
    if (its_seconds >= least_listed_share * log.seconds()) functions.at(sampled);
  }
}

bool calls_itself(const Function& function) {
  return std::ranges::any_of(function.instructions, [&](const Instruction& instruction) {
    return instruction.flow == Flow::call && instruction.target == function.address();
  });
}

std::string id_of(const Row& row) {
  if (!row.name.empty()) return fmt::format("{}:{}", name_of(row.kind), row.name);
  return fmt::format("{}+{:#x}{}", std::filesystem::path(row.function->module->path()).filename().string(),
                     row.nest.address, row.kind == RowKind::function ? "f" : "");
}

}  // namespace

RowMap::RowMap(const SampleLog& log, FunctionIndex& functions, FunctionIndex::Which which)
    : total_seconds_(log.seconds()) {
  if (which == FunctionIndex::Which::decoded) decode_notable_functions(log, functions);
  for (const SampleLog::StackTotal& total : log.stacks()) {
    note_usage(frames_.emplace_back(functions.frames_at(total.stack->frames, which)), total);
  }
  name_generated_code(log);
}

void RowMap::name_generated_code(const SampleLog& log) {
  std::map<pid_t, std::set<uint64_t>> addresses;
  for (const SampleLog::StackTotal& total : log.stacks()) {
    if (total.stack->generated_by != 0)
      addresses[total.stack->generated_by].insert(total.stack->frames.front().address);
  }
  std::map<pid_t, std::map<uint64_t, std::string>> names;
  for (const auto& [process, its_addresses] : addresses)
    names[process] = names_in_perf_map(perf_map_of(process), its_addresses);
  for (size_t index = 0; index < log.stacks().size(); ++index) {
    const Stack& stack = *log.stacks()[index].stack;
    if (stack.generated_by == 0) continue;
    const auto name =
        names[stack.generated_by].try_emplace(stack.frames.front().address, unnamed_generated_code).first;
    generated_rows_[index] = add_row({.kind = RowKind::generated, .name = name->second});
  }
}

void RowMap::note_usage(const std::vector<Frame>& frames, const SampleLog::StackTotal& total) {
  const auto loop = std::ranges::find_if(frames, &Frame::is_in_loop);
  for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
    if (frame->instruction == no_index) continue;
    Usage& usage = usage_[frame->function];
    const bool is_sampled = frame == frames.begin();
    if (std::ranges::find(frames.begin(), frame, frame->function, &Frame::function) != frame) {
      if (frame->function == frames.front().function) usage.recursive_seconds += total.seconds;
    } else if (frame < loop) {
      usage.loopless_seconds += total.seconds;
      if (is_sampled && loop == frames.end() && !total.stack->is_complete)
        usage.callerless_seconds += total.seconds;
    }
    if (!is_sampled && frame != loop) continue;
    usage.seconds += total.seconds;
    usage.seconds_by_block.resize(frame->function->blocks.size());
    usage.seconds_by_block[frame->function->instructions[frame->instruction].block] += total.seconds;
  }
  if (frames.front().instruction == no_index) return;
  if (loop != frames.end() && is_spinning(*loop, frames.front().function))
    usage_[loop->function].spinning_loops.insert(loop->function->loop_of(loop->instruction));
  Usage& usage = usage_[frames.front().function];
  usage.sampled_seconds += total.seconds;
  if (const Module* interpreter = interpreter_served_by(frames)) {
    usage.interpreter = interpreter;
    usage.interpreters_seconds += total.seconds;
  }
}

FunctionNests RowMap::nests_of(const Function& function) {
  if (function.loops.empty()) return {.nest_of = std::vector(function.instructions.size(), no_index)};
  Usage& usage = usage_[&function];
  // Debug information can take seconds to read, which a row that will not be listed is not worth.
  if (usage.may_be_listed || usage.seconds >= least_listed_share * total_seconds_) {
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
  // An interpreter's calls of malloc are no more the user's business than its own loops.
  const Usage& usage = usage_[&function];
  const Module* interpreter = language_interpreted_by(*function.module)                  ? function.module
                              : usage.interpreters_seconds > 0.5 * usage.sampled_seconds ? usage.interpreter
                                                                                         : nullptr;
  if (interpreter) {
    rows.own_row = interpreter_row(*interpreter);
    rows.owners.assign(function.instructions.size(), rows.own_row);
    return rows;
  }
  rows.own_row = add_row({RowKind::function, &function, {.address = function.address()}});

  const FunctionNests found = nests_of(function);
  std::vector<RowId> row_of_nest;
  for (const Nest& nest : found.nests) row_of_nest.push_back(add_row({RowKind::loop, &function, nest}));
  // Where the samples cannot tell which loop called the function, its counts must not go to one either.
  // A sample in the middle of a copy's call looks like recursion, so a few prove nothing.
  const bool stands_alone =
      calls_itself(function) || usage.callerless_seconds > 0.2 * usage.loopless_seconds ||
      usage.recursive_seconds > 0.2 * std::max(usage.loopless_seconds, usage.sampled_seconds);
  for (const int nest : found.nest_of) {
    rows.owners.push_back(nest != no_index ? row_of_nest[nest] : stands_alone ? rows.own_row : no_index);
  }
  return rows;
}

RowId RowMap::interpreter_row(const Module& module) {
  return add_row({.kind = RowKind::interpreter,
                  .name = std::string(*language_interpreted_by(module)) + " interpreter",
                  .interpreter = &module});
}

// A nest that was inlined or cloned in several places was still written once.
RowId RowMap::add_row(Row row) {
  const auto id = static_cast<RowId>(rows_.size());
  if (!row.nest.source.empty()) {
    const auto [place, is_new] =
        row_at_source_.try_emplace({row.function->module, row.nest.source.back()}, id);
    if (!is_new) return place->second;
  }
  if (!row.name.empty()) {
    const auto [place, is_new] = row_by_name_.try_emplace({row.kind, row.name}, id);
    if (!is_new) return place->second;
  }
  row.id = id_of(row);
  // Two builds of one program may have the same name, and a loop at the same address.
  if (const int uses = ++uses_of_id_[row.id]; uses > 1) row.id += fmt::format("#{}", uses);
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
  if (const auto generated = generated_rows_.find(stack); generated != generated_rows_.end())
    return {Charge::Kind::row, generated->second};
  if (is_in_recorder(frames)) return {Charge::Kind::recorder};
  if (is_in_mpi(frames)) return {Charge::Kind::mpi};
  if (is_waiting_in_openmp(frames)) return {Charge::Kind::openmp_wait};
  if (const auto loop = std::ranges::find_if(frames, &Frame::is_in_loop);
      loop != frames.end() &&
      usage_[loop->function].spinning_loops.contains(loop->function->loop_of(loop->instruction))) {
    return {Charge::Kind::spin_wait};
  }
  if (const Module* module = sampled.place.module;
      !sampled.function && module && language_interpreted_by(*module))
    return {Charge::Kind::row, interpreter_row(*module)};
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
