#include <chrono>
#include <memory>

#include "engine/base/date_math.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/units.hpp"
#include "engine/query/description.hpp"
#include "engine/query/field_queries.hpp"
#include "engine/query/functions/score_functions.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

const json_value& required(const json_value& body, std::string_view name) {
  if (const json_value* member = body.find(name))
    return *member;
  throw error{errors::illegal_argument, "Required [{}]", name};
}

distance_origin read_date_origin(const field_mapping& field, std::string_view origin,
                                 std::string_view pivot, std::int64_t now) {
  const precise_instant instant =
      parse_precise_date_math(origin, *field.format, now, {.round_up = true});
  const std::chrono::nanoseconds time = parse_duration(pivot, "distance_feature.pivot");
  if (field.type == field_type::date)
    return {instant.millis,
            static_cast<double>(std::chrono::floor<std::chrono::milliseconds>(time).count())};
  const std::optional<std::int64_t> nanos = instant.in_nanos();
  if (!nanos)
    throw error{errors::illegal_argument, "date [{}] cannot be stored in nanosecond resolution",
                origin};
  return {*nanos, static_cast<double>(time.count())};
}

distance_origin read_origin(const field_mapping& field, const json_value& origin,
                            std::string_view pivot, std::int64_t now) {
  if (is_date(field.type))
    return read_date_origin(field, origin.as_text(), pivot, now);
  if (field.type != field_type::geo_point)
    throw error{errors::illegal_argument,
                "Illegal data type of [{}]![distance_feature] query can only be run on a date, "
                "date_nanos or geo_point field type!",
                field.type_name};
  const geo_point point = parse_geo_point(origin);
  require_valid(point, "[origin]");
  return {point, parse_distance(pivot)};
}

}  // namespace

query read_distance_feature(query_reader& reader, const json_value& body) {
  float boost = 1;
  for (const json_value& option : body)
    if (option.key() != "field" && option.key() != "origin" && option.key() != "pivot")
      reader.read_common_option("distance_feature", option, boost);
  const field_mapping* field = reader.find(required(body, "field").as_text());
  const json_value& origin = required(body, "origin");
  const std::string_view pivot = required(body, "pivot").as_text();
  if (field == nullptr)
    return {};
  return reader.on_index([&]() -> query {
    const distance_origin read = read_origin(*field, origin, pivot, reader.context().now);
    if (read.pivot <= 0)
      throw error{errors::illegal_argument, "pivotDistance must be > 0, got {}", pivot};
    require_searchable(*field);
    return {distance_feature_query{field, std::make_shared<const distance_origin>(read)}, boost};
  });
}

std::string describe(const distance_feature_query& node) {
  if (const auto* point = std::get_if<geo_point>(&node.origin->origin))
    return fmt::format(
        "LatLonPointDistanceFeatureQuery(field={},originLat={},originLon={},pivotDistance={})",
        node.field->name, java_spelling(point->lat), java_spelling(point->lon),
        java_spelling(node.origin->pivot));
  return fmt::format("LongDistanceFeatureQuery(field={},origin={},pivotDistance={:.0f})",
                     node.field->name, std::get<std::int64_t>(node.origin->origin),
                     node.origin->pivot);
}

}  // namespace troupe
