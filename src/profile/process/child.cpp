#include "profile/process/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "profile/process/guardian.hpp"

namespace rafter::profile {
namespace {

namespace fs = std::filesystem;

bool is_executable_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

[[noreturn]] void reject_program(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) {
    throw UserError(fmt::format("program '{}' was not found", path), "check the path, or build it first",
                    exit_status::not_found);
  }
  if (fs::is_directory(status)) {
    throw UserError(fmt::format("'{}' is a folder", path), "name the program inside it",
                    exit_status::cannot_execute);
  }
  throw UserError(fmt::format("'{}' is not executable", path), "compile it, or allow it with chmod +x",
                  exit_status::cannot_execute);
}

// A shell runs such a file itself, so Rafter does too.
bool is_script_without_interpreter(const std::string& path) {
  std::string start(128, ' ');
  std::ifstream file(path, std::ios::binary);
  file.read(start.data(), std::ssize(start));
  return file.gcount() > 0 && !start.starts_with("#!") && start.find('\0') == std::string::npos;
}

// As `execve` takes it.
std::vector<char*> environment_with(std::vector<std::string>& variables) {
  std::vector<char*> environment;
  for (char** own = environ; *own; ++own) {
    const std::string_view name(*own, std::strcspn(*own, "=") + 1);
    if (std::ranges::none_of(variables,
                             [&](const std::string& variable) { return variable.starts_with(name); }))
      environment.push_back(*own);
  }
  for (std::string& variable : variables) environment.push_back(variable.data());
  environment.push_back(nullptr);
  return environment;
}

[[noreturn]] void become_program(const char* path, char* const* arguments, char* const* environment,
                                 const Streams& streams, int gate, int exec_error) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  char go = 0;
  if (read(gate, &go, 1) == 1) {
    dup2(streams.input, STDIN_FILENO);
    dup2(streams.output, STDOUT_FILENO);
    dup2(streams.error, STDERR_FILENO);
    execve(path, arguments, environment);
    const int error = errno;
    std::ignore = write(exec_error, &error, sizeof error);
  }
  _exit(exit_status::not_found);
}

}  // namespace

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    if (!is_executable_file(name)) reject_program(name);
    return name;
  }
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path ? search_path : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path candidate = fs::path(folder.empty() ? "." : folder) / name;
    if (is_executable_file(candidate)) return candidate;
  }
  std::error_code ignored;
  throw UserError(fmt::format("program '{}' was not found in PATH", name),
                  fs::is_regular_file(name, ignored)
                      ? fmt::format("write './{}' for the one in this folder", name)
                      : "check the name, or give its path",
                  exit_status::not_found);
}

int Exit::status() const {
  return WIFSIGNALED(wait_status) ? exit_status::signal_base + WTERMSIG(wait_status)
                                  : WEXITSTATUS(wait_status);
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  read_end = FileDescriptor(ends[0]);
  write_end = FileDescriptor(ends[1]);
}

Child::Child(const std::vector<std::string>& command, const Streams& streams, const SignalWatch& signals)
    : name_(command.front()) {
  std::string path = find_program(name_);
  std::vector<std::string> words = command;
  if (is_script_without_interpreter(path)) {
    words.front() = std::exchange(path, "/bin/sh");
    words.insert(words.begin(), path);
  }
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  std::vector<std::string> variables = streams.variables;
  const std::vector<char*> environment = environment_with(variables);

  Pipe gate, exec_error;
  pid_ = fork();
  if (pid_ < 0) {
    throw UserError(fmt::format("cannot start a process: {}", std::strerror(errno)),
                    "check `ulimit -u` and free memory", exit_status::cannot_execute);
  }
  if (pid_ == 0) {
    gate.write_end.close();
    signals.restore_original_state();
    rejoin_users_job();
    become_program(path.c_str(), arguments.data(), environment.data(), streams, gate.read_end.get(),
                   exec_error.write_end.get());
  }
  gate_ = std::move(gate.write_end);
  exec_error_ = std::move(exec_error.read_end);
}

Child::~Child() {
  // Only a process that is still Rafter's child may be signalled: its number may have been given out again.
  if (pid_ == 0 || waitpid(pid_, nullptr, WNOHANG) != 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Child::start() {
  std::ignore = write(gate_.get(), "", 1);
  gate_.close();
}

std::optional<Exit> Child::try_wait() const {
  Exit exit;
  return wait4(pid_, &exit.wait_status, WNOHANG, &exit.usage) == pid_ ? std::optional(exit) : std::nullopt;
}

void Child::finish() {
  pid_ = 0;
  int error = 0;
  if (read(exec_error_.get(), &error, sizeof error) != sizeof error) return;
  if (error == ENOENT) {
    throw UserError(fmt::format("the interpreter or loader that '{}' names was not found", name_),
                    "check its first line, which must not end in a carriage return", exit_status::not_found);
  }
  throw UserError(fmt::format("cannot execute '{}': {}", name_, std::strerror(error)),
                  "check that it is a program built for this machine", exit_status::cannot_execute);
}

}  // namespace rafter::profile
