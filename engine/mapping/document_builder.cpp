#include "engine/mapping/document_builder.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <limits>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/mapping/completion.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/flattened.hpp"
#include "engine/mapping/geo_point.hpp"
#include "engine/mapping/range_values.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe {
namespace {

constexpr std::uint32_t root_part = 0;
constexpr std::size_t max_document_tokens = std::size_t{1} << 27;

/// Multi-fields, copies and the keys of `flattened` fields can make far more than a source holds.
constexpr std::size_t max_document_bytes = std::size_t{512} << 20;

void require_short_term(const field_mapping& field, std::size_t size) {
  if (size > max_term_bytes)
    throw error{errors::illegal_argument,
                "Document contains at least one immense term in field=\"{}\" (whose UTF8 encoding "
                "is longer than the max length {})",
                field.name, max_term_bytes};
}

/// Throws if indexing the text would fail. Returns a bound on its tokens and its positions.
std::size_t check_text(const field_mapping& field, std::string_view text) {
  if (field.index_analyzer->longest_term() <= max_term_bytes)
    return field.index_analyzer->check(text);
  token_list list;
  field.index_analyzer->analyze(text, list);
  for (const token& each : list.tokens)
    require_short_term(field, each.term_size);
  return std::max<std::size_t>(list.tokens.size(), list.position_count);
}

}  // namespace

document_builder::document_builder(const compiled_mapping& fields, parsed_document& scratch)
    : fields_(fields), out_(scratch) {
  out_.values.clear();
  out_.bytes.clear();
}

void document_builder::add(const field_mapping& field, const json_value& value) {
  const json_value* indexed = value_to_index(field, value);
  if (indexed == nullptr)
    return;
  try {
    convert(field, *indexed, part_for(field));
  } catch (const error&) {
    if (!field.ignore_malformed || held_bytes_ > max_document_bytes)
      throw;
    ignored_.insert(field.name);
  }
}

void document_builder::add_flattened(const field_mapping& field, std::string_view key,
                                     const json_value& value) {
  const std::uint32_t part = part_for(field);
  std::string keyed;
  const auto add_leaf = [&](std::string_view path, const json_value& leaf) {
    const json_value* indexed = value_to_index(field, leaf);
    if (indexed == nullptr || is_too_long(field, indexed->text()))
      return;
    if (path.find('\0') != std::string_view::npos)
      throw error{errors::illegal_argument,
                  "Keys in [flattened] fields cannot contain the reserved character \\0. "
                  "Offending key: [{}].",
                  path.substr(0, 256)};
    add_term(field, indexed->text(), part);
    add_term(*field.extras->keyed, keyed.assign(path).append(1, '\0').append(indexed->text()),
             part);
  };
  if (for_each_leaf(key, value, add_leaf) > field.extras->depth_limit)
    throw error{errors::illegal_argument,
                "The provided [flattened] field [{}] exceeds the maximum depth limit of [{}].",
                field.name, field.extras->depth_limit};
}

void document_builder::add_completion(const field_mapping& field, const completion_values& values) {
  for (const std::string& term : values.terms)
    add_term(field, term, part_for(field));
  if (values.has_blank)
    ignored_.insert(field.name);
}

void document_builder::convert(const field_mapping& field, const json_value& value,
                               std::uint32_t part) {
  const std::string_view text = value.text();
  switch (field.type) {
    case field_type::text:
      return add_text(field, text, part);
    case field_type::keyword:
      if (is_too_long(field, text))
        ignored_.insert(field.name);
      else if (field.normalizer)
        add_term(field, parse_term(field, text), part);
      else
        add_term(field, text, part);
      return;
    case field_type::ip:
      return add_term(field, ip_address::parse(text).bytes(), part);
    case field_type::binary:
      return add_binary(field, text, part);
    case field_type::geo_point:
      return add_point(field, value, part);
    case field_type::range:
      return add_range(field, value, part);
    default:
      return add_key(field, parse_key(field, value), part);
  }
}

void document_builder::add_key(const field_mapping& field, std::int64_t key, std::uint32_t part) {
  emit(field, key, field.type == field_type::boolean ? boolean_term(key != 0) : "", part);
  if (std::string* storage = storage_for(field, part)) {
    json_writer out{*storage};
    write_given_key(out, field, key);
  }
}

void document_builder::add_text(const field_mapping& field, std::string_view text,
                                std::uint32_t part) {
  const std::size_t tokens = field.indexed ? check_text(field, text) : 0;
  position_bound_ += field.position_gap + tokens;
  if (position_bound_ > std::numeric_limits<std::uint32_t>::max())
    throw error{errors::illegal_argument, "The positions of field [{}] would overflow", field.name};
  if ((token_bound_ += tokens) > max_document_tokens)
    throw error{errors::illegal_argument,
                "The texts of a document may make at most [{}] tokens, which field [{}] could pass",
                max_document_tokens, field.name};
  emit(field, 0, field.indexed ? text : "", part);
  count_bytes(field.stored ? text.size() : 0);
  if (std::string* storage = storage_for(field, part))
    json_writer{*storage}.string(text);
}

void document_builder::add_term(const field_mapping& field, std::string_view term,
                                std::uint32_t part) {
  const bool has_postings = field.layout.postings != postings_detail::none;
  if (has_postings)
    require_short_term(field, term.size());
  emit(field, 0, has_postings ? term : "", part);
  count_bytes(field.stored ? term.size() : 0);
  if (std::string* storage = storage_for(field, part)) {
    json_writer out{*storage};
    write_term(out, field.type, term);
  }
}

