#include "profile/x86/function_copy.hpp"

#include "profile/x86/counter_code.hpp"
#include "profile/x86/machine_state.hpp"
#include "profile/x86/trace_code.hpp"

namespace rafter::profile::x86 {
namespace {

class CopyWriter {
 public:
  CopyWriter(FunctionCopy& copy, const std::map<int, int>& contexts, CounterLayout& layout)
      : copy_(copy),
        function_(copy.function),
        graph_(copy.graph),
        contexts_(contexts),
        layout_(layout),
        state_(function_),
        // A function that sets the context for its callees keeps its own in a slot of its own.
        counting_(assembler_, state_.may_use_red_zone(),
                  contexts.empty() ? CounterLayout::context_slot : layout.add(false).slot) {}

  void write(TraceSites* sites) {
    copy_.resume_offsets.resize(function_.instructions.size());
    if (sites) tracing_.emplace(assembler_, function_, state_, *sites);
    write_half();
    if (sites) write_traced_half();
    assembler_.align(copy_alignment);
    copy_.code = assembler_.finish();
  }

 private:
  void write_traced_half() {
    const auto untraced_entries = std::exchange(entry_labels_, {});
    is_traced_half_ = true;
    write_half();
    for (const auto& [block, traced] : entry_labels_) {
      const int first = function_.blocks[block].first;
      add_origin({assembler_.offset(), first, false, no_index, true, function_.instructions[first].address});
      copy_.entry_offsets[block] = assembler_.offset();
      tracing_->branch_if_tracing(first, traced);
      assembler_.jump(untraced_entries.at(block));
    }
    note_origin(0);
    tracing_->write_wait();
  }

  void write_half() {
    node_labels_.clear();
    detours_.clear();
    falls_into_next_ = false;
    for (size_t i = 0; i < graph_.nodes.size(); ++i) node_labels_.push_back(assembler_.new_label());
    for (int node = 0; node < std::ssize(graph_.nodes); ++node) write_node(node);
    for (const auto& [label, link] : detours_) {
      assembler_.bind(label);
      const CopyGraph::Link& route = graph_.links[link];
      const int block = graph_.nodes[route.to == CopyGraph::outside ? route.from : route.to].block;
      note_origin(function_.blocks[block].first);
      if (route.from == CopyGraph::outside) note_entry(block);
      write_link(link, no_index);
    }
  }

  void note_entry(int block) {
    copy_.entry_offsets[block] = assembler_.offset();
    assembler_.bind(entry_labels_[block] = assembler_.new_label());
  }

  // Both halves come by here in the same order.
  void write_twin(int instruction) {
    if (!is_traced_half_) {
      copy_.twins.offsets.emplace_back(assembler_.offset(), 0);
      return assembler_.bind(untraced_labels_.emplace_back(assembler_.new_label()));
    }
    copy_.twins.offsets[twins_written_].second = assembler_.offset();
    tracing_->record(instruction, untraced_labels_[twins_written_++]);
    note_origin(instruction, false, function_.instructions[instruction].address);
  }

  void write_node(int index) {
    const CopyGraph::Node& node = graph_.nodes[index];
    const Block& block = function_.blocks[node.block];
    node_ = index;
    is_past_counter_ = false;
    note_origin(block.first);
    if (node.entry != no_index) write_entry(index);
    assembler_.bind(node_labels_[index]);
    falls_into_next_ = false;

    const int counter_place = place_for_counter(block);
    std::map<Multiplier, Counter> known_masks;
    for (int i = block.first; i < block.end; ++i) {
      note_origin(i, false, function_.instructions[i].address);
      if (node.replica == 0 && !is_traced_half_) copy_.resume_offsets[i] = assembler_.offset();
      if (tracing_) write_twin(i);
      const auto& counter = copy_.counters.counter_in(index);
      if (counter && i == counter_place) {
        counting_.increment(*counter, state_.live_before(i));
        is_past_counter_ = true;
        note_origin(i, false, function_.instructions[i].address);
      }
      const Decoded decoded = decode(function_, i);
      if (decoded.flow() == Flow::next) write_instruction(i, decoded, known_masks);
      if (i == block.end - 1) write_exit(index, decoded);
    }
  }

