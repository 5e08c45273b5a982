#include "engine/search/sort_derivation.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <string>

#include "engine/mapping/sort_values.hpp"

namespace troupe {
namespace {

using key_limits = std::numeric_limits<std::int64_t>;

std::int64_t unsigned_sum(std::span<const std::int64_t> keys) noexcept {
  std::uint64_t sum = 0;
  for (const std::int64_t key : keys)
    if (__builtin_add_overflow(sum, unsigned_of_key(key), &sum))
      return key_limits::max();
  return unsigned_key(sum);
}

}  // namespace

key_range ordinals_of(const field_mapping& field, const field_reader& reader) {
  if (field.term_prefix.empty())
    return {key_limits::min(), key_limits::max()};
  term_cursor terms = reader.terms();
  std::string bound = field.term_prefix;
  terms.seek(bound);
  const std::int64_t first = terms.ordinal();
  ++bound.back();
  terms.seek(bound);
  return {first, std::int64_t{terms.ordinal()} - 1};
}

derived_reader::derived_reader(const field_mapping& field, const sort_derivation& how,
                               const segment& data, const field_reader& reader)
    : field_(field),
      how_(how),
      data_(data),
      values_(reader.values()),
      admitted_(ordinals_of(field, reader)) {}

std::optional<std::int64_t> derived_reader::value_of(doc_id doc) {
  reals_.clear();
  keys_.clear();
  if (how_.nested) {
    if (!children_)
      children_ = std::make_unique<nested_selector>(*how_.nested, data_);
    std::uint32_t room = how_.nested->max_children;
    for (const doc_id child : children_->children_of(doc))
      if (room > 0 && add_values(child))
        --room;
  } else {
    add_values(doc);
  }
  if (!reals_.empty())
    return key_of_real(reduce(how_.mode, reals_));
  if (keys_.empty())
    return std::nullopt;
  const bool is_biased_sum = how_.type == field_type::uint64 && how_.mode == value_mode::sum;
  return is_biased_sum ? unsigned_sum(keys_) : reduce(how_.mode, keys_);
}

bool derived_reader::add_values(doc_id doc) {
  const column_values own = values_[doc];
  bool any = false;
  for (std::size_t i = 0; i < own.size(); ++i) {
    const std::int64_t stored = own[i];
    if (stored < admitted_.min || stored > admitted_.max)
      continue;
    any = true;
    if (how_.distance)
      add_distances(stored);
    else if (is_real(how_.type))
      reals_.push_back(as_double(field_, stored));
    else
      keys_.push_back(converted(stored));
  }
  return any;
}

void derived_reader::add_distances(std::int64_t stored) {
  const distance_measure& measure = *how_.distance;
  const geo_point point = point_of_key(stored);
  for (const arc_origin& origin : measure.origins) {
    const double meters =
        measure.on_plane ? plane_distance(origin.point(), point) : origin.meters_to(point);
    reals_.push_back(meters / measure.unit_meters);
  }
}

std::int64_t derived_reader::converted(std::int64_t stored) const noexcept {
  const field_type from = field_.type;
  if (is_real(how_.type))
    return key_of_real(as_double(field_, stored));
  if (is_real(from) || from == field_type::scaled_float)
    return saturated_integer(as_double(field_, stored));
  if (from == field_type::uint64 && how_.type != from)
    return static_cast<std::int64_t>(
        std::min<std::uint64_t>(unsigned_of_key(stored), key_limits::max()));
  if (from == field_type::date_nanos && how_.type == field_type::date)
    return stored / nanos_per_milli;
  if (from == field_type::date && how_.type == field_type::date_nanos)
    return std::clamp(stored, key_limits::min() / nanos_per_milli,
                      key_limits::max() / nanos_per_milli) *
           nanos_per_milli;
  return stored;
}

std::int64_t derived_reader::key_of_real(double number) const noexcept {
  return how_.type == field_type::float64 ? double_key(number)
                                          : float_key(static_cast<float>(number));
}

double derived_reader::least_distance(const value_bounds& stored) const noexcept {
  const distance_measure& measure = *how_.distance;
  double meters = std::numeric_limits<double>::infinity();
  for (const arc_origin& origin : measure.origins)
    meters =
        std::min(meters, measure.on_plane ? origin.least_plane_meters_to(stored.min, stored.max)
                                          : origin.least_meters_to(stored.min, stored.max));
  return meters / measure.unit_meters;
}

value_bounds derived_reader::bounds(const value_bounds& stored) const noexcept {
  const value_bounds own{std::max(stored.min, admitted_.min), std::min(stored.max, admitted_.max),
                         stored.one_each && !how_.nested && field_.term_prefix.empty()};
  if (own.empty())
    return {};
  if (how_.distance)
    return {double_key(least_distance(own)), extreme_key(how_.type, true), own.one_each};
  if (how_.mode == value_mode::sum && !own.one_each) {
    const field_type widest = is_real(how_.type) ? how_.type : field_type::int64;
    return {extreme_key(widest, false), extreme_key(widest, true), false};
  }
  return {converted(own.min), converted(own.max), own.one_each};
}

}  // namespace troupe
