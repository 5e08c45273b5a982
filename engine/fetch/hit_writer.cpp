#include "engine/fetch/hit_writer.hpp"

#include <cmath>
#include <span>

#include "engine/base/error.hpp"
#include "engine/fetch/hit_document.hpp"
#include "engine/fetch/wanted_fields.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_listing.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {
namespace {

void write_steps(json_writer& out, std::span<const nested_step> steps) {
  if (steps.empty())
    return;
  out.key("_nested").begin_object();
  out.key("field").string(steps.front().field).key("offset").integer(steps.front().offset);
  write_steps(out, steps.subspan(1));
  out.end_object();
}

}  // namespace

hit_writer::hit_writer(const fetch_options& options, std::string_view index_name,
                       const mapping& fields, std::string_view nested_path)
    : options_(options), index_name_(index_name) {
  if (!fields.source_enabled() && options.source.enabled && !options.source.keeps_all())
    throw error{errors::illegal_argument,
                "unable to fetch fields from _source field: _source is disabled in the mappings "
                "for index [{}]",
                index_name};
  find_stored_names(fields);
  if (options.fields)
    fetcher_.emplace(options.fields->from_source, options.fields->from_columns, fields, index_name,
                     nested_path);
}

void hit_writer::find_stored_names(const mapping& fields) {
  for (const std::string& pattern : options_.stored_fields)
    for (const field_mapping* each : declared_fields(fields, pattern))
      if (const field_mapping& kept = resolved(*each); kept.stored && !is_metadata_field(kept.name))
        stored_names_.emplace(each->name, kept.name);
}

void hit_writer::write(json_writer& out, hit_document& document, float score,
                       known_field known) const {
  const bool is_root = document.path().empty();
  out.key("_index").string(index_name_);
  if (options_.identity || !is_root)
    out.key("_id").string(document.stored().id);
  write_steps(out, document.steps());
  if (options_.version || options_.seq_no_primary_term)
    write_stamp(out, document);
  write_score(out.key("_score"), score);
  if (options_.identity && is_root) {
    if (!document.stored().routing.empty())
      out.key("_routing").string(document.stored().routing);
    write_ignored(out, document.stored().stored_fields);
  }
  if (options_.source.enabled && is_root)
    write_filtered_source(out, options_.source, document.stored().source);
  else if (options_.source.enabled)
    write_nested_source(out, document);
  if (fetcher_ || !stored_names_.empty() || !known.json.empty())
    write_fields(out, document, known);
}

void hit_writer::write_stamp(json_writer& out, const hit_document& document) const {
  const auto stamp = document.in().stamp(document.root());
  if (options_.version)
    out.key("_version").integer(stamp.version);
  if (options_.seq_no_primary_term)
    out.key("_seq_no").integer(stamp.seq_no).key("_primary_term").integer(stamp.primary_term);
}

void hit_writer::write_nested_source(json_writer& out, hit_document& document) const {
  const json_value* source = document.source();
  if (source == nullptr)
    return;
  out.key("_source");
  if (options_.source.keeps_all()) {
    out.raw(source->raw());
    return;
  }
  // Patterns name full paths, so the object is filtered under its own.
  std::string whole;
  json_writer{whole}.begin_object().key(document.path()).raw(source->raw()).end_object();
  const json_document kept{options_.source.apply(whole)};
  out.raw(kept.root().empty() ? "{}" : kept.root().begin()->raw());
}

void hit_writer::write_fields(json_writer& out, hit_document& document, known_field known) const {
  named_values values;
  named_values ignored;
  if (const json_value* stored = stored_names_.empty() ? nullptr : document.stored_fields())
    for (const auto& [shown, kept] : stored_names_)
      if (const json_value* list = stored->find(kept))
        for (const json_value& value : *list)
          values.add(shown).raw(value.raw());
  if (fetcher_)
    fetcher_->fetch({document.in(), document.doc(), document.root(), document.stored(),
                     fetcher_->needs_source() ? document.source() : nullptr},
                    values, ignored);
  if (!known.json.empty() && !values.contains(known.name))
    values.add(known.name).raw(known.json);
  if (!values.empty())
    values.write(out.key("fields"));
  if (!ignored.empty())
    ignored.write(out.key("ignored_field_values"));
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
