#include "engine/mapping/document_builder.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <limits>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/utf8.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe {
namespace {

constexpr std::uint32_t root_part = 0;

void require_short_term(const field_mapping& field, std::size_t size) {
  if (size > max_term_bytes)
    throw error{errors::illegal_argument,
                "Document contains at least one immense term in field=\"{}\" (whose UTF8 encoding "
                "is longer than the max length {})",
                field.name, max_term_bytes};
}

}  // namespace

document_builder::document_builder(const compiled_mapping& fields, parsed_document& scratch)
    : fields_(fields), out_(scratch) {
  out_.values.clear();
  out_.bytes.clear();
}

void document_builder::add(const field_mapping& field, const json_value& value) {
  const bool is_number = is_integral(field.type) || is_real(field.type);
  const bool is_null =
      value.is(json_kind::null) || (value.text().empty() && is_number && field.coerce);
  if (is_null && !field.null_value)
    return;
  try {
    convert(field, is_null ? field.null_value->root() : value, part_for(field));
  } catch (const error&) {
    if (!field.ignore_malformed)
      throw;
    ignored_.insert(field.name);
  }
}

void document_builder::convert(const field_mapping& field, const json_value& value,
                               std::uint32_t part) {
  const std::string_view text = value.text();
  switch (field.type) {
    case field_type::text:
      return add_text(field, text, part);
    case field_type::keyword:
      if (text.size() > field.ignore_above && utf16_size(text) > field.ignore_above)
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
    default:
      return add_key(field, parse_key(field, value), part);
  }
}

void document_builder::add_key(const field_mapping& field, std::int64_t key, std::uint32_t part) {
  emit(field, key, field.type == field_type::boolean ? boolean_term(key != 0) : "", part);
  if (std::string* storage = storage_for(field, part)) {
    json_writer out{*storage};
    write_field_key(out, field, key);
  }
}

void document_builder::add_text(const field_mapping& field, std::string_view text,
                                std::uint32_t part) {
  position_bound_ += field.position_gap + (field.indexed ? field.index_analyzer->check(text) : 0);
  if (position_bound_ > std::numeric_limits<std::uint32_t>::max())
    throw error{errors::illegal_argument, "The positions of field [{}] would overflow", field.name};
  if (field.indexed && field.index_analyzer->longest_term() > max_term_bytes) {
    token_list list;
    field.index_analyzer->analyze(text, list);
    for (const token& each : list.tokens)
      require_short_term(field, each.term_size);
  }
  emit(field, 0, field.indexed ? text : "", part);
  if (std::string* storage = storage_for(field, part))
    json_writer{*storage}.string(text);
}

void document_builder::add_term(const field_mapping& field, std::string_view term,
                                std::uint32_t part) {
  const bool has_postings = field.layout.postings != postings_detail::none;
  if (has_postings)
    require_short_term(field, term.size());
  emit(field, 0, has_postings ? term : "", part);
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

void document_builder::emit(const field_mapping& field, std::int64_t key, std::string_view bytes,
                            std::uint32_t part) {
  if (!field.indexed && !field.doc_values && !field.stored)
    return;
  out_.values.push_back({&field, key, static_cast<std::uint32_t>(out_.bytes.size()),
                         static_cast<std::uint32_t>(bytes.size()), part});
  out_.bytes += bytes;
}

std::string* document_builder::storage_for(const field_mapping& field, std::uint32_t part) {
  if (!field.stored || part != root_part)
    return nullptr;
  std::string& values = stored_[field.name];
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

parsed_document document_builder::finish(std::string_view routing) {
  if (!routing.empty())
    add_term(*fields_.find(routing_field), routing, root_part);
  for (const std::string_view name : ignored_)
    add_term(*fields_.find(ignored_field), name, root_part);
  if (closed_ > 0)
    order_by_part();
  parsed_document finished = out_;  // A copy takes no more memory than it needs.
  finished.nested_count = closed_;
  if (!stored_.empty() || !ignored_.empty()) {
    json_writer out{finished.stored_fields};
    out.begin_object();
    if (!ignored_.empty()) {
      out.key(ignored_field).begin_array();
      for (const std::string_view name : ignored_)
        out.string(name);
      out.end_array();
    }
    for (const auto& [name, values] : stored_)
      out.key(name).raw(values + ']');
    out.end_object();
  }
  return finished;
}

}  // namespace troupe
