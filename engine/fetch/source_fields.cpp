#include "engine/fetch/source_fields.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/split.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/fetch/field_fetcher.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_listing.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/flattened.hpp"
#include "engine/mapping/geo_point.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/mapping/range_values.hpp"
#include "engine/mapping/sort_values.hpp"
#include "engine/mapping/source_path.hpp"

namespace troupe {
namespace {

/// Each unmapped value is shown with its whole path, so those can add up to far more than a source.
constexpr std::size_t max_unmapped_path_bytes = std::size_t{64} << 20;

void write_point(json_writer& out, geo_point point, bool as_wkt) {
  if (as_wkt) {
    out.string(fmt::format("POINT ({} {})", java_spelling(point.lon), java_spelling(point.lat)));
    return;
  }
  out.begin_object().key("type").string("Point").key("coordinates");
  out.begin_array().real(point.lon).real(point.lat).end_array().end_object();
}

/// JSON for what `ignore_above` leaves of a value in a `flattened` field, or nothing. As in
/// Elasticsearch, a list of one becomes its element.
std::string without_long_values(const field_mapping& field, const json_value& value) {
  if (value.is_scalar())
    return is_too_long(field, value.text()) ? std::string{} : std::string{value.raw()};
  const bool is_object = value.is(json_kind::object);
  std::string json;
  json_writer out{json};
  is_object ? out.begin_object() : out.begin_array();
  std::size_t kept = 0;
  for (const json_value& each : value) {
    if (const std::string rest = without_long_values(field, each); !rest.empty()) {
      (is_object ? out.key(each.key()) : out).raw(rest);
      ++kept;
    }
  }
  if (kept == 0 || (kept == 1 && !is_object))
    return json.substr(1);
  is_object ? out.end_object() : out.end_array();
  return json;
}

std::string spell_flattened(const field_mapping& field, const json_value& value) {
  if (field.ignore_above < std::numeric_limits<std::int32_t>::max())
    return without_long_values(field, value);
  std::string json;
  json_writer{json}.compact(value);
  return json;
}

/// A field inside a `nested` object is named from there.
std::string_view name_within(std::string_view path, std::string_view name) noexcept {
  return path.empty() ? name : name.substr(path.size() + 1);
}

}  // namespace

std::string source_fields::wanted_field::spell(const json_value& written) const {
  std::string json;
  const json_value* value = value_to_index(*field, written);
  if (value == nullptr)
    return json;
  if (is_flattened(*field))
    return spell_flattened(*field, *value);
  json_writer out{json};
  if (field->type == field_type::geo_point)
    write_point(out, parse_point(*field, *value), as_wkt);
  else if (field->type == field_type::range)
    write_range(out, *value);
  else if (field->type == field_type::completion)
    out.compact(*value);
  else if (is_too_long(*field, value->as_text()))
    throw error{errors::illegal_argument, "longer than [ignore_above]"};
  else if (has_keys(field->type))
    write_given_key(out, *field, parse_key(*field, *value), dates ? &*dates : nullptr);
  else
    write_term(out, field->type,
               parse_term(*field, value->text()).substr(field->term_prefix.size()));
  return json;
}

void source_fields::wanted_field::write_range(json_writer& out, const json_value& range) const {
  if (range.is(json_kind::string)) {
    const std::string_view address = range.text().substr(0, range.text().find('/'));
    out.string(ip_address::parse(address).text().append(range.text().substr(address.size())));
    return;
  }
  const field_mapping& bounds = *field->extras->lower;
  out.begin_object();
  for (const json_value& end : range) {
    out.key(end.key());
    if (end.is(json_kind::null))
      out.null();
    else if (has_keys(bounds.type))
      write_given_key(out, bounds, key_of_bound(parse_bound(bounds, end)),
                      dates ? &*dates : nullptr);
    else
      write_term(out, bounds.type, parse_bound(bounds, end));
  }
  out.end_object();
}

/// One pass over a source, beside the objects of its mapping.
class source_fields::walk {
public:
  walk(const source_fields& wanted, named_values& ignored) : wanted_(wanted), ignored_(ignored) {}

  [[nodiscard]] named_values run(const json_value& source) && {
    descend(wanted_.fields_.compiled().root(), wanted_.nested_path_, source);
    return std::move(levels_.front().values);
  }

private:
  /// The root document, or a nested one that is being read.
  struct level {
    std::string_view path{};
    named_values values{};
  };

  /// `source` is that of the object at `rest` below `object`.
  void descend(const object_mapping& object, std::string_view rest, const json_value& source) {
    if (rest.empty())
      return visit_object(object, source);
    const object_mapping& inner = *object.members.at(take_until('.', rest)).object;
    inside(object, [&] { descend(inner, rest, source); });
  }

  template <class Step>
  void inside(const object_mapping& object, const Step& step) {
    if (!object.nested)
      return step();
    levels_.push_back({object.path});
    step();
    const named_values values = std::move(levels_.back().values);
    levels_.pop_back();
    if (!values.empty()) {
      json_writer out = levels_.back().values.add(name_within(levels_.back().path, object.path));
      values.write(out);
    }
  }

  void visit_object(const object_mapping& object, const json_value& value) {
    if (value.is_scalar())
      return visit_unmapped(object.path, value);
    if (value.is(json_kind::array)) {
      for (const json_value& element : value)
        visit_object(object, element);
      return;
    }
    inside(object, [&] {
      for (const json_value& member : value)
        visit_member(object, member.key(), member);
    });
  }

