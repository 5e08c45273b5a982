#include "engine/fetch/field_fetcher.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/fetch/source_fields.hpp"
#include "engine/index/format/field_reader.hpp"
#include "engine/index/segment.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_listing.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/geo_point.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/mapping/sort_values.hpp"
#include "engine/mapping/value_format.hpp"

namespace troupe {
namespace {

/// A field, and the name that a request knows it by.
struct named_field {
  std::string_view name;
  const field_mapping* field;
};

bool has_wildcard(std::string_view pattern) noexcept {
  return pattern.find('*') != std::string_view::npos;
}

/// A metadata field is only found by its own name.
std::vector<named_field> expand(const mapping& fields, std::string_view pattern) {
  std::vector<named_field> found;
  if (has_wildcard(pattern)) {
    for (const field_mapping* field : declared_fields(fields, pattern))
      if (!is_metadata_field(field->name))
        found.push_back({field->name, &resolved(*field)});
  } else if (const field_mapping* field = fields.find(pattern)) {
    found.push_back({pattern, field});
  }
  return found;
}

error failure_to_fetch(std::string_view name, std::string_view pattern, const error& cause) {
  const std::string origin = name == pattern ? "" : fmt::format(" which matched [{}]", pattern);
  return {errors::illegal_argument, "error fetching [{}]{}: {}", name, origin, cause.reason()};
}

void require_few_doc_values(std::size_t count, const mapping& fields) {
  const std::int64_t limit =
      fields.index_settings().integer("index.max_docvalue_fields_search", 100);
  if (std::cmp_greater(count, limit))
    throw error{errors::illegal_argument,
                "Trying to retrieve too many docvalue_fields. Must be less than or equal to: [{}] "
                "but was [{}]. This limit can be set by changing the "
                "[index.max_docvalue_fields_search] index level setting.",
                limit, count};
}

}  // namespace

/// A field whose values are read from something other than the source.
class indexed_field {
public:
  indexed_field(std::string_view name, const field_mapping& field, std::string_view format)
      : name_(name), field_(field), format_(field_, format) {}

  void add_values(const fetched_document& document, std::string_view index_name,
                  named_values& out) const {
    if (field_.layout.column != column_kind::none)
      return add_column(document, out);
    if (const auto text = only_value(document, index_name))
      out.add(name_).string(*text);
  }

private:
  [[nodiscard]] std::optional<std::string_view> only_value(const fetched_document& document,
                                                           std::string_view index_name) const {
    if (field_.type == field_type::constant_keyword)
      return field_.extras->constant;
    if (field_.type == field_type::index_name)
      return index_name;
    const std::string_view text =
        field_.type == field_type::id ? document.stored.id : document.stored.routing;
    return text.empty() ? std::nullopt : std::optional{text};
  }

  void add_column(const fetched_document& document, named_values& out) const {
    const field_reader* reader = document.in.field(field_.name);
    if (reader == nullptr)
      return;
    const column_values own =
        reader->values()[is_metadata_field(field_.name) ? document.root : document.doc];
    std::vector<std::int64_t> values(own.size());
    for (std::size_t i = 0; i < own.size(); ++i)
      values[i] = own[i];
    if (field_.layout.column == column_kind::ordinals)
      return add_terms(reader->terms(), values, out);
    if (field_.type == field_type::geo_point)  // Elasticsearch orders points as text.
      std::ranges::sort(values, {},
                        [](std::int64_t key) { return spell_point(point_of_key(key)); });
    for (const std::int64_t key : values) {
      json_writer value = out.add(name_);
      format_.write_key(value, key);
    }
  }

  void add_terms(term_cursor terms, std::span<const std::int64_t> ordinals,
                 named_values& out) const {
    for (const std::int64_t ordinal : ordinals) {
      terms.seek_ordinal(static_cast<std::uint32_t>(ordinal));
      if (terms.term().starts_with(field_.term_prefix)) {
        json_writer value = out.add(name_);
        format_.write_term(value, terms.term());
      }
    }
  }

