#include "report/html/source_files.hpp"

#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/calendar.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "base/units.hpp"
#include "report/labels.hpp"

namespace rafter::html {
namespace {

constexpr off_t most_source_bytes = 16 << 20;  // SQLite in one file is half of that
constexpr int context_lines = 3;
constexpr int most_marked_lines = 60;
constexpr int most_line_columns = 240;

std::optional<std::string> decoded(std::string bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  return in_left == 0 ? std::optional(text) : std::nullopt;
}

// Line by line, since old files mix encodings. Windows-1252 has all of Latin-1's printable characters.
std::string shown_line(std::string_view bytes) {
  std::string line(first_columns(bytes, most_line_columns));
  const bool is_cut = line.size() < bytes.size();
  if (!decoded(line, "UTF-8")) line = decoded(line, "WINDOWS-1252").value_or(line);
  constexpr int tab_columns = 4;
  std::string shown;
  for (const char character : line) {
    if (character == '\t') shown.append(tab_columns - display_width(shown) % tab_columns, ' ');
    if (character != '\t' && character != '\f') shown += character;
  }
  return is_cut ? shown + "\u2026" : shown;
}

// As compilers count lines: each ends with LF, CR LF or CR.
std::string with_line_feeds(std::string_view text) {
  std::string fed;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") fed += text[i] == '\r' ? '\n' : text[i];
  }
  if (!fed.empty() && fed.back() != '\n') fed += '\n';
  return fed;
}

void remove_shared_indentation(std::vector<std::string>& lines) {
  size_t shared = std::string::npos;
  for (const std::string& line : lines) shared = std::min(shared, line.find_first_not_of(' '));
  for (std::string& line : lines) line.erase(0, shared);
}

std::string why_no_place(const Loop& loop) {
  if (loop.kind == RowKind::interpreter) return "This row is all of an interpreter's own code.";
  if (loop.kind == RowKind::generated)
    return "The program made this code as it ran, so it has no source file.";
  return fmt::format(
      "{} has no debug information for this code. Build it with -g, or install its debug package.",
      report::module_label(loop));
}

std::string why_stale(std::time_t modified, const Loop& loop, const Profile& profile) {
  struct stat module{};
  const char* event = nullptr;
  if (stat(loop.module.c_str(), &module) == 0 && modified > module.st_mtime) event = "the program was built";
  if (!profile.recorded_at.empty() && format_utc(modified) > profile.recorded_at)
    event = "the profile was made";
  return event == nullptr
             ? ""
             : fmt::format("This file was modified after {}, so its lines may have moved.", event);
}

}  // namespace

SourceFiles::File SourceFiles::read(const std::string& path) {
  const auto failed = [&](const std::string& why) {
    return File{.failure = fmt::format("{} {}", path, why)};
  };
  // Before it is opened, which for a pipe or a device could wait for ever.
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT) return failed(fmt::format("cannot be read: {}.", std::strerror(errno)));
    return failed("was not found. To see the source, run rafter report --html where that path leads to it.");
  }
  if (!S_ISREG(status.st_mode)) return failed("is not a regular file.");
  if (status.st_size == 0) return failed("is empty.");
  if (status.st_size > most_source_bytes)
    return failed(fmt::format("is larger than {}, and was not read.", format_size(most_source_bytes)));
  try {
    const std::string text = to_utf8(read_input(std::filesystem::path(".") / path, most_source_bytes));
    if (text.find('\0') != std::string::npos) return failed("is not a text file.");
    return {with_line_feeds(text), status.st_mtime};
  } catch (const UserError& error) {
    return {.failure = capitalised(error.what()) + "."};
  }
}

Excerpt SourceFiles::excerpt(const Loop& loop, const Profile& profile) {
  const auto& [function, path, line] = loop.place;
  if (!path || line.value_or(0) < 1) return {.caveat = why_no_place(loop)};
  if (!files_.contains(*path)) files_[*path] = read(*path);
  const File& file = files_[*path];
  if (!file.failure.empty()) return {.caveat = file.failure};
  const auto line_count = static_cast<int>(std::ranges::count(file.text, '\n'));
  if (*line > line_count) {
    return {.caveat = fmt::format("{} has changed: it has {}, and this row was at line {}.", *path,
                                  format_plural(line_count, "line"), *line)};
  }

  Excerpt excerpt{.first_line = std::max(1, *line - context_lines),
                  .first_marked = *line,
                  .last_marked = std::clamp(loop.last_line.value_or(*line), *line, line_count),
                  .caveat = why_stale(file.modified, loop, profile)};
  const int last_line =
      std::min({excerpt.last_marked + context_lines, *line + most_marked_lines - 1, line_count});
  std::string_view rest = file.text;
  for (int number = 1; number <= last_line; ++number) {
    const size_t end = rest.find('\n');
    if (number >= excerpt.first_line) excerpt.lines.push_back(shown_line(rest.substr(0, end)));
    rest.remove_prefix(end + 1);
  }
  remove_shared_indentation(excerpt.lines);
  return excerpt;
}

}  // namespace rafter::html
