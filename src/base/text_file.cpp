#include "base/text_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/units.hpp"

namespace rafter {
namespace {

[[noreturn]] void fail_to_read(const std::filesystem::path& path, int error) {
  const char* remedy = "check the path";
  if (error == EACCES) remedy = "check its permissions";
  if (error == EISDIR) remedy = "name a file inside it";
  throw UserError(fmt::format("cannot read '{}': {}", path.string(), std::strerror(error)), remedy);
}

void append_utf8(std::string& text, char32_t code) {
  const int more_bytes = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  constexpr std::array<char32_t, 4> lead{0x00, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(lead[more_bytes] | code >> 6 * more_bytes);
  for (int i = more_bytes - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit_at = [&](size_t i) -> char32_t {
    if (i + 1 >= bytes.size()) return 0;
    return static_cast<unsigned char>(bytes[i + !big_endian]) << 8 |
           static_cast<unsigned char>(bytes[i + big_endian]);
  };
  std::string text;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    char32_t code = unit_at(i);
    if ((code & 0xfc00) == 0xd800 && (unit_at(i + 2) & 0xfc00) == 0xdc00) {
      i += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(i) & 0x3ff));
    }
    append_utf8(text, code);
  }
  return text;
}

}  // namespace

std::string read_input(const std::filesystem::path& path, size_t most_bytes) {
  const FileDescriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail_to_read(path, errno);
  std::string bytes;
  std::array<char, 65536> buffer;
  while (bytes.size() <= most_bytes) {
    const ssize_t size = read(file.get(), buffer.data(), buffer.size());
    if (size == 0) return bytes;
    if (size < 0 && errno != EINTR) fail_to_read(path, errno);
    if (size > 0) bytes.append(buffer.data(), size);
  }
  throw UserError(fmt::format("'{}' is larger than {}", path.string(), format_size(most_bytes)),
                  "check that it is the right file");
}

std::string to_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xef\xbb\xbf")) return std::string(bytes.substr(3));
  if (bytes.starts_with("\xff\xfe")) return from_utf16(bytes.substr(2), false);
  if (bytes.starts_with("\xfe\xff")) return from_utf16(bytes.substr(2), true);
  // Without a mark, UTF-16 shows in the zero byte of a first character that is ASCII.
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) return from_utf16(bytes, bytes[0] == 0);
  return std::string(bytes);
}

}  // namespace rafter
