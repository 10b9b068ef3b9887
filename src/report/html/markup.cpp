#include "report/html/markup.hpp"

#include <algorithm>
#include <utility>

#include "report/xml_text.hpp"

namespace rafter::html {

Markup::Markup(std::string_view text) : html_(report::xml_text(text)) {}

Markup Markup::verbatim(std::string html) {
  Markup markup;
  markup.html_ = std::move(html);
  return markup;
}

Markup& Markup::operator+=(const Markup& other) {
  html_ += other.html_;
  return *this;
}

Tag::Tag(std::string_view name_and_classes) : name_(name_and_classes.substr(0, name_and_classes.find('.'))) {
  if (name_.size() == name_and_classes.size()) return;
  std::string classes(name_and_classes.substr(name_.size() + 1));
  std::ranges::replace(classes, '.', ' ');
  classes.erase(classes.find_last_not_of(' ') + 1);
  with_if(!classes.empty(), "class", classes);
}

Tag& Tag::with(std::string_view attribute, std::string_view value) {
  attributes_.append(" ").append(attribute).append("=\"").append(report::xml_text(value)).append("\"");
  return *this;
}

Markup Tag::around(const Markup& content) const {
  std::string html = "<" + name_ + attributes_ + ">";
  if (name_ != "input") html.append(content.html()).append("</").append(name_).append(">");
  return Markup::verbatim(std::move(html));
}

}  // namespace rafter::html
