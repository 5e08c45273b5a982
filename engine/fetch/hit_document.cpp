#include "engine/fetch/hit_document.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/json_writer.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/mapping/source_path.hpp"
#include "engine/search/nested_blocks.hpp"

namespace troupe {

void hit_document::open(const segment& in, doc_id doc, hit_document& root, std::string_view path) {
  segment_ = &in;
  doc_ = doc;
  root_ = &root;
  path_ = path;
  steps_.clear();
  stored_.reset();
  source_.reset();
  stored_fields_.reset();
}

void hit_document::open_root(view::location where) {
  open(where.in.data(), where.doc, *this, {});
}

void hit_document::open_nested(hit_document& outer, doc_id doc, std::string_view path,
                               const mapping& fields) {
  open(outer.in(), doc, *outer.root_, path);
  const nested_blocks blocks{in()};
  while (!path.empty()) {
    const std::string_view parent_path = fields.nested_parent(path);
    const nested_level parent_level = blocks.level_of(parent_path).value_or(root_level);
    const nested_level level = blocks.level_at(doc);
    std::uint32_t offset = 0;
    for (doc_id earlier = blocks.first_held(doc, parent_level); earlier < doc; ++earlier)
      offset += blocks.level_at(earlier) == level ? 1 : 0;
    steps_.push_back({path_below(parent_path, path), offset});
    doc = blocks.holder_of(doc, parent_level);
    path = parent_path;
  }
  std::ranges::reverse(steps_);
}

const stored_document& hit_document::stored() {
  if (!root_->stored_)
    root_->stored_ = in().load(root(), root_->buffer_);
  return *root_->stored_;
}

const json_value* hit_document::source() {
  if (source_)
    return *source_;
  if (root_ != this)
    return source_.emplace(find_nested_source());
  return source_.emplace(stored().source.empty() ? nullptr
                                                 : &parsed_source_.parse(stored().source));
}

const json_value* hit_document::find_nested_source() {
  const json_value* object = root_->source();
  for (const nested_step& step : steps_) {
    if (object == nullptr)
      break;
    const json_value& outer = *std::exchange(object, nullptr);
    std::uint32_t seen = 0;
    std::string spelled_out;
    for_each_at(outer, step.field, [&](const json_value& value, std::string_view rest_of_key) {
      if ((rest_of_key.empty() && !value.is(json_kind::object)) || seen++ != step.offset)
        return;
      if (rest_of_key.empty())
        object = &value;
      else  // `"a.b": 1` stands for `"a": {"b": 1}`.
        json_writer{spelled_out}.begin_object().key(rest_of_key).raw(value.raw()).end_object();
    });
    if (!spelled_out.empty())
      object = &parsed_source_.parse(spelled_out);
  }
  return object;
}

const json_value* hit_document::all_stored_fields() {
  if (!stored_fields_)
    stored_fields_ =
        stored().stored_fields.empty() ? nullptr : &parsed_fields_.parse(stored().stored_fields);
  return *stored_fields_;
}

const json_value* hit_document::stored_fields() {
  const json_value* all = root_->all_stored_fields();
  if (all == nullptr || root_ == this)
    return all;
  const json_value* parts = all->find("_nested");
  return parts == nullptr ? nullptr : parts->find(std::to_string(doc_ - in().block_start(root())));
}

}  // namespace troupe