  void write_entry(int index) {
    const CopyGraph::Node& node = graph_.nodes[index];
    if (falls_into_next_ && has_code(node.entry)) {
      detours_.emplace_back(assembler_.new_label(), node.entry);
      return;
    }
    constexpr uint32_t fetch_bytes = 16;
    if (!falls_into_next_) assembler_.align(fetch_bytes);
    note_entry(node.block);
    write_link(node.entry, index);
  }

  int place_for_counter(const Block& block) const {
    for (int i = block.first; i < block.end; ++i) {
      if ((state_.live_before(i).flags & CounterCode::flags_lost_by_increment) == 0) return i;
    }
    return block.first;
  }

  void write_instruction(int index, const Decoded& decoded, std::map<Multiplier, Counter>& known_masks) {
    const InstructionWork work = work_of(decoded);
    std::optional<Counter> counter;
    if (work.multiplier) {
      const auto [known, is_new] = known_masks.try_emplace(*work.multiplier);
      if (is_new) {
        const auto [shared, is_first] = varying_counters_.try_emplace({node_, index});
        if (is_first) shared->second = layout_.add(function_.loop_of(index) == no_index);
        known->second = shared->second;
        counting_.add_multiplier(known->second, *work.multiplier, state_.live_before(index));
      }
      counter = known->second;
      if (!is_traced_half_) copy_.varying_work.push_back({index, *counter, work.per_unit});
    }
    write_verbatim(index, decoded);
    if (counter && work.multiplier->source == ZYDIS_REGISTER_RCX) {
      copy_.origins.back().equivalent = 0;  // its repetitions are counted already
      counting_.subtract_remainder(*counter);
    }
    std::erase_if(known_masks, [&](const auto& known) { return decoded.writes(known.first.source); });
  }

  void write_exit(int index, const Decoded& last) {
    const CopyGraph::Node& node = graph_.nodes[index];
    const Block& block = function_.blocks[node.block];
    switch (last.flow()) {
      case Flow::next:
        return write_link(node.next, index + 1);
      case Flow::jump:
        return write_link(node.taken, index + 1);
      case Flow::branch:
        return write_branch(index, last);
      case Flow::call:
      case Flow::system_call:
        return write_call(block.end - 1, last);
      default:
        if (block.successors.empty()) counting_.restore_context();
        return write_verbatim(block.end - 1, last);
    }
  }

  void write_branch(int index, const Decoded& branch) {
    const CopyGraph::Node& node = graph_.nodes[index];
    const bool is_inverted = graph_.links[node.taken].to == index + 1;
    const int far = is_inverted ? node.next : node.taken;
    Assembler::Label label = 0;
    if (has_code(far) || graph_.links[far].to == CopyGraph::outside) {
      label = assembler_.new_label();
      detours_.emplace_back(label, far);
    } else {
      label = node_labels_[graph_.links[far].to];
    }
    assembler_.branch_like(branch, !is_inverted, label);
    write_link(is_inverted ? node.taken : node.next, index + 1);
  }

  void write_call(int index, const Decoded& call) {
    if (const auto context = contexts_.find(index); context != contexts_.end()) {
      counting_.set_context(context->second);
    } else {
      counting_.restore_context();
    }
    if (copy_.patches.calls_in_place.contains(index)) return assembler_.jump_to_module(call.address);
    if (call.flow() == Flow::system_call) {
      write_verbatim(index, call);
      return assembler_.jump_to_module(call.end());
    }
    // The first push makes room for the return address.
    const auto rax = reg(ZYDIS_REGISTER_RAX);
    assembler_.emit(ZYDIS_MNEMONIC_PUSH, {rax});
    assembler_.emit(ZYDIS_MNEMONIC_PUSH, {rax});
    assembler_.load_module_address(ZYDIS_REGISTER_RAX, call.end());
    assembler_.emit(ZYDIS_MNEMONIC_MOV, {qword_at(ZYDIS_REGISTER_RSP, 8), rax});
    assembler_.emit(ZYDIS_MNEMONIC_POP, {rax});
    assembler_.jump_like(call);
  }

