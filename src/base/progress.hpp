#pragma once

#include <string_view>

namespace rafter {

// How a long step tells the user what it is doing. This base class tells nobody.
class Progress {
 public:
  virtual ~Progress() = default;
  // Stays on the screen and in logs.
  virtual void say(std::string_view /*sentence*/) {}
  // Replaces the previous step, and shows on a terminal only.
  virtual void step(std::string_view /*what*/, double /*share_done*/) {}
  virtual void end_steps() {}
};

}  // namespace rafter
