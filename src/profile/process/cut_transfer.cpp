#include "profile/process/cut_transfer.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include <filesystem>

#include "base/files.hpp"
#include "profile/process/process_memory.hpp"

namespace rafter::profile {
namespace {

struct Piece {
  uint64_t address = 0;
  uint64_t bytes = 0;
};

template <class Value>
std::optional<Value> value_at(const ProcessMemory& memory, uint64_t address) {
  std::array<uint8_t, sizeof(Value)> bytes{};
  if (memory.read(address, bytes).size() != bytes.size()) return std::nullopt;
  return std::bit_cast<Value>(bytes);
}

std::optional<Piece> rest_of(Piece whole, uint64_t moved) {
  if (moved >= whole.bytes) return std::nullopt;
  return Piece{whole.address + moved, whole.bytes - moved};
}

std::optional<Piece> rest_of_list(const ProcessMemory& memory, uint64_t list, uint64_t count,
                                  uint64_t moved) {
  static_assert(sizeof(Piece) == sizeof(iovec));
  for (uint64_t i = 0; i < count; ++i) {
    const auto piece = value_at<Piece>(memory, list + i * sizeof(Piece));
    if (!piece) break;
    if (const auto rest = rest_of(*piece, moved)) return rest;
    moved -= piece->bytes;
  }
  return std::nullopt;
}

std::optional<Piece> rest_of_message(const ProcessMemory& memory, uint64_t header, uint64_t moved) {
  const msghdr message = value_at<msghdr>(memory, header).value_or(msghdr{});
  return rest_of_list(memory, reinterpret_cast<uint64_t>(message.msg_iov), message.msg_iovlen, moved);
}

// Any other file may give a short read by itself.
bool always_fills_reads(pid_t thread, uint64_t file) {
  std::error_code ignored;
  const auto path = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/{}", thread, file), ignored);
  return path == "/dev/zero" || path == "/dev/urandom" || path == "/dev/random";
}

// A datagram is never joined to the next, whatever the flags ask for.
bool is_stream_socket(pid_t thread, uint64_t file) {
  std::array<char, 32> protocol{};
  if (getxattr(fmt::format("/proc/{}/fd/{}", thread, file).c_str(), "system.sockprotoname", protocol.data(),
               protocol.size() - 1) < 0)
    return false;
  const std::string_view name = protocol.data();
  return name.starts_with("TCP") || name == "UNIX-STREAM";
}

bool is_pipe(pid_t thread, uint64_t file) {
  std::error_code ignored;
  return std::filesystem::is_fifo(fmt::format("/proc/{}/fd/{}", thread, file), ignored);
}

bool is_blocking(pid_t thread, uint64_t file) {
  const std::string info = try_read_file(fmt::format("/proc/{}/fdinfo/{}", thread, file)).value_or("");
  const size_t flags = info.find("flags:");
  return flags != std::string::npos && (std::strtoul(&info[flags + 6], nullptr, 8) & O_NONBLOCK) == 0;
}

}  // namespace

std::optional<isa::SystemCall> rest_of_transfer(pid_t thread, const isa::SystemCall& call) {
  constexpr int64_t most_at_once = 0x7ffff000;  // the kernel's own limit
  if (call.result <= 0 || call.result >= most_at_once) return std::nullopt;
  const auto [file, second, third, fourth, fifth, sixth] = call.arguments;
  const auto moved = static_cast<uint64_t>(call.result);
  const auto next = [&](long number, std::optional<Piece> piece, uint64_t flags = 0) {
    if (!piece || (flags & MSG_DONTWAIT) || !is_blocking(thread, call.arguments[0]))
      return std::optional<isa::SystemCall>();
    return std::optional(isa::SystemCall{number, {call.arguments[0], piece->address, piece->bytes, flags}});
  };
  const auto waits_for_all = [&](uint64_t flags) {
    return (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL && is_stream_socket(thread, call.arguments[0]);
  };
  switch (call.number) {
    case SYS_write:
      return next(SYS_write, rest_of({second, third}, moved));
    case SYS_writev:
      return next(SYS_write, rest_of_list(ProcessMemory(thread), second, third, moved));
    case SYS_sendto:
      return next(SYS_sendto, rest_of({second, third}, moved), fourth);
    case SYS_pwritev2:
      // Only a pipe or a socket is cut short, and those have no offset.
      if (static_cast<int64_t>(fourth) != -1 || sixth != 0) return std::nullopt;
      return next(SYS_write, rest_of_list(ProcessMemory(thread), second, third, moved));
    case SYS_sendmsg:
      return next(SYS_sendto, rest_of_message(ProcessMemory(thread), second, moved), third);
    case SYS_recvmsg:
      if (!waits_for_all(third)) return std::nullopt;
      return next(SYS_recvfrom, rest_of_message(ProcessMemory(thread), second, moved), third);
    case SYS_sendfile:
      // The kernel has moved the offset on.
      if (moved >= fourth || !is_blocking(thread, file)) return std::nullopt;
      return isa::SystemCall{SYS_sendfile, {file, second, third, fourth - moved}};
    case SYS_splice:
      // It empties a pipe into a socket, and never waits for the pipe to fill again. Other kinds come short
      // anyway.
      if (moved >= fifth || !is_pipe(thread, file) || !is_stream_socket(thread, third) ||
          !is_blocking(thread, third))
        return std::nullopt;
      return isa::SystemCall{SYS_splice, {file, 0, third, 0, fifth - moved, sixth | SPLICE_F_NONBLOCK}};
    case SYS_recvfrom:
      if (!waits_for_all(fourth)) return std::nullopt;
      return next(SYS_recvfrom, rest_of({second, third}, moved), fourth);
    case SYS_read:
      if (moved == third || !always_fills_reads(thread, file)) return std::nullopt;
      return next(SYS_read, rest_of({second, third}, moved));
    case SYS_getrandom:
      if (const auto rest = rest_of({file, second}, moved))
        return isa::SystemCall{SYS_getrandom, {rest->address, rest->bytes, third}};
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace rafter::profile
