#include "engine/fetch/hit_writer.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/error.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {

hit_writer::hit_writer(const fetch_options& options, std::string_view index_name,
                       const mapping& fields, const view& documents)
    : options_(options), index_name_(index_name), documents_(documents) {
  if (!fields.source_enabled() && options.source.enabled && !options.source.keeps_all())
    throw error{errors::illegal_argument,
                "unable to fetch fields from _source field: _source is disabled in the mappings "
                "for index [{}]",
                index_name};
}

bool hit_writer::loads_documents() const noexcept {
  return options_.identity || options_.source.enabled || !options_.stored_fields.empty();
}

void hit_writer::prefetch(doc_id doc) const {
  if (!loads_documents())
    return;
  const view::location where = documents_.locate(doc);
  where.in.data().prefetch(where.doc);
}

void hit_writer::write(json_writer& out, doc_id doc, float score, known_field known) {
  const view::location where = documents_.locate(doc);
  const stored_document stored =
      loads_documents() ? where.in.data().load(where.doc, buffer_) : stored_document{};
  out.key("_index").string(index_name_);
  if (options_.identity)
    out.key("_id").string(stored.id);
  if (options_.version || options_.seq_no_primary_term)
    write_stamp_of(out, where);
  write_score(out.key("_score"), score);
  if (options_.identity && !stored.routing.empty())
    out.key("_routing").string(stored.routing);
  if (options_.identity)
    write_ignored(out, stored.stored_fields);
  write_filtered_source(out, options_.source, stored.source);
  write_fields(out, stored.stored_fields, known);
}

void hit_writer::write_stamp_of(json_writer& out, view::location where) const {
  const write_stamp stamp = where.in.data().stamp(where.doc);
  if (options_.version)
    out.key("_version").integer(stamp.version);
  if (options_.seq_no_primary_term)
    out.key("_seq_no").integer(stamp.seq_no).key("_primary_term").integer(stamp.primary_term);
}

void hit_writer::write_fields(json_writer& out, std::string_view stored, known_field known) {
  bool opened = false;
  const auto add = [&](std::string_view name) -> json_writer& {
    if (!std::exchange(opened, true))
      out.key("fields").begin_object();
    return out.key(name);
  };
  if (!known.json.empty())
    add(known.name).begin_array().raw(known.json).end_array();
  if (!stored.empty() && !options_.stored_fields.empty()) {
    for (const json_value& field : stored_fields_.parse(stored)) {
      const auto names_it = [&](const auto& name) { return matches_wildcard(name, field.key()); };
      if (field.key() != known.name && field.key() != ignored_field &&
          std::ranges::any_of(options_.stored_fields, names_it))
        add(field.key()).raw(field.raw());
    }
  }
  if (opened)
    out.end_object();
}

void write_ignored(json_writer& out, std::string_view stored_fields) {
  if (stored_fields.starts_with(R"({"_ignored":)"))
    out.key(ignored_field).raw(json_document{stored_fields}.root().begin()->raw());
}

void write_filtered_source(json_writer& out, const source_filter& filter, std::string_view source) {
  if (source.empty() || !filter.enabled)
    return;
  if (filter.keeps_all())
    out.key("_source").raw(source);
  else
    out.key("_source").raw(filter.apply(source));
}

void write_score(json_writer& out, float score) {
  if (std::isnan(score))
    out.null();
  else
    out.real(score);
}

}  // namespace troupe