  bool saves_context(const CopyGraph::Link& link) const {
    return link.from == CopyGraph::outside &&
           function_.blocks[graph_.nodes[link.to].block].entry == Entry::called;
  }

  bool has_code(int link) const {
    return !copy_.counters.counters_on(link).empty() ||
           (!contexts_.empty() && saves_context(graph_.links[link]));
  }

  // `following` is the node whose code comes next.
  void write_link(int index, int following) {
    const CopyGraph::Link& link = graph_.links[index];
    const bool is_exit = link.to == CopyGraph::outside;
    if (saves_context(link)) counting_.save_context();
    const Live live =
        is_exit ? Live{} : state_.live_before(function_.blocks[graph_.nodes[link.to].block].first);
    note_place_on(link, link.from, true);
    for (const Counter counter : copy_.counters.counters_on(index)) counting_.increment(counter, live);
    note_place_on(link, link.to, false);
    falls_into_next_ = !is_exit && link.to == following;
    if (is_exit) {
      counting_.restore_context();
      assembler_.jump_to_module(link.exit_address);
    } else if (!falls_into_next_) {
      assembler_.jump(node_labels_[link.to]);
    }
  }

  void write_verbatim(int index, const Decoded& decoded) {
    note_origin(index, true, decoded.address);
    assembler_.copy(decoded);
  }

  void note_origin(int instruction, bool is_verbatim = false, uint64_t equivalent = 0) {
    add_origin({assembler_.offset(), instruction, is_verbatim, node_, is_past_counter_, equivalent});
  }

  void note_place_on(const CopyGraph::Link& link, int node, bool is_past_counter) {
    const bool is_exit = link.to == CopyGraph::outside;
    const int instruction = is_exit ? function_.blocks[graph_.nodes[link.from].block].end - 1
                                    : function_.blocks[graph_.nodes[link.to].block].first;
    add_origin({assembler_.offset(), instruction, false, node, is_past_counter,
                is_exit ? link.exit_address : function_.instructions[instruction].address});
  }

  void add_origin(const FunctionCopy::Origin& origin) {
    if (!copy_.origins.empty() && copy_.origins.back().offset == origin.offset) copy_.origins.pop_back();
    copy_.origins.push_back(origin);
  }

  FunctionCopy& copy_;
  const Function& function_;
  const CopyGraph& graph_;
  const std::map<int, int>& contexts_;
  CounterLayout& layout_;
  MachineState state_;
  Assembler assembler_;
  CounterCode counting_;
  std::vector<Assembler::Label> node_labels_;
  std::vector<std::pair<Assembler::Label, int>> detours_;    // links whose code goes after all the nodes
  std::map<int, Assembler::Label> entry_labels_;             // by block
  std::map<std::pair<int, int>, Counter> varying_counters_;  // by node and instruction
  std::optional<TraceCode> tracing_;
  bool is_traced_half_ = false;
  std::vector<Assembler::Label> untraced_labels_;
  size_t twins_written_ = 0;
  int node_ = 0;
  bool is_past_counter_ = false;
  bool falls_into_next_ = false;
};

}  // namespace

FunctionCopy copy_function(const Function& function, const std::map<int, int>& contexts,
                           CounterLayout& layout, TraceSites* sites) {
  FunctionCopy copy(function, layout);
  CopyWriter(copy, contexts, layout).write(sites);
  return copy;
}

}  // namespace rafter::profile::x86
