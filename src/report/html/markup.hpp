#pragma once

#include <string>
#include <string_view>

namespace rafter::html {

// A piece of HTML. Any string becomes one as text, printable and escaped, so a name cannot be taken for a
// tag.
class Markup {
 public:
  Markup() = default;
  Markup(std::string_view text);
  Markup(const std::string& text) : Markup(std::string_view(text)) {}
  Markup(const char* text) : Markup(std::string_view(text)) {}
  // Only for what Rafter wrote itself.
  static Markup verbatim(std::string html);

  Markup& operator+=(const Markup& other);
  bool empty() const { return html_.empty(); }
  const std::string& html() const { return html_; }

 private:
  std::string html_;
};

// Makes an element: Tag("td.number").with("title", name)(child, "text", ...). Classes follow the name after
// dots.
class Tag {
 public:
  explicit Tag(std::string_view name_and_classes);

  Tag& with(std::string_view attribute, std::string_view value = "");
  Tag& with_if(bool wanted, std::string_view attribute, std::string_view value = "") {
    return wanted ? with(attribute, value) : *this;
  }

  template <class... Children>
  Markup operator()(const Children&... children) const {
    Markup content;
    ((content += children), ...);
    return around(content);
  }
  // Nothing in place of an empty element.
  Markup unless_empty(const Markup& content) const { return content.empty() ? content : around(content); }

 private:
  Markup around(const Markup& content) const;

  std::string name_;
  std::string attributes_;
};

}  // namespace rafter::html
