#pragma once

#include <optional>

#include "profile/windows/markers.hpp"

namespace rafter::profile {

// Turns the counters and samples of one program or rank into cycles, as its windows alternate.
class Ledger {
 public:
  Ledger(DetourSet& detours, WindowLog& log, double sample_seconds)
      : detours_(detours), log_(log), sample_seconds_(sample_seconds), chooser_(detours) {}

  UnreadCounts& unread() { return unread_; }
  WindowLog& log() { return log_; }

  void add(const Sample& sample, uint32_t stack, std::span<const Frame> frames, Watch watch);

  // For both, the counters must have been drained. The first gives the probes for the native window.
  std::vector<const x86::Detour*> end_counted_window();
  void end_native_window();
  // After the last window has been ended.
  void close();

  // Of the last counted window: its time, and what the model says that counting added to it.
  double counted_seconds() const { return counted_seconds_; }
  double added_seconds() const { return added_seconds_; }

 private:
  using Place = std::pair<const Function*, int>;

  // A cycle whose markers wait for the counted window on their other side.
  struct OpenCycle {
    Cycle cycle;
    std::map<CodeUnit, Marker> markers;
    std::map<Place, double> counted_runs;
    std::map<Place, double> native_runs;
  };

  void settle(const WindowRuns& next);
  void add_to_totals(const WindowRuns& runs);

  DetourSet& detours_;
  WindowLog& log_;
  double sample_seconds_;
  MarkerChooser chooser_;
  UnreadCounts unread_;
  WindowTimes times_;
  OpenCycle current_;
  std::optional<OpenCycle> previous_;
  std::map<Place, Counter> probes_;
  std::map<Place, InductionReader> readers_;
  double counted_seconds_ = 0;
  double added_seconds_ = 0;
};

}  // namespace rafter::profile
