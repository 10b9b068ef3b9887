#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <optional>

#include "profile/binary/elf_image.hpp"
#include "profile/process/process_memory.hpp"
#include "profile/process/tracer.hpp"

namespace rafter::profile::x86 {

// All of these need the thread to be stopped, and throw ThreadGone if it has died.

uint64_t read_pc(pid_t thread);
void write_pc(pid_t thread, uint64_t pc);
uint64_t read_stack_pointer(pid_t thread);
uint64_t read_counter_base(pid_t thread);
void write_counter_base(pid_t thread, uint64_t address);
bool runs_64_bit_code(pid_t thread);
// True if the program counter is one past a trap instruction whose signal has yet to be handled.
bool has_just_trapped(pid_t thread);
// True if it is at an instruction whose fault has yet to be handled.
bool has_just_faulted(pid_t thread);

// Where a thread's stack holds the places at which its running signal handlers interrupted it.
std::vector<uint64_t> find_signal_return_slots(const ProcessMemory& memory, uint64_t stack_pointer);

// Does what `ret` would do.
void return_from_function(pid_t thread);

// Has the thread make a system call, and leaves it as it was. Gives the result, or minus the error's number.
int64_t make_system_call(Tracer& tracer, pid_t thread, uint64_t instruction, long number,
                         const std::array<uint64_t, 6>& arguments);

// The address of two bytes that are a `syscall` instruction.
std::optional<uint64_t> find_system_call_instruction(const ElfImage& image);

}  // namespace rafter::profile::x86
