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

  // For both, the counters must have been drained. The first gives what to put in for the native window:
  // probes, and the copies that disturb too little to be taken out.
  std::vector<const x86::Detour*> end_counted_window();
  void end_native_window();
  // For a burst of tracing, after which the native window is ended.
  void interrupt_native_window();
  // After the last window has been ended.
  void close();

  // Of the last counted window: its time, and what the model says that counting added to it.
  double counted_seconds() const { return counted_seconds_; }
  double added_seconds() const { return added_seconds_; }

 private:
  using Place = std::pair<const Function*, int>;

  struct Sighting {
    ByMeasure<double> progress{};  // of the unit
    double runs = 0;               // of its marker
  };
  // It outlasts the windows in which its unit does not run, as one phase of a time step may not.
  struct MarkedUnit {
    Marker marker;
    Sighting latest;
    Sighting earlier;
    int windows_unseen = 0;
  };
  // A cycle whose markers wait for the counted window on their other side.
  struct OpenCycle {
    Cycle cycle;
    std::map<Place, double> native_runs;
  };

  WindowRuns take_counts();
  void note_sightings(const WindowRuns& runs);
  void settle();
  static void settle(const MarkedUnit& marked, Measure measure, double native_runs, UnitProgress& progress);
  void add_to_totals(const WindowRuns& runs);
  void renew_markers(const WindowRuns& runs);

  DetourSet& detours_;
  WindowLog& log_;
  double sample_seconds_;
  MarkerChooser chooser_;
  UnreadCounts unread_;
  WindowTimes times_;
  std::map<CodeUnit, MarkedUnit> marked_;
  std::set<const Function*> always_counted_;
  OpenCycle current_;
  std::optional<OpenCycle> previous_;
  std::map<Place, std::optional<Counter>> probes_;  // none in a function that stays counted
  std::map<Place, InductionReader> readers_;
  double counted_seconds_ = 0;
  double added_seconds_ = 0;
};

}  // namespace rafter::profile
