// Samples by the kernel's software clock event, which needs neither hardware counters nor root.

#include <bit>
#include <queue>
#include <unordered_map>

#include "base/process_table.hpp"
#include "base/timing.hpp"
#include "profile/process/perf_ring.hpp"
#include "profile/process/sampler.hpp"

namespace rafter::profile {
namespace {

class RecordReader {
 public:
  explicit RecordReader(std::span<const uint8_t> record) : rest_(record) {}

  std::span<const uint8_t> bytes(size_t size) {
    const auto taken = rest_.first(std::min(size, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }
  template <class Value>
  Value next() {
    Value value{};
    const auto taken = bytes(sizeof value);
    std::memcpy(&value, taken.data(), taken.size());
    return value;
  }
  std::string text() const { return {rest_.begin(), std::ranges::find(rest_, 0)}; }

 private:
  std::span<const uint8_t> rest_;
};

// The fields that begin a sample after its address, and end every other record.
struct Stamp {
  uint32_t process, thread;
  uint64_t nanoseconds;
  uint32_t cpu, reserved;
};

Stamp stamp_of(std::span<const uint8_t> record) {
  RecordReader reader(record);
  const bool is_sample = reader.next<perf_event_header>().type == PERF_RECORD_SAMPLE;
  reader.bytes(is_sample ? sizeof(uint64_t) : record.size() - sizeof(perf_event_header) - sizeof(Stamp));
  return reader.next<Stamp>();
}

// Samples of page faults are told from the others by the size of their stacks. At a million faults a second,
// they take as much of a buffer as the others do.
constexpr uint32_t fault_stack_bytes = 1024;
constexpr uint32_t faults_per_sample = 509;

// Each CPU keeps a slightly different time, so that now and then two are sampled at the same moment.
double period_seconds_on(uint32_t cpu, double hertz) { return (1 + 0.01 * (cpu % 7)) / hertz; }

perf_event_attr attributes_for(SamplerSettings settings, int cpu, bool is_running) {
  perf_event_attr attributes{
      .type = PERF_TYPE_SOFTWARE, .size = sizeof attributes, .config = PERF_COUNT_SW_CPU_CLOCK};
  attributes.sample_period = static_cast<uint64_t>(1e9 * period_seconds_on(cpu, settings.hertz));
  attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
  if (settings.stack_bytes != 0 && isa::perf_register_mask() != 0) {
    attributes.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes.sample_regs_user = isa::perf_register_mask();
    attributes.sample_stack_user = settings.stack_bytes;
  }
  attributes.disabled = attributes.enable_on_exec = !is_running;
  attributes.inherit = 1;
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  attributes.mmap = attributes.comm = attributes.comm_exec = attributes.task = attributes.sample_id_all = 1;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  return attributes;
}

class PerfSampler : public Sampler {
 public:
  PerfSampler(std::vector<std::unique_ptr<PerfRing>> rings, double hertz, ModuleSet& modules,
              SampleSink& sink)
      : rings_(std::move(rings)), hertz_(hertz), modules_(modules), sink_(sink) {}

  // The kernel tells only of what is mapped from now on.
  void add_running(pid_t id, const std::vector<pid_t>& threads) {
    processes_.insert_or_assign(
        id, Process{AddressSpace::of(threads.front(), modules_), static_cast<int>(threads.size())});
  }

  double period_seconds() const override { return 1 / hertz_; }

  double tick() override {
    flush();
    constexpr double seconds_between_reads = 0.04;  // a buffer holds a fifth of a second
    return seconds_between_reads;
  }

  // Samples refer to what a process had mapped when they were taken.
  void before_each_event() override { flush(); }

  // In order of time, because a library may be mapped on one CPU and sampled on another.
  void flush() override {
    const auto until = static_cast<uint64_t>(now_seconds() * 1e9);
    using Oldest = std::pair<uint64_t, PerfRing*>;
    std::priority_queue<Oldest, std::vector<Oldest>, std::greater<>> oldest;
    const auto offer = [&](PerfRing* ring) {
      if (!ring->front().empty()) oldest.emplace(stamp_of(ring->front()).nanoseconds, ring);
    };
    for (const auto& ring : rings_) offer(ring.get());
    // Inside a time namespace the stamps are off; half a second ahead can mean nothing else.
    constexpr uint64_t implausible_lead = 500'000'000;
    while (!oldest.empty() && oldest.top().first - until - 1 > implausible_lead) {
      PerfRing* ring = oldest.top().second;
      oldest.pop();
      handle(ring->front());
      ring->pop();
      offer(ring);
    }
  }

 private:
  struct Process {
    AddressSpace space;
    int threads = 1;
  };
  struct TaskRecord {
    uint32_t process, parent_process;
  };

  Process& process(uint32_t id) {
    return processes_.try_emplace(id, Process{AddressSpace(modules_)}).first->second;
  }

  void handle(std::span<const uint8_t> record) {
    RecordReader reader(record);
    const auto header = reader.next<perf_event_header>();
    if (header.type == PERF_RECORD_SAMPLE) {
      handle_sample(reader);
    } else if (header.type == PERF_RECORD_MMAP) {
      const auto task = reader.next<TaskRecord>();
      const auto [address, size, offset] = reader.next<std::array<uint64_t, 3>>();
      const std::string path = reader.text();
      process(task.process)
          .space.add({{address, address + size}, path == Module::vdso_path ? 0 : offset, path});
    } else if (header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC)) {
      processes_.erase(reader.next<TaskRecord>().process);
    } else if (header.type == PERF_RECORD_FORK) {
      const auto task = reader.next<TaskRecord>();
      Process& parent = process(task.parent_process);
      if (task.process == task.parent_process) {
        ++parent.threads;
      } else {
        processes_.insert_or_assign(task.process, Process{parent.space});
      }
    } else if (header.type == PERF_RECORD_EXIT) {
      const auto task = reader.next<TaskRecord>();
      if (--process(task.process).threads == 0) processes_.erase(task.process);
    }
  }

  void handle_sample(RecordReader& reader) {
    const auto pc = reader.next<uint64_t>();
    const auto stamp = reader.next<Stamp>();
    Sample sample{static_cast<pid_t>(stamp.thread),
                  stamp.cpu,
                  static_cast<double>(stamp.nanoseconds) * 1e-9,
                  period_seconds_on(stamp.cpu, hertz_),
                  {.pc = pc}};
    if (reader.next<uint64_t>() != PERF_SAMPLE_REGS_ABI_NONE) {
      decltype(Registers::general) values{};
      const auto masked = std::span(values).first(std::popcount(isa::perf_register_mask()));
      for (uint64_t& value : masked) value = reader.next<uint64_t>();
      sample.registers = isa::registers_from_perf(pc, masked);
      const auto stack = reader.bytes(reader.next<uint64_t>());
      sample.page_faults = stack.size() == fault_stack_bytes ? faults_per_sample : 0;
      sample.is_deep = stack.size() == deep_stack_bytes || sample.page_faults > 0;
      sample.stack = stack.first(std::min<size_t>(stack.size(), reader.next<uint64_t>()));
    }
    sample.process = static_cast<pid_t>(stamp.process);
    sink_.add(sample, process(stamp.process).space);
  }

  std::vector<std::unique_ptr<PerfRing>> rings_;
  double hertz_;
  ModuleSet& modules_;
  SampleSink& sink_;
  std::unordered_map<uint32_t, Process> processes_;
};

// Each thread that exists needs an event of its own. Those that it starts inherit it.
std::unique_ptr<PerfRing> ring_for(const std::vector<pid_t>& threads, const perf_event_attr& attributes,
                                   int cpu, size_t bytes) {
  perf_event_attr deep = attributes;
  deep.sample_period = static_cast<uint64_t>(1e9 / deep_hertz);
  deep.sample_stack_user = deep_stack_bytes;
  deep.mmap = deep.comm = deep.comm_exec = deep.task = 0;
  perf_event_attr faults = deep;
  faults.config = PERF_COUNT_SW_PAGE_FAULTS;
  faults.sample_period = faults_per_sample;
  faults.sample_stack_user = fault_stack_bytes;
  std::unique_ptr<PerfRing> ring;
  for (const pid_t thread : threads) {
    const bool is_added = ring ? ring->add_event(attributes, thread, cpu)
                               : (ring = PerfRing::open(attributes, thread, cpu, bytes)) != nullptr;
    if (!is_added && errno != ESRCH) return nullptr;
    if (is_added && attributes.sample_stack_user != 0 && ring->bytes() >= 4 * deep_stack_bytes)
      ring->add_event(deep, thread, cpu);
    if (is_added && attributes.sample_stack_user != 0) ring->add_event(faults, thread, cpu);
  }
  return ring;
}

void allow_many_open_files() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

std::unique_ptr<Sampler> try_perf_sampler(pid_t process, bool is_running, SamplerSettings settings,
                                          ModuleSet& modules, SampleSink& sink) {
  const std::vector<pid_t> threads = threads_of(process);
  if (is_running) allow_many_open_files();
  // An event that children inherit needs a buffer for each CPU. Any user may lock 512 KiB for each.
  const int cpus = static_cast<int>(sysconf(_SC_NPROCESSORS_CONF));
  const size_t ring_bytes = std::min<size_t>(512 << 10, (32 << 20) / cpus);
  std::vector<std::unique_ptr<PerfRing>> rings;
  for (int cpu = 0; cpu < cpus; ++cpu) {
    if (auto ring = ring_for(threads, attributes_for(settings, cpu, is_running), cpu, ring_bytes)) {
      rings.push_back(std::move(ring));
    } else if (errno != ENODEV) {  // the CPU is offline
      return nullptr;
    }
  }
  if (rings.empty()) return nullptr;
  auto sampler = std::make_unique<PerfSampler>(std::move(rings), settings.hertz, modules, sink);
  if (is_running) sampler->add_running(process, threads);
  return sampler;
}

}  // namespace rafter::profile
