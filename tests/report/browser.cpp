#include "report/browser.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>

#include <array>
#include <map>
#include <stdexcept>

#include "base/files.hpp"

namespace rafter::support {
namespace {

// For reading and writing, so that opening it does not wait for the other end.
FileDescriptor named_pipe(const std::string& path) {
  mkfifo(path.c_str(), 0600);
  return FileDescriptor(open(path.c_str(), O_RDWR | O_CLOEXEC));
}

}  // namespace

bool Browser::is_installed() { return run({"sh", "-c", "command -v chromium"}).status == 0; }

Browser::Browser() : commands_(named_pipe(folder_ / "commands")), replies_(named_pipe(folder_ / "replies")) {
  // Its sandbox needs privileges that containers lack. It can resolve no name, and writes only in the folder.
  process_.emplace(Command{
      "sh", "-c", R"(HOME=$0 TMPDIR=$0 exec chromium "$@" 3<"$0/commands" 4>"$0/replies")", folder_.path(),
      "--headless", "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu", "--no-first-run",
      "--disable-dev-shm-usage", "--disable-background-networking", "--disable-component-update",
      "--disable-extensions", "--disable-smooth-scrolling", "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + folder_ / "profile", "about:blank"});
  const auto target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"].as<std::string>();
  session_ =
      call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"].as<std::string>();
  for (const char* method : {"Page.enable", "Runtime.enable", "Log.enable", "Network.enable"}) call(method);
  resize(1440, 1000);
}

json::Field Browser::receive() {
  constexpr int patience_seconds = 120;
  for (const Stopwatch waited; received_.find('\0') == std::string::npos;) {
    pollfd ready{replies_.get(), POLLIN, 0};
    std::array<char, 65536> buffer;
    if (poll(&ready, 1, 200) == 1) {
      received_.append(buffer.data(),
                       std::max<ssize_t>(read(replies_.get(), buffer.data(), buffer.size()), 0));
    } else if (process_->ends_within(0)) {
      throw std::runtime_error("Chromium ended: " + process_->wait().errors);
    } else if (waited.seconds() > patience_seconds) {
      throw std::runtime_error("Chromium does not answer");
    }
  }
  const std::string text = received_.substr(0, received_.find('\0'));
  received_.erase(0, text.size() + 1);
  json::Field message = json::Field::parse(text, "Chromium's message");
  if (!message["error"].is_null()) throw std::runtime_error(text);
  const std::string event = message["method"].maybe<std::string>().value_or("");
  if (event == "Page.loadEventFired") ++loads_;
  if (event == "Page.javascriptDialogOpening") throw std::runtime_error(text);
  const bool fetches = event == "Network.requestWillBeSent" &&
                       message["params"]["request"]["url"].as<std::string>() != address_;
  if (fetches || event == "Runtime.exceptionThrown" || event == "Runtime.consoleAPICalled" ||
      event == "Log.entryAdded")
    complaints_.push_back(text);
  return message;
}

json::Field Browser::call(const std::string& method, const json::Object& parameters) {
  json::Object command{{"id", ++last_id_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) command.push_back({"sessionId", session_});
  if (!write_all(commands_.get(), json::to_text(command) + '\0'))
    throw std::runtime_error("cannot write to Chromium");
  for (;;) {
    if (const json::Field message = receive(); message["id"].maybe<int>() == last_id_)
      return message["result"];
  }
}

void Browser::open(const std::string& html, const std::string& fragment) {
  const std::string path = folder_ / fmt::format("page-{}.html", last_id_);
  replace_file(path, html);
  address_ = "file://" + path;
  const int earlier_loads = loads_;
  call("Page.navigate", {{"url", address_ + fragment}});
  while (loads_ == earlier_loads) receive();
}

void Browser::resize(int width, int height) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
  value_of("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
}

void Browser::prefer_dark() {
  const json::Object feature{{"name", "prefers-color-scheme"}, {"value", "dark"}};
  call("Emulation.setEmulatedMedia", {{"features", json::List{json::Value(feature)}}});
}

std::string Browser::value_of(const std::string& expression) {
  const json::Field result =
      call("Runtime.evaluate",
           {{"expression", "(async ($, $$) => String(await (" + expression +
                               ")))(s => document.querySelector(s), s => [...document.querySelectorAll(s)])"},
            {"awaitPromise", true}});
  if (!result["exceptionDetails"].is_null())
    throw std::runtime_error(expression + ": " +
                             result["result"]["description"].maybe<std::string>().value_or("failed"));
  return result["result"]["value"].as<std::string>();
}

void Browser::press(const std::string& key) {
  const std::map<std::string, int> codes{{"Tab", 9},      {"Enter", 13},      {" ", 32},
                                         {"End", 35},     {"Home", 36},       {"ArrowLeft", 37},
                                         {"ArrowUp", 38}, {"ArrowRight", 39}, {"ArrowDown", 40}};
  std::string text = key.size() == 1 ? key : "";
  if (key == "Enter") text = "\r";
  for (const char* type : {"keyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent", {{"type", type},
                                    {"key", key},
                                    {"text", text},
                                    {"windowsVirtualKeyCode", codes.contains(key) ? codes.at(key) : 0}});
  }
}

void Browser::send_mouse(const char* type, const json::Object& more) {
  json::Object event{{"type", type}, {"x", x_}, {"y", y_}};
  json::append(event, more);
  call("Input.dispatchMouseEvent", event);
}

void Browser::point_at(const std::string& selector) {
  const std::string element = "$(`" + selector + "`)";
  value_of(element + ".scrollIntoView({block: 'nearest'})");
  x_ = number_of("(box => box.x + box.width / 2)(" + element + ".getBoundingClientRect())");
  y_ = number_of("(box => box.y + box.height / 2)(" + element + ".getBoundingClientRect())");
  send_mouse("mouseMoved");
}

void Browser::click(const std::string& selector) { drag(selector, 0, 0); }

void Browser::drag(const std::string& selector, double right, double down) {
  point_at(selector);
  const json::Object button{{"button", "left"}, {"clickCount", 1}};
  send_mouse("mousePressed", button);
  x_ += right;
  y_ += down;
  send_mouse("mouseMoved", {{"button", "left"}, {"buttons", 1}});
  send_mouse("mouseReleased", button);
}

void Browser::turn_wheel_with_ctrl(const std::string& selector, double down) {
  point_at(selector);
  send_mouse("mouseWheel", {{"deltaX", 0}, {"deltaY", down}, {"modifiers", 2}});
  value_of("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
}

}  // namespace rafter::support
