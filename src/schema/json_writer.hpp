#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/names.hpp"

namespace rafter::json {

struct Member;
class Value;
using Object = std::vector<Member>;  // keeps its order: Object{{"level", Level::l1}, {"threads", 2}}
using List = std::vector<Value>;

// A value to be written. It keeps the JSON library, which is slow to compile, out of the files that use it.
class Value {
 public:
  Value() = default;  // null
  Value(std::nullopt_t) {}
  Value(bool truth);
  Value(int64_t number);
  Value(uint64_t number);
  Value(std::signed_integral auto number) : Value(int64_t{number}) {}
  Value(std::unsigned_integral auto number) : Value(uint64_t{number}) {}
  Value(double number);  // null if it is not finite
  Value(const std::string& text);
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  Value(NamedEnum auto value) : Value(name_of(value)) {}
  Value(const List& items);
  Value(const Object& members);
  template <class T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

 private:
  friend std::string to_text(const Value& value);
  friend std::string to_compact_text(const Value& value, const std::vector<std::string_view>& unread_keys);
  const nlohmann::ordered_json& tree() const;

  std::shared_ptr<const nlohmann::ordered_json> tree_;  // empty for null
};

struct Member {
  std::string key;
  Value value;
};

template <class Range, class Convert>
List list_of(const Range& items, Convert convert) {
  List list;
  for (const auto& item : items) list.emplace_back(convert(item));
  return list;
}

template <class Range>
List list_of(const Range& items) {
  return List(items.begin(), items.end());
}

template <class T, class Convert>
Value maybe_of(const std::optional<T>& maybe, Convert convert) {
  return maybe ? Value(convert(*maybe)) : Value();
}

// Unless they are `known`, the members keep their keys and become null.
void append(Object& object, const Object& members, bool known = true);

// Indented, with a final newline. Bytes that are not UTF-8, as a path may hold, become U+FFFD.
std::string to_text(const Value& value);

// For files that only Rafter reads: on one line, and without the members that are null or not read.
std::string to_compact_text(const Value& value, const std::vector<std::string_view>& unread_keys);

}  // namespace rafter::json
