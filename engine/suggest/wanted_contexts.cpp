#include "engine/suggest/wanted_contexts.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/completion.hpp"
#include "engine/mapping/completion_terms.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/geo_point.hpp"
#include "engine/suggest/option_values.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_choices = 65'536;

void add_category(const json_value& given, std::size_t place, wanted_contexts::choice_map& out) {
  const json_value* value = given.is(json_kind::object) ? nullptr : &given;
  wanted_contexts::choice chosen;
  if (value == nullptr) {
    for (const json_value& option : given) {
      if (option.key() == "context")
        value = &option;
      else if (option.key() == "boost")
        chosen.boost = static_cast<float>(read_at_least(1, option));
      else if (option.key() == "prefix")
        chosen.is_prefix = option.as_bool();
      else
        refuse_option("[completion][contexts]", option);
    }
  }
  if (value == nullptr)
    throw error{errors::illegal_argument, "category must not be null"};
  out[context_key(place, value->as_text())] = chosen;
}

/// A length of geohashes, or a distance.
std::size_t read_precision(const json_value& value) {
  const std::string_view text = value.as_text();
  if (!value.is(json_kind::number) &&
      text.find_first_not_of("0123456789") != std::string_view::npos)
    return std::clamp<std::size_t>(geohash_length_for(parse_distance(text)), 1, max_geohash_length);
  if (value.as_integer() < 1 || std::cmp_greater(value.as_integer(), max_geohash_length))
    throw error{errors::illegal_argument, "{} must be between 1 and 12", value.key()};
  return static_cast<std::size_t>(value.as_integer());
}

struct wanted_place {
  geo_point point{};
  float boost = 1;
  std::size_t precision = max_geohash_length;
  /// The lengths of larger cells that count as well, with those around them.
  std::vector<std::size_t> neighbours{};
};

wanted_place read_place(const json_value& given) {
  if (!given.is(json_kind::object))
    return {parse_geo_text(given.as_text())};
  wanted_place place;
  for (const json_value& option : given) {
    if (option.key() == "boost")
      place.boost = static_cast<float>(read_at_least(1, option));
    else if (option.key() == "precision")
      place.precision = read_precision(option);
    else if (option.key() == "neighbours" && option.is_scalar())
      place.neighbours = {read_precision(option)};
    else if (option.key() == "neighbours")
      std::ranges::transform(option, std::back_inserter(place.neighbours), read_precision);
    else if (option.key() != "context" && option.key() != "lat" && option.key() != "lon")
      refuse_option("[completion][contexts]", option);
  }
  const json_value* lat = given.find("lat");
  const json_value* lon = given.find("lon");
  if (const json_value* point = given.find("context"))
    place.point = parse_geo_point(*point);
  else if (lat != nullptr && lon != nullptr)
    place.point = {lat->as_double(), lon->as_double()};
  else
    throw error{errors::illegal_argument, "geoPoint must not be null"};
  return place;
}

void add_place(const json_value& given, std::size_t place, std::size_t indexed_precision,
               wanted_contexts::choice_map& out) {
  const wanted_place wanted = read_place(given);
  const auto add_cell = [&](std::string_view cell) {
    out[context_key(place, cell)] = {wanted.boost, cell.size() < indexed_precision};
  };
  const auto add_with_neighbours = [&](std::string_view cell) {
    add_cell(cell);
    std::ranges::for_each(neighbours_of_geohash(cell), add_cell);
  };
  const std::string own =
      geohash_of(normalized(wanted.point), std::min(wanted.precision, indexed_precision));
  if (wanted.neighbours.empty() && own.size() == indexed_precision)
    add_with_neighbours(own);
  else
    add_cell(own);
  for (const std::size_t length : wanted.neighbours)
    if (length < own.size())
      add_with_neighbours(std::string_view{own}.substr(0, length));
}

}  // namespace

wanted_contexts::wanted_contexts(const json_value* given, const field_mapping& field) {
  const completion_mapping& options = *field.completion;
  if (options.contexts.empty()) {
    if (given != nullptr)
      throw error{errors::illegal_argument, "suggester [{}] doesn't expect any context",
                  field.name};
    return;
  }
  const auto add = [&](const json_value& value) {
    const std::size_t place = options.context_named(value.key());
    if (options.contexts[place].is_geo)
      add_place(value, place, options.contexts[place].precision, choices_);
    else
      add_category(value, place, choices_);
    if (choices_.size() > max_choices)
      throw error{errors::illegal_argument, "A suggester may have at most [{}] contexts",
                  max_choices};
  };
  if (given != nullptr) {
    for (const json_value& values : *given) {
      if (values.is(json_kind::array))
        std::ranges::for_each(values, add);
      else
        add(values);
    }
  }
  if (choices_.empty())
    throw error{errors::illegal_argument, "Missing mandatory contexts in context query"};
}

float wanted_contexts::boost_of(std::string_view key) const noexcept {
  for (; !key.empty(); key.remove_suffix(1))
    if (const auto found = choices_.find(key); found != choices_.end())
      return found->second.boost;
  return 0;
}

}  // namespace troupe
