#pragma once

// All that the profiler asks of a processor family. x86/ answers in full; generic/ gives times only.

#include <sys/types.h>

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/binary/function.hpp"
#include "profile/operation.hpp"
#include "schema/work.hpp"

namespace rafter::profile {

struct Registers {
  uint64_t pc = 0;
  std::array<uint64_t, 16> general{};  // by DWARF number
};

namespace isa {

// Set where this build cannot count.
std::optional<std::string> why_no_counts();

struct StackRegisters {
  int stack_pointer = 0;
  int frame_pointer = 0;
};
// Nothing where stacks are not walked.
std::optional<StackRegisters> stack_registers();
bool follows_call(const ElfImage& image, uint64_t return_address);

uint64_t perf_register_mask();
Registers registers_from_perf(uint64_t pc, std::span<const uint64_t> masked);

struct StoppedThread {
  Registers registers;
  bool in_system_call = false;
  bool maybe_after_fault = false;  // the kernel may just have served a page fault for it
};
std::optional<StoppedThread> read_stopped_thread(pid_t thread);

// The call that a stopped thread is entering or leaving.
struct SystemCall {
  long number = 0;
  std::array<uint64_t, 6> arguments{};
  int64_t result = 0;
  uint64_t pc = 0;
  uint64_t stack_pointer = 0;  // this and the next are not written
  bool may_fork = false;
};
// Nothing if it is in none, or where its registers cannot be read.
std::optional<SystemCall> read_system_call(pid_t thread);
void write_system_call(pid_t thread, const SystemCall& call);

class FunctionDecoder {
 public:
  using IsTaken = std::function<bool(uint64_t address)>;
  virtual ~FunctionDecoder() = default;
  // The function around an address. Parts that another function has taken are left to it.
  virtual std::optional<Function> decode(uint64_t address, const IsTaken& is_taken) = 0;
};
std::unique_ptr<FunctionDecoder> decoder_for(Module& module);

// What an instruction does each time it runs, but for what depends on a mask or a repeat count.
Work fixed_work_of(const Function& function, int instruction);

Operation operation_of(const Function& function, int instruction);

// What can end a loop at a point that differs from run to run.
enum class Stopper { clock, flag };
struct UnsteadyExit {
  int loop = 0;
  int block = 0;
  Stopper stopper = Stopper::clock;
};
using FunctionAt = std::function<const Function*(uint64_t address)>;
std::vector<UnsteadyExit> find_unsteady_exits(const Function& function, const FunctionAt& function_at);

// The accesses of a sampled instruction's block, the stack aside.
struct DataAccess {
  int instruction = 0;
  std::optional<uint64_t> address;  // nothing where the sample's registers do not tell
};
std::vector<DataAccess> accesses_near(const Function& function, int instruction, const Registers& registers);

}  // namespace isa
}  // namespace rafter::profile
