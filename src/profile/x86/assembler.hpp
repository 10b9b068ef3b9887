#pragma once

#include <initializer_list>
#include <vector>

#include "profile/x86/decoded.hpp"

namespace rafter::profile::x86 {

ZydisEncoderOperand reg(ZydisRegister name);
// EAX for RAX.
ZydisRegister low_half(ZydisRegister name);
ZydisEncoderOperand immediate(int64_t value);
ZydisEncoderOperand qword_at(ZydisRegister base, int64_t displacement);

// A 32-bit displacement that is to reach an address in the module, once the code's own address is known.
struct ModuleReference {
  uint32_t offset = 0;
  uint32_t instruction_end = 0;
  uint64_t target = 0;
  bool is_jump = false;
};

struct MachineCode {
  std::vector<uint8_t> bytes;
  std::vector<ModuleReference> references;
};

// The first three are the processor's own codes.
enum class Condition : uint8_t { equal = 4, not_equal = 5, not_less = 13, rcx_is_zero };

inline constexpr int64_t red_zone_bytes = 128;

class Assembler {
 public:
  using Label = int;

  uint32_t offset() const { return static_cast<uint32_t>(code_.bytes.size()); }
  Label new_label();
  void bind(Label label);
  void align(uint32_t bytes);

  void emit(ZydisMnemonic mnemonic, std::initializer_list<ZydisEncoderOperand> operands = {});
  // The memory operand counts from the thread's counters.
  void emit_in_counters(ZydisMnemonic mnemonic, std::initializer_list<ZydisEncoderOperand> operands);
  void copy(const Decoded& decoded);

  void jump(Label label);
  void branch(Condition condition, Label label);
  void call(Label label);
  // Leaves the flags alone.
  void move_stack_pointer(int64_t bytes);
  void jump_to_module(uint64_t target);
  void load_module_address(ZydisRegister into, uint64_t target);
  // Jumps to the label when the branch would be taken, or when it would not.
  void branch_like(const Decoded& branch, bool when_taken, Label label);
  // Goes where the call would, once its return address has been pushed.
  void jump_like(const Decoded& call);

  MachineCode finish();

 private:
  void encode(ZydisEncoderRequest request);
  void append(std::span<const uint8_t> bytes);
  void append_displacement_to(Label label);
  void refer_last_displacement_to(uint64_t target);

  MachineCode code_;
  std::vector<uint32_t> label_offsets_;
  std::vector<std::pair<uint32_t, Label>> label_uses_;
};

inline constexpr uint8_t trap_opcode = 0xcc;
inline constexpr uint8_t call_opcode = 0xe8;
inline constexpr uint8_t near_jump_opcode = 0xe9;
inline constexpr uint8_t short_jump_opcode = 0xeb;
inline constexpr uint8_t escape_opcode = 0x0f;  // followed by 0x80 to 0x8f: a near conditional jump
inline constexpr std::array<uint8_t, 2> system_call_instruction{escape_opcode, 0x05};
inline constexpr uint64_t near_jump_bytes = 5;
inline constexpr uint64_t short_jump_bytes = 2;

// False if the distance does not fit 32 bits.
bool write_displacement(std::span<uint8_t> at, uint64_t from, uint64_t to);

}  // namespace rafter::profile::x86