void document_builder::add_binary(const field_mapping& field, std::string_view text,
                                  std::uint32_t part) {
  if (!field.stored && !field.doc_values)
    return;
  if (std::string decoded; !absl::Base64Unescape({text.data(), text.size()}, &decoded))
    throw error{errors::illegal_argument, "The value is not valid Base64"};
  add_term(field, text, part);
}

void document_builder::add_point(const field_mapping& field, const json_value& value,
                                 std::uint32_t part) {
  const geo_point point = parse_point(field, value);
  emit(field, geo_key(point), "", part);
  if (std::string* storage = storage_for(field, part))
    json_writer{*storage}.string(spell_point(point));
}

void document_builder::add_range(const field_mapping& field, const json_value& value,
                                 std::uint32_t part) {
  const closed_range range = parse_range(field, value);
  const auto add_bound = [&](const field_mapping& bounds, std::string_view bound) {
    const bool is_key = has_keys(bounds.type);
    emit(bounds, is_key ? key_of_bound(bound) : 0, is_key ? "" : bound, part);
  };
  const field_mapping& lower = *field.extras->lower;
  emit(field, 0, range.lower + range.upper, part);
  add_bound(lower, range.lower);
  add_bound(*field.extras->upper, range.upper);
  if (std::string* storage = storage_for(field, part))
    json_writer{*storage}.string(
        fmt::format("[{} : {}]", spell_bound(lower, range.lower), spell_bound(lower, range.upper)));
}

void document_builder::count_bytes(std::size_t bytes) {
  if ((held_bytes_ += bytes) > max_document_bytes)
    throw error{errors::illegal_argument,
                "The values of a document, with their copies, may take at most [{}] bytes",
                max_document_bytes};
}

void document_builder::emit(const field_mapping& field, std::int64_t key, std::string_view bytes,
                            std::uint32_t part) {
  if (!field.indexed && !field.doc_values && !field.stored)
    return;
  count_bytes(sizeof(field_value) + bytes.size());
  out_.values.push_back({&field, key, static_cast<std::uint32_t>(out_.bytes.size()),
                         static_cast<std::uint32_t>(bytes.size()), part});
  out_.bytes += bytes;
}

std::string* document_builder::storage_for(const field_mapping& field, std::uint32_t part) {
  if (!field.stored)
    return nullptr;
  std::string& values = stored_[part][field.name];
  values += values.empty() ? '[' : ',';
  return &values;
}

std::uint32_t document_builder::part_for(const field_mapping& field) const noexcept {
  for (const open_part& part : open_)
    if (part.object->path == field.nested_path)
      return part.number;
  return root_part;
}

void document_builder::begin_nested(const object_mapping& object) {
  if (closing_order_.size() >= fields_.index->max_nested_objects)
    throw error{errors::document_parsing,
                "The number of nested documents has exceeded the allowed limit of [{}]. This limit "
                "can be set by changing the [index.mapping.nested_objects.limit] index level "
                "setting.",
                fields_.index->max_nested_objects};
  closing_order_.emplace_back();
  const auto number = static_cast<std::uint32_t>(closing_order_.size());
  emit(*fields_.find(nested_path_field), 0, object.path, number);
  open_.push_back({&object, number, out_.values.size()});
}

void document_builder::end_nested() {
  const open_part closed = open_.back();
  open_.pop_back();
  closing_order_[closed.number - 1] = closed_++;
  if (closed.object->include_in_parent)
    copy_values(closed, open_.empty() ? root_part : open_.back().number);
  if (closed.object->include_in_root)
    copy_values(closed, root_part);
}

void document_builder::copy_values(const open_part& from, std::uint32_t to) {
  const std::size_t end = out_.values.size();
  for (std::size_t index = from.first_value; index < end; ++index) {
    if (field_value value = out_.values[index]; value.part == from.number) {
      count_bytes(sizeof(field_value));
      value.part = to;
      out_.values.push_back(value);
    }
  }
}

void document_builder::order_by_part() {
  for (field_value& value : out_.values)
    value.part = value.part == root_part ? closed_ : closing_order_[value.part - 1];
  std::ranges::stable_sort(out_.values, {}, &field_value::part);
}

std::string document_builder::stored_fields() const {
  std::string json;
  json_writer out{json};
  const auto write_members = [&out](const auto& part) {
    for (const auto& [name, values] : part)
      out.key(name).raw(values + ']');
  };
  out.begin_object();
  if (!ignored_.empty()) {
    out.key(ignored_field).begin_array();
    for (const std::string_view name : ignored_)
      out.string(name);
    out.end_array();
  }
  auto part = stored_.begin();
  if (part != stored_.end() && part->first == root_part)
    write_members(part++->second);
  if (part != stored_.end()) {
    out.key("_nested").begin_object();
    for (; part != stored_.end(); ++part) {
      out.key(std::to_string(closing_order_[part->first - 1])).begin_object();
      write_members(part->second);
      out.end_object();
    }
    out.end_object();
  }
  out.end_object();
  return json;
}

parsed_document document_builder::finish(std::string_view routing) {
  if (!routing.empty())
    add_term(*fields_.find(routing_field), routing, root_part);
  for (const std::string_view name : ignored_)
    add_term(*fields_.find(ignored_field), name, root_part);
  if (closed_ > 0)
    order_by_part();
  parsed_document finished = out_;  // A copy takes no more memory than it needs.
  finished.nested_count = closed_;
  if (!stored_.empty() || !ignored_.empty())
    finished.stored_fields = stored_fields();
  return finished;
}

}  // namespace troupe