  std::string name_;
  const field_mapping& field_;
  value_format format_;
};

json_writer named_values::add(std::string_view name) {
  auto found = lists_.find(name);
  if (found == lists_.end())
    found = lists_.emplace(name, "").first;
  else
    found->second += ',';
  return json_writer{found->second};
}

void named_values::replace_with(named_values&& other) {
  other.lists_.merge(lists_);
  lists_ = std::move(other.lists_);
}

void named_values::write(json_writer& out) const {
  out.begin_object();
  for (const auto& [name, values] : lists_)
    out.key(name).begin_array().raw(values).end_array();
  out.end_object();
}

struct field_fetcher::parts {
  void want_doc_values(std::span<const field_request> requests) {
    std::size_t count = 0;
    for (const field_request& request : requests)
      count += has_wildcard(request.pattern) ? expand(mapped, request.pattern).size() : 1;
    require_few_doc_values(count, mapped);
    for (const field_request& request : requests)
      for (const named_field& each : expand(mapped, request.pattern))
        want_doc_value(each, request.format);
  }

  void want_doc_value(named_field wanted, std::string_view format) {
    const field_mapping& field = *wanted.field;
    if (field.type == field_type::binary && field.doc_values)  // It has no column.
      return source.want(wanted.name, field, format);
    const bool is_readable = field.type == field_type::index_name ||
                             field.type == field_type::constant_keyword ||
                             (field.type == field_type::geo_point && field.doc_values);
    if (!is_readable)
      require_sortable(field);
    doc_values.emplace_back(wanted.name, field, format);
  }

  /// The last request for a field gives its format.
  void want_fields(std::span<const field_request> requests) {
    std::map<std::string_view, std::pair<const field_mapping*, const field_request*>> by_name;
    for (const field_request& request : requests) {
      if (request.pattern == "_source")
        refuse_internal(request.pattern);
      for (const named_field& each : expand(mapped, request.pattern))
        by_name[each.name] = {each.field, &request};
      if (request.include_unmapped)
        source.want_unmapped(request.pattern);
    }
    for (const auto& [name, chosen] : by_name) {
      try {
        want_field({name, chosen.first}, chosen.second->format);
      } catch (const error& failure) {
        throw failure_to_fetch(name, chosen.second->pattern, failure);
      }
    }
  }

  void want_field(named_field wanted, std::string_view format) {
    const field_mapping& field = *wanted.field;
    if (field.name == seq_no_field || field.name == primary_term_field ||
        field.name == nested_path_field)
      refuse_internal(field.name);
    if (is_token_count(field) && !field.doc_values)
      return;
    if (is_metadata_field(field.name) || field.type == field_type::constant_keyword ||
        (is_token_count(field) && field.nested_path.empty()))
      unsourced.emplace_back(wanted.name, field, format);
    else
      source.want(wanted.name, field, format);
  }

  [[noreturn]] static void refuse_internal(std::string_view name) {
    throw error{errors::illegal_argument, "Cannot fetch values for internal field [{}].", name};
  }

  const mapping& mapped;
  std::string_view index_name;
  source_fields source;
  std::vector<indexed_field> doc_values{};
  /// Those of `fields` that a source need not hold.
  std::vector<indexed_field> unsourced{};
};

field_fetcher::field_fetcher(std::span<const field_request> fields,
                             std::span<const field_request> docvalue_fields, const mapping& mapped,
                             std::string_view index_name, std::string_view nested_path) {
  parts made{mapped, index_name, {mapped, nested_path}};
  made.want_doc_values(docvalue_fields);
  made.want_fields(fields);
  if (!made.source.empty() && !mapped.source_enabled())
    throw error{errors::illegal_argument,
                "Unable to retrieve the requested [fields] since _source is disabled in the "
                "mappings for index [{}]",
                index_name};
  parts_ = std::make_unique<const parts>(std::move(made));
}

field_fetcher::field_fetcher(field_fetcher&& other) noexcept = default;

field_fetcher::~field_fetcher() = default;

bool field_fetcher::needs_source() const noexcept {
  return !parts_->source.empty();
}

void field_fetcher::fetch(const fetched_document& document, named_values& fields,
                          named_values& ignored) const {
  for (const indexed_field& field : parts_->doc_values)
    field.add_values(document, parts_->index_name, fields);
  named_values requested;
  if (needs_source() && document.source != nullptr)
    requested = parts_->source.read(*document.source, ignored);
  for (const indexed_field& field : parts_->unsourced)
    field.add_values(document, parts_->index_name, requested);
  fields.replace_with(std::move(requested));
}

}  // namespace troupe
