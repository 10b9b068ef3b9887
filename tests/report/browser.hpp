#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file_descriptor.hpp"
#include "schema/json_reader.hpp"
#include "schema/json_writer.hpp"
#include "support/process.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::support {

// Headless Chromium, driven through its DevTools protocol over a pair of pipes. Keys and clicks arrive as a
// user's do. Every method throws if the browser fails or falls silent.
class Browser {
 public:
  static bool is_installed();
  Browser();

  // Saves the page as a file, and returns when it has loaded.
  void open(const std::string& html, const std::string& fragment = "");
  void resize(int width, int height);
  void prefer_dark();

  // A JavaScript expression as text. `$` and `$$` find one element and an array of them.
  std::string value_of(const std::string& expression);
  double number_of(const std::string& expression) { return std::stod(value_of(expression)); }
  // As it is rendered, so without what is hidden.
  std::string text_of(const std::string& selector) { return value_of("$(`" + selector + "`).innerText"); }
  int count_of(const std::string& selector) { return std::stoi(value_of("$$(`" + selector + "`).length")); }

  // "Tab", "Enter", "End", "ArrowDown" and the like, or one character.
  void press(const std::string& key);
  // Each acts on the middle of an element.
  void point_at(const std::string& selector);
  void click(const std::string& selector);
  void drag(const std::string& selector, double right, double down);
  void turn_wheel_with_ctrl(const std::string& selector, double down);

  // Script errors, messages in the console, dialogs, and requests for anything but the page.
  const std::vector<std::string>& complaints() const { return complaints_; }

 private:
  json::Field call(const std::string& method, const json::Object& parameters = {});
  json::Field receive();
  void send_mouse(const char* type, const json::Object& more = {});

  ScratchFolder folder_;
  FileDescriptor commands_;
  FileDescriptor replies_;
  std::optional<Process> process_;
  std::string received_;
  std::string session_;
  std::string address_;
  int last_id_ = 0;
  int loads_ = 0;
  double x_ = 0;
  double y_ = 0;
  std::vector<std::string> complaints_;
};

}  // namespace rafter::support