  void visit_member(const object_mapping& object, std::string_view name, const json_value& value) {
    std::string_view rest = name;
    const auto found = object.members.find(take_until('.', rest));
    if (found == object.members.end()) {
      if (!wanted_.unmapped_.empty())
        visit_unmapped(join_path(object.path, name), value);
    } else if (const field_mapping* field = found->second.field) {
      visit_field(*field, rest, value);
    } else if (const object_mapping& inner = *found->second.object; rest.empty()) {
      visit_object(inner, value);
    } else {
      inside(inner, [&] { visit_member(inner, rest, value); });
    }
  }

  /// `key` is what follows the field's name in a name with dots.
  void visit_field(const field_mapping& field, std::string_view key, const json_value& value) {
    const auto readers = wanted_.readers_.find(&field);
    if (readers == wanted_.readers_.end())
      return;
    for (const wanted_field& wanted : readers->second) {
      if (!wanted.field->term_prefix.empty())
        add_keyed(wanted, key, value);
      else if (key.empty())
        add_values(wanted, field, value);
      else if (is_flattened(field))
        add_flattened_member(wanted, key, value);
    }
  }

  void add_flattened_member(const wanted_field& wanted, std::string_view key,
                            const json_value& value) {
    if (const std::string json = spell_flattened(*wanted.field, value); !json.empty())
      writer_for(wanted).begin_object().key(key).raw(json).end_object();
  }

  void add_keyed(const wanted_field& wanted, std::string_view key, const json_value& value) {
    const std::string& prefix = wanted.field->term_prefix;
    for_each_leaf(key, value, [&](std::string_view path, const json_value& leaf) {
      if (path.size() + 1 == prefix.size() && prefix.starts_with(path))
        add_value(wanted, leaf);
    });
  }

  void add_values(const wanted_field& wanted, const field_mapping& origin,
                  const json_value& value) {
    const bool is_point = origin.type == field_type::geo_point;
    if (value.is(json_kind::array) && !(is_point && is_one_point(value))) {
      for (const json_value& element : value)
        add_values(wanted, origin, element);
    } else if (wanted.field->is_multi_field && is_point) {
      if (const std::optional<json_document> geohash = geohash_value(origin, value))
        add_value(wanted, geohash->root());
    } else if (origin.type == field_type::completion && wanted.field->type != origin.type &&
               value.is(json_kind::object)) {
      for (const json_value* input : scalars_at(value, "input"))
        add_value(wanted, *input);
    } else {
      add_value(wanted, value);
    }
  }

  void add_value(const wanted_field& wanted, const json_value& value) {
    try {
      if (const std::string json = wanted.spell(value); !json.empty())
        writer_for(wanted).raw(json);
    } catch (const error&) {
      ignored_.add(wanted.name).compact(value);
    }
  }

  /// A copy belongs to the document that holds its target, which may be an outer one.
  [[nodiscard]] json_writer writer_for(const wanted_field& wanted) {
    auto holder = levels_.end() - 1;
    while (holder != levels_.begin() && holder->path != wanted.field->nested_path)
      --holder;
    return holder->values.add(name_within(holder->path, wanted.name));
  }

  void visit_unmapped(std::string_view path, const json_value& value) {
    for_each_leaf(path, value, [this](std::string_view name, const json_value& leaf) {
      path_bytes_ += name.size();
      if (path_bytes_ > max_unmapped_path_bytes)
        throw error{errors::illegal_argument,
                    "The paths of a document's unmapped fields may take at most [{}] bytes",
                    max_unmapped_path_bytes};
      const auto names_it = [name](std::string_view each) { return matches_wildcard(each, name); };
      if (level& inner = levels_.back(); !leaf.is(json_kind::null) && name != inner.path &&
                                         std::ranges::any_of(wanted_.unmapped_, names_it))
        inner.values.add(name_within(inner.path, name)).raw(leaf.raw());
    });
  }

  const source_fields& wanted_;
  named_values& ignored_;
  std::vector<level> levels_{1};
  std::size_t path_bytes_ = 0;
};

void source_fields::want(std::string_view name, const field_mapping& field,
                         std::string_view format) {
  wanted_field wanted{std::string{name}, &field};
  if (field.type == field_type::geo_point) {
    wanted.as_wkt = format == "wkt";
    if (!format.empty() && format != "geojson" && !wanted.as_wkt)
      throw error{errors::illegal_argument, "Unrecognized geometry format [{}].", format};
  } else if (!format.empty()) {
    if (!field.format)
      throw error{errors::illegal_argument, "Field [{}] of type [{}] doesn't support formats.",
                  field.term_prefix.empty() ? std::string_view{field.name} : name, field.type_name};
    wanted.dates = field.format->respelled(format);
  }
  for (const field_mapping* origin : source_fields_of(fields_, field)) {
    std::vector<wanted_field>& readers = readers_[origin];
    std::erase_if(readers, [name](const wanted_field& earlier) { return earlier.name == name; });
    readers.push_back(wanted);
  }
}

named_values source_fields::read(const json_value& source, named_values& ignored) const {
  return walk{*this, ignored}.run(source);
}

}  // namespace troupe
