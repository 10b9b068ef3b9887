#include "schema/json_writer.hpp"

#include <nlohmann/json.hpp>

namespace rafter::json {
namespace {

using Tree = nlohmann::ordered_json;

struct ToTree {
  Tree operator()(const Value& value) const { return std::visit(*this, value.content()); }
  Tree operator()(const List& items) const {
    Tree tree = Tree::array();
    for (const Value& item : items) tree.push_back((*this)(item));
    return tree;
  }
  Tree operator()(const Object& members) const {
    Tree tree = Tree::object();
    for (const auto& [key, value] : members) tree[key] = (*this)(value);
    return tree;
  }
  Tree operator()(const auto& scalar) const { return scalar; }
};

}  // namespace

Value::Value(List items) : content_(std::in_place_type<List>, std::move(items)) {}
Value::Value(Object members) : content_(std::in_place_type<Object>, std::move(members)) {}

void append(Object& object, const Object& members, bool known) {
  for (const auto& [key, value] : members) object.push_back({key, known ? value : Value()});
}

std::string to_text(const Value& value) {
  return ToTree{}(value).dump(2, ' ', false, Tree::error_handler_t::replace) + '\n';
}

}  // namespace rafter::json
