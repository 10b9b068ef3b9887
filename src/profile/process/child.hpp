#pragma once

#include <sys/resource.h>

#include <optional>
#include <string>
#include <vector>

#include "base/file_descriptor.hpp"
#include "profile/process/signal_watch.hpp"

namespace rafter::profile {

// The file that a shell would run for the name. Throws UserError, with a shell's status, if there is none.
std::string find_program(const std::string& name);

// What a program is started with.
struct Streams {
  int input = STDIN_FILENO;
  int output = STDOUT_FILENO;
  int error = STDERR_FILENO;
  std::vector<std::string> variables;  // "NAME=value", over those of Rafter's own environment
};

struct Exit {
  int wait_status = 0;
  rusage usage{};  // with that of the descendants it waited for

  // As a shell gives it.
  int status() const;
};

// A process that waits to be started, so that it can be watched from its first instruction. It dies with
// Rafter.
class Child {
 public:
  Child(const std::vector<std::string>& command, const Streams& streams, const SignalWatch& signals);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }
  void start();
  // For a child that is not traced.
  std::optional<Exit> try_wait() const;
  // Call once it has been waited for. Throws UserError if the program never started.
  void finish();

 private:
  std::string name_;
  pid_t pid_ = 0;
  FileDescriptor gate_;
  FileDescriptor exec_error_;
};

struct Pipe {
  Pipe();
  FileDescriptor read_end;
  FileDescriptor write_end;
};

}  // namespace rafter::profile
