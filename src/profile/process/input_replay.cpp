#include "profile/process/input_replay.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <array>
#include <cstring>

#include "base/error.hpp"
#include "base/files.hpp"

namespace rafter::profile {
namespace {

FileDescriptor nameless_file() {
  const char* folder = std::getenv("TMPDIR");
  std::string path = fmt::format("{}/rafter-input-XXXXXX", folder && *folder ? folder : "/tmp");
  FileDescriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file) {
    throw UserError(fmt::format("cannot keep the piped input for the second run: {}", std::strerror(errno)),
                    "set TMPDIR to a folder that you may write to");
  }
  unlink(path.c_str());
  return file;
}

}  // namespace

InputReplay::InputReplay() {
  if (isatty(STDIN_FILENO)) return;
  if (const off_t offset = lseek(STDIN_FILENO, 0, SEEK_CUR); offset >= 0) {
    start_offset_ = offset;
  } else if (errno == ESPIPE) {
    recording_ = nameless_file();
    to_program_.emplace();
    fcntl(to_program_->write_end.get(), F_SETFL, O_NONBLOCK);
    relay_ = std::thread(&InputReplay::relay, this);
  }
}

int InputReplay::for_first_run() const { return to_program_ ? to_program_->read_end.get() : STDIN_FILENO; }

void InputReplay::relay() {
  const FileDescriptor program = std::move(to_program_->write_end);
  const auto wait_for = [&](int fd, short event) {
    std::array<pollfd, 2> watched{{{fd, event}, {stop_.read_end.get(), POLLIN}}};
    while (poll(watched.data(), watched.size(), -1) < 0) continue;
    return watched[1].revents == 0;
  };
  std::array<char, 1 << 16> buffer;
  while (wait_for(STDIN_FILENO, POLLIN)) {
    const ssize_t size = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) continue;
    if (size <= 0) return;
    std::string_view rest(buffer.data(), size);
    if (is_complete_ && !write_all(recording_.get(), rest)) is_complete_ = false;
    while (!rest.empty()) {
      if (!wait_for(program.get(), POLLOUT)) return;
      rest.remove_prefix(std::max<ssize_t>(write(program.get(), rest.data(), rest.size()), 0));
    }
  }
}

void InputReplay::end_first_run() {
  if (!relay_.joinable()) return;
  std::ignore = write(stop_.write_end.get(), "", 1);
  relay_.join();
}

std::optional<int> InputReplay::for_second_run() {
  end_first_run();
  if (!is_complete_) return std::nullopt;
  if (!start_offset_ && !recording_) recording_ = FileDescriptor(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const int input = start_offset_ ? STDIN_FILENO : recording_.get();
  lseek(input, start_offset_.value_or(0), SEEK_SET);
  return input;
}

}  // namespace rafter::profile
