#include "profile/x86/assembler.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace rafter::profile::x86 {
namespace {

ZydisEncoderRequest request_for(ZydisMnemonic mnemonic, std::initializer_list<ZydisEncoderOperand> operands) {
  ZydisEncoderRequest request{.machine_mode = ZYDIS_MACHINE_MODE_LONG_64, .mnemonic = mnemonic};
  for (const ZydisEncoderOperand& operand : operands) request.operands[request.operand_count++] = operand;
  return request;
}

}  // namespace

ZydisEncoderOperand reg(ZydisRegister name) {
  return {.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg = {.value = name}};
}

ZydisRegister low_half(ZydisRegister name) {
  return static_cast<ZydisRegister>(ZYDIS_REGISTER_EAX + (name - ZYDIS_REGISTER_RAX));
}

ZydisEncoderOperand immediate(int64_t value) {
  return {.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm = {.s = value}};
}

ZydisEncoderOperand qword_at(ZydisRegister base, int64_t displacement) {
  return {.type = ZYDIS_OPERAND_TYPE_MEMORY, .mem = {.base = base, .displacement = displacement, .size = 8}};
}

bool write_displacement(std::span<uint8_t> at, uint64_t from, uint64_t to) {
  const auto distance = static_cast<int64_t>(to - from);
  const auto narrow = static_cast<int32_t>(distance);
  std::memcpy(at.data(), &narrow, sizeof narrow);
  return narrow == distance;
}

Assembler::Label Assembler::new_label() {
  label_offsets_.push_back(0);
  return static_cast<Label>(label_offsets_.size() - 1);
}

void Assembler::bind(Label label) { label_offsets_[label] = offset(); }

void Assembler::align(uint32_t bytes) {
  std::vector<uint8_t> padding((bytes - offset() % bytes) % bytes);
  ZydisEncoderNopFill(padding.data(), padding.size());
  append(padding);
}

void Assembler::emit(ZydisMnemonic mnemonic, std::initializer_list<ZydisEncoderOperand> operands) {
  encode(request_for(mnemonic, operands));
}

void Assembler::emit_in_counters(ZydisMnemonic mnemonic,
                                 std::initializer_list<ZydisEncoderOperand> operands) {
  ZydisEncoderRequest request = request_for(mnemonic, operands);
  request.prefixes = ZYDIS_ATTRIB_HAS_SEGMENT_GS;
  encode(request);
}

void Assembler::copy(const Decoded& decoded) {
  const uint32_t start = offset();
  append(decoded.bytes);
  if (decoded.is_rip_relative() && decoded.fixed_address()) {
    code_.references.push_back({start + decoded.info.raw.disp.offset, offset(), *decoded.fixed_address()});
  }
}

void Assembler::jump(Label label) {
  append(std::array{near_jump_opcode});
  append_displacement_to(label);
}

void Assembler::branch(Condition condition, Label label) {
  if (condition == Condition::rcx_is_zero) {
    constexpr uint8_t jrcxz_opcode = 0xe3;
    append(std::array<uint8_t, 4>{jrcxz_opcode, short_jump_bytes, short_jump_opcode, near_jump_bytes});
    return jump(label);
  }
  append(std::array<uint8_t, 2>{escape_opcode, static_cast<uint8_t>(0x80 | static_cast<uint8_t>(condition))});
  append_displacement_to(label);
}

void Assembler::call(Label label) {
  append(std::array{call_opcode});
  append_displacement_to(label);
}

void Assembler::move_stack_pointer(int64_t bytes) {
  emit(ZYDIS_MNEMONIC_LEA, {reg(ZYDIS_REGISTER_RSP), qword_at(ZYDIS_REGISTER_RSP, bytes)});
}

void Assembler::jump_to_module(uint64_t target) {
  append(std::array<uint8_t, near_jump_bytes>{near_jump_opcode});
  refer_last_displacement_to(target);
  code_.references.back().is_jump = true;
}

void Assembler::load_module_address(ZydisRegister into, uint64_t target) {
  emit(ZYDIS_MNEMONIC_LEA, {reg(into), qword_at(ZYDIS_REGISTER_RIP, 0)});
  refer_last_displacement_to(target);
}

void Assembler::branch_like(const Decoded& branch, bool when_taken, Label label) {
  constexpr uint8_t first_loop_opcode = 0xe0;
  if (branch.info.opcode < first_loop_opcode) {
    // The low bit of a condition code negates it.
    append(std::array<uint8_t, 2>{escape_opcode,
                                  static_cast<uint8_t>(0x80 | ((branch.info.opcode & 0x0f) ^ !when_taken))});
    append_displacement_to(label);
    return;
  }
  // `loop` and `jrcxz` exist in short form only, and have no opposite.
  append(branch.bytes.first(branch.bytes.size() - 1));
  append(std::array<uint8_t, 1>{when_taken ? uint8_t{short_jump_bytes} : uint8_t{near_jump_bytes}});
  if (when_taken) append(std::array<uint8_t, 2>{short_jump_opcode, near_jump_bytes});
  jump(label);
}

void Assembler::jump_like(const Decoded& call) {
  if (const auto target = call.direct_target()) return jump_to_module(*target);
  const ZydisDecodedOperand& operand = call.operand[0];
  if (is_register(operand)) return emit(ZYDIS_MNEMONIC_JMP, {reg(operand.reg.value)});

  const int64_t pushed_bytes = operand.mem.base == ZYDIS_REGISTER_RSP ? 8 : 0;
  ZydisEncoderOperand pointer = qword_at(operand.mem.base, operand.mem.disp.value + pushed_bytes);
  pointer.mem.index = operand.mem.index;
  pointer.mem.scale = operand.mem.scale;
  ZydisEncoderRequest request = request_for(ZYDIS_MNEMONIC_JMP, {pointer});
  request.prefixes = call.info.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS;
  request.branch_type = ZYDIS_BRANCH_TYPE_NEAR;
  encode(request);
  if (call.is_rip_relative()) refer_last_displacement_to(call.end() + operand.mem.disp.value);
}

MachineCode Assembler::finish() {
  for (const auto& [use, label] : label_uses_) {
    write_displacement(std::span(code_.bytes).subspan(use), use + sizeof(int32_t), label_offsets_[label]);
  }
  return std::move(code_);
}

void Assembler::encode(ZydisEncoderRequest request) {
  std::array<uint8_t, ZYDIS_MAX_INSTRUCTION_LENGTH> bytes{};
  ZyanUSize size = bytes.size();
  if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, bytes.data(), &size))) {
    throw std::logic_error(fmt::format("cannot encode {}", ZydisMnemonicGetString(request.mnemonic)));
  }
  append(std::span(bytes).first(size));
}

void Assembler::append(std::span<const uint8_t> bytes) {
  code_.bytes.insert(code_.bytes.end(), bytes.begin(), bytes.end());
}

void Assembler::append_displacement_to(Label label) {
  label_uses_.emplace_back(offset(), label);
  append(std::array<uint8_t, sizeof(int32_t)>{});
}

void Assembler::refer_last_displacement_to(uint64_t target) {
  code_.references.push_back({offset() - uint32_t{sizeof(int32_t)}, offset(), target});
}

}  // namespace rafter::profile::x86
