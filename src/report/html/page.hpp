#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/html/markup.hpp"
#include "report/terminal/table.hpp"

namespace rafter::html {

// What every report shares. All of it but the plot can be read without scripts.
struct Page {
  std::string title;
  std::vector<std::string> summary;  // its lines
  std::string verdict;
  Markup overview;  // the plot and the table of rows
  Markup details;   // one for each row; the chosen row's stands beside the rest of the page
  Markup appendix;
};

// The whole file, with its scripts and styles. It tells the browser to fetch nothing.
std::string document(const Page& page);

// Each is empty if it would hold nothing.
Markup card(const std::string& heading, const Markup& content);
Markup notes_card(std::span<const std::string> notes);
// The terminal's table, with the same figures and words.
Markup static_table(const terminal::Table& table);

// The class that shows a tone.
std::string tone_class(terminal::Tone tone);

}  // namespace rafter::html
