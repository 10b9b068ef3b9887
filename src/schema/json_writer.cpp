#include "schema/json_writer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace rafter::json {

using Tree = nlohmann::ordered_json;

namespace {

void drop_members(Tree& tree, const std::vector<std::string_view>& unread_keys) {
  if (!tree.is_structured()) return;
  for (auto child = tree.begin(); child != tree.end();) {
    drop_members(*child, unread_keys);
    const bool drops =
        tree.is_object() && (child->is_null() || std::ranges::count(unread_keys, child.key()) > 0);
    child = drops ? tree.erase(child) : std::next(child);
  }
}

}  // namespace

Value::Value(bool truth) : tree_(std::make_shared<Tree>(truth)) {}
Value::Value(int64_t number) : tree_(std::make_shared<Tree>(number)) {}
Value::Value(uint64_t number) : tree_(std::make_shared<Tree>(number)) {}
Value::Value(double number) : tree_(std::make_shared<Tree>(number)) {}
Value::Value(const std::string& text) : tree_(std::make_shared<Tree>(text)) {}

Value::Value(const List& items) {
  Tree list = Tree::array();
  for (const Value& item : items) list.push_back(item.tree());
  tree_ = std::make_shared<Tree>(std::move(list));
}

Value::Value(const Object& members) {
  Tree object = Tree::object();
  for (const auto& [key, value] : members) object[key] = value.tree();
  tree_ = std::make_shared<Tree>(std::move(object));
}

const Tree& Value::tree() const {
  static const Tree null;
  return tree_ ? *tree_ : null;
}

void append(Object& object, const Object& members, bool known) {
  for (const auto& [key, value] : members) object.push_back({key, known ? value : Value()});
}

std::string to_text(const Value& value) {
  return value.tree().dump(2, ' ', false, Tree::error_handler_t::replace) + '\n';
}

std::string to_compact_text(const Value& value, const std::vector<std::string_view>& unread_keys) {
  Tree tree = value.tree();
  drop_members(tree, unread_keys);
  return tree.dump(-1, ' ', false, Tree::error_handler_t::replace) + '\n';
}

}  // namespace rafter::json
