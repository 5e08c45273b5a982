#include "engine/mapping/flattened.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "engine/base/json.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/flattened_keys.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

const field_mapping& key_past_the_limit() {
  static const field_mapping refused = [] {
    field_mapping field;
    field.name = field.type_name = "flattened";
    field.indexed = field.doc_values = false;
    field.extras = std::make_shared<const field_extras>(field_extras{.is_past_key_limit = true});
    return field;
  }();
  return refused;
}

std::size_t visit_leaves(std::string& key, const json_value& value, leaf_visitor visit) {
  if (value.is_scalar()) {
    visit(key, value);
    return 0;
  }
  const bool is_object = value.is(json_kind::object);
  const std::size_t outer_size = key.size();
  std::size_t depth = 0;
  for (const json_value& child : value) {
    if (is_object)
      key.append(outer_size == 0 ? "" : ".").append(child.key());
    depth = std::max(depth, visit_leaves(key, child, visit));
    key.resize(outer_size);
  }
  return is_object ? depth + 1 : depth;
}

}  // namespace

const field_mapping& flattened_keys::find(const field_mapping& whole, std::string_view key) {
  const std::string name = join_path(whole.name, key);
  const std::lock_guard lock{mutex_};
  if (const auto known = by_name_.find(name); known != by_name_.end())
    return known->second;
  const std::size_t size = sizeof(field_mapping) + 2 * name.size();
  if (bytes_ + size > max_bytes)
    return key_past_the_limit();
  bytes_ += size;
  field_mapping& made = by_name_.emplace(name, *whole.extras->keyed).first->second;
  made.term_prefix.assign(key).push_back('\0');
  return made;
}

std::shared_ptr<const mapping> flattened_keys::roomy(std::shared_ptr<const mapping> owner) {
  if (bytes_ < renewal_bytes)
    return owner;
  const std::lock_guard lock{mutex_};
  if (!successor_ || successor_->compiled().keys->bytes_ >= renewal_bytes)
    successor_ = std::make_shared<const mapping>(
        std::make_unique<compiled_mapping>(owner->compiled().index, owner->compiled().defined));
  return successor_;
}

std::shared_ptr<const mapping> mapping_for_request(std::shared_ptr<const mapping> fields) {
  flattened_keys* keys = fields->compiled().keys.get();
  if (keys == nullptr)
    return fields;
  return keys->roomy(std::move(fields));
}

std::size_t for_each_leaf(std::string_view key, const json_value& value, leaf_visitor visit) {
  std::string path{key};
  return visit_leaves(path, value, visit);
}

}  // namespace troupe
