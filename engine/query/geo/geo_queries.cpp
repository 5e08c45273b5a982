#include <cmath>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "engine/base/json_writer.hpp"
#include "engine/query/description.hpp"
#include "engine/query/field_queries.hpp"
#include "engine/query/geo/geo_box.hpp"
#include "engine/query/geo/geo_options.hpp"
#include "engine/query/geo/geo_region.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_polygon_points = 4096;

/// What the three geo queries have in common: one field among some options.
class geo_request {
public:
  geo_request(query_reader& reader, const json_value& body) noexcept
      : reader_(reader), type_(body.key()) {}

  void read(const json_value& member) {
    const std::string_view key = member.key();
    const bool is_option = member.is_scalar();
    if (is_option && key == "validation_method")
      validation_ = read_geo_validation(member);
    else if (is_option && key == "ignore_unmapped")
      ignores_unmapped_ = member.as_bool();
    else if (is_option && (key == "boost" || key == "_name" || type_ != "geo_distance"))
      reader_.read_common_option(type_, member, boost_);
    else if (target_ != nullptr)
      throw error{errors::parsing,
                  "[{}] query doesn't support multiple fields, found [{}] and [{}]", type_,
                  target_->key(), key};
    else
      target_ = &member;
  }

  /// The member that is named after the field.
  [[nodiscard]] const json_value& target() const {
    if (target_ == nullptr || target_->key().empty())
      throw error{errors::parsing, "[{}] query needs a field: fieldName must not be null or empty",
                  type_};
    return *target_;
  }

  [[nodiscard]] bool coerces() const noexcept { return validation_ == geo_validation::coerce; }

  /// Even `ignore_malformed` gives no meaning to a point that is out of range.
  [[nodiscard]] geo_point valid(geo_point point) const {
    if (coerces())
      return normalized(point);
    try {
      require_valid(point, fmt::format("[{}]", type_));
    } catch (const error& cause) {
      throw error{errors::query_shard, "couldn't validate latitude/ longitude values"}.caused_by(
          cause);
    }
    return point;
  }

  /// `make_region` is called only if the field is mapped.
  template <class MakeRegion>
  [[nodiscard]] query finish(const MakeRegion& make_region) const {
    const field_mapping* field = reader_.find(target().key());
    if (field == nullptr && (ignores_unmapped_ || reader_.fields() == nullptr))
      return {};
    return reader_.on_index([&]() -> query {
      require_points(field);
      return {geo_query{field, std::make_shared<const geo_region>(make_region())}, boost_};
    });
  }

private:
  void require_points(const field_mapping* field) const {
    if (field == nullptr)
      throw error{errors::query_shard, "failed to find geo field [{}]", target_->key()};
    if (field->type != field_type::geo_point)
      throw error{errors::query_shard, "Field [{}] is of unsupported type [{}] for [{}] query",
                  target_->key(), field->type_name, type_};
    require_searchable(*field);
  }

  query_reader& reader_;
  std::string_view type_;
  const json_value* target_ = nullptr;
  geo_validation validation_ = geo_validation::strict;
  bool ignores_unmapped_ = false;
  float boost_ = 1;
};

std::vector<geo_point> read_corners(const json_value& given) {
  std::vector<geo_point> corners;
  for (const json_value& member : given.as_object()) {
    if (member.key() != "points" || !member.is(json_kind::array))
      throw error{errors::parsing, "[geo_polygon] query does not support [{}]", member.key()};
    if (member.size() > max_polygon_points)
      throw error{errors::illegal_argument, "[geo_polygon] takes at most [{}] points",
                  max_polygon_points};
    for (const json_value& point : member)
      corners.push_back(parse_geo_point(point));
  }
  if (corners.empty())
    throw error{errors::illegal_argument, "polygon must not be null or empty"};
  if (corners.front() != corners.back())
    corners.push_back(corners.front());
  if (corners.size() < 4)
    throw error{errors::illegal_argument, "too few points defined for geo_polygon query"};
  return corners;
}

}  // namespace

query read_geo_distance(query_reader& reader, const json_value& body) {
  geo_request request{reader, body};
  const json_value* distance = nullptr;
  double unit = 1;
  for (const json_value& member : body) {
    const std::string_view option = member.is_scalar() ? member.key() : std::string_view{};
    if (option == "distance")
      distance = &member;
    else if (option == "unit")
      unit = parse_distance_unit(member.as_text());
    else if (option == "distance_type")  // As in Elasticsearch, the query always measures arcs.
      static_cast<void>(read_is_plane(member));
    else
      request.read(member);
  }
  if (distance == nullptr)
    throw error{errors::parsing, "geo_distance requires 'distance' to be specified"};
  const double meters = parse_distance(distance->as_text(), unit);
  if (meters <= 0)
    throw error{errors::illegal_argument, "distance must be greater than zero"};
  const geo_point center = parse_geo_point(request.target());
  return request.finish([&] { return geo_region{request.valid(center), meters}; });
}

query read_geo_bounding_box(query_reader& reader, const json_value& body) {
  geo_request request{reader, body};
  for (const json_value& member : body)
    if (member.key() != "type" || !member.is_scalar())  // It once chose how to run the query.
      request.read(member);
  const geo_box box = read_geo_box(request.target());
  check_geo_box(box);
  return request.finish([&] {
    const geo_point top_left = request.valid({box.top, box.left});
    const geo_point bottom_right = request.valid({box.bottom, box.right});
    if (request.coerces() && box.right > box.left && std::fmod(box.right - box.left, 360) == 0)
      return geo_region{geo_box{top_left.lat, bottom_right.lat, -180, 180}};
    return geo_region{geo_box{top_left.lat, bottom_right.lat, top_left.lon, bottom_right.lon}};
  });
}

query read_geo_polygon(query_reader& reader, const json_value& body) {
  geo_request request{reader, body};
  for (const json_value& member : body)
    request.read(member);
  std::vector<geo_point> corners = read_corners(request.target());
  return request.finish([&] {
    for (geo_point& corner : corners)
      corner = request.valid(corner);
    return geo_region{geo_polygon{std::move(corners)}};
  });
}

std::string describe(const geo_query& node) {
  return fmt::format("{}:{}", node.field->name, node.region->description());
}

}  // namespace troupe
