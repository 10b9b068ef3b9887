#pragma once

#include <random>

namespace rafter::profile {

// Decides when the code changes between its copies and its native form.
class WindowSchedule {
 public:
  explicit WindowSchedule(double sample_seconds) : sample_seconds_(sample_seconds) {}

  bool is_counting() const { return is_counting_; }
  bool is_due(double now) const { return now >= due_seconds_; }
  double seconds_until_due(double now) const { return due_seconds_ - now; }

  // `is_missed`: the next counted window would count its code, and the last one did not.
  void note_sample(bool is_missed);
  // A new phase has begun, so a counted window should start at once.
  bool is_urgent(double now) const;

  // `switch_seconds` is how long the program was held.
  void begin_counted_window(double now, double switch_seconds);
  // `added_share` is the share of the last counted window that counting took, as modelled.
  void begin_native_window(double now, double switch_seconds, double added_share);

 private:
  void begin(double now, double switch_seconds);
  double counted_seconds() const;

  double sample_seconds_;
  bool is_counting_ = false;
  double first_seconds_ = 0;
  double begun_seconds_ = 0;
  double due_seconds_ = 0;
  double switch_seconds_ = 0;
  double counted_share_ = 0.5;
  double missed_share_ = 0;
  std::minstd_rand jitter_;
};

}  // namespace rafter::profile
