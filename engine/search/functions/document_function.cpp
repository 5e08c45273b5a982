#include "engine/search/functions/document_function.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/index/format/document_store.hpp"
#include "engine/index/format/term_filter.hpp"
#include "engine/mapping/geo_distance.hpp"
#include "engine/mapping/sort_values.hpp"
#include "engine/search/nested_blocks.hpp"

namespace troupe {
namespace {

constexpr double failure = std::numeric_limits<double>::quiet_NaN();

std::string spelled(geo_point point) {
  return fmt::format("{}, {}", java_spelling(point.lat), java_spelling(point.lon));
}

/// Evaluates a batch by `Function::of`, which takes one document's values.
template <class Function>
class column_function : public document_function {
public:
  void evaluate(doc_batch docs, double* out) final {
    for (std::size_t i = 0; i < docs.size(); ++i)
      out[i] = static_cast<Function*>(this)->of(values_of(docs[i]));
  }

protected:
  explicit column_function(const field_reader* field) : document_function(field) {
    if (field != nullptr)
      values_ = field->values();
  }

  [[nodiscard]] column_values values_of(doc_id doc) const noexcept {
    return values_ ? (*values_)[doc] : column_values{{}, 0, 0, 0};
  }

private:
  std::optional<column> values_;
};

class unit_factor final : public document_function {
public:
  unit_factor() noexcept : document_function(nullptr) {}

  void evaluate(doc_batch docs, double* out) override { std::fill_n(out, docs.size(), 1); }
  [[nodiscard]] double best(const value_bounds& /*bounds*/) const noexcept override { return 1; }
  [[nodiscard]] explanation explain(doc_id /*doc*/) override {
    return {1, "constant score 1.0 - no function provided"};
  }
};

class value_factor final : public column_function<value_factor> {
public:
  value_factor(const field_reader* field, const value_function& definition)
      : column_function(field),
        definition_(definition),
        if_missing_(definition.missing ? checked(modified(*definition.missing)) : failure) {}

  [[nodiscard]] double of(const column_values& own) const noexcept {
    return own.empty() ? if_missing_ : of_key(own[0]);
  }

  /// Between two values at which it does not fail, each modifier is monotonic or convex.
  [[nodiscard]] double best(const value_bounds& bounds) const noexcept override {
    if (bounds.empty())
      return if_missing_;
    const double low = of_key(bounds.min);
    const double high = of_key(bounds.max);
    return std::isnan(high) ? high : std::max(low, high);
  }

  [[nodiscard]] explanation explain(doc_id doc) override {
    const column_values own = values_of(doc);
    if (own.empty() && !definition_.missing)
      throw error{errors::illegal_argument, "Missing value for field [{}]", definition_.name};
    const double value = own.empty() ? *definition_.missing : as_double(*definition_.field, own[0]);
    const std::string_view name =
        value_function::modifier_names[static_cast<std::size_t>(definition_.modified_by)];
    if (modified(value) < 0)
      throw error{
          errors::illegal_argument,
          "field value function must not produce negative scores, but got: [{}] for field "
          "value: [{}]{}",
          java_spelling(modified(value)), java_spelling(value),
          name == "ln" || name == "log"
              ? fmt::format(
                    "; consider using {0}1p or {0}2p instead of {0} to avoid negative scores", name)
              : ""};
    return {modified(value),
            fmt::format("field value function: {}(doc['{}'].value{} * factor={})", name,
                        definition_.name,
                        definition_.missing ? "?:" + java_spelling(*definition_.missing) : "",
                        java_spelling(definition_.factor))};
  }

private:
  static double checked(double result) noexcept { return result < 0 ? failure : result; }

  [[nodiscard]] double of_key(std::int64_t key) const noexcept {
    return checked(modified(as_double(*definition_.field, key)));
  }

  [[nodiscard]] double modified(double value) const noexcept {
    using modifier = value_function::modifier;
    const double number = value * definition_.factor;
    switch (definition_.modified_by) {
      case modifier::log:
        return std::log10(number);
      case modifier::log1p:
        return std::log10(number + 1);
      case modifier::log2p:
        return std::log10(number + 2);
      case modifier::ln:
        return std::log(number);
      case modifier::ln1p:
        return std::log1p(number);
      case modifier::ln2p:
        return std::log1p(number + 1);
      case modifier::square:
        return number * number;
      case modifier::sqrt:
        return std::sqrt(number);
      case modifier::reciprocal:
        return 1 / number;
      case modifier::none:
        break;
    }
    return number;
  }

  const value_function& definition_;
  double if_missing_;
};

class decay_factor final : public column_function<decay_factor> {
public:
  decay_factor(const field_reader* field, const decay_function& definition)
      : column_function(field), definition_(definition), width_(width_of(definition)) {
    if (const auto* point = std::get_if<geo_point>(&definition.origin))
      point_.emplace(*point);
    else
      number_ = std::get<double>(definition.origin);
  }

  [[nodiscard]] double of(const column_values& own) {
    if (own.size() <= 1)
      return own.empty() ? 1 : at(past_offset(distance_to(own[0])));
    distances_.clear();
    for (std::size_t i = 0; i < own.size(); ++i)
      distances_.push_back(past_offset(distance_to(own[i])));
    return at(reduce(definition_.mode, distances_));
  }

  [[nodiscard]] double best(const value_bounds& bounds) const noexcept override {
    if (bounds.empty())
      return 1;
    return at(past_offset(point_ ? point_->least_meters_to(bounds.min, bounds.max)
                                 : std::max(as_double(*definition_.field, bounds.min) - number_,
                                            number_ - as_double(*definition_.field, bounds.max))));
  }

  [[nodiscard]] explanation explain(doc_id doc) override {
    const column_values own = values_of(doc);
    std::string distances = own.empty() ? "0.0" : "";
    for (std::size_t i = 0; i < own.size(); ++i)
      distances += (i > 0 ? ", " : "") + describe_distance(own[i]);
    const std::string distance =
        fmt::format("{}{}[{}]", absl::AsciiStrToUpper(std::string{name_of(definition_.mode)}),
                    point_ ? " of: " : "", distances);
    const double value = of(own);
    return {value,
            fmt::format("Function for field {}:", definition_.field->name),
            {{value, describe_curve(distance)}}};
  }

private:
  using curve = decay_function::curve;

  /// The one constant of the curve's formula.
  static double width_of(const decay_function& given) noexcept {
    if (given.shape == curve::gauss)
      return 0.5 * (given.scale * given.scale) / std::log(given.decay);
    return given.shape == curve::exp ? std::log(given.decay) / given.scale
                                     : given.scale / (1 - given.decay);
  }

  [[nodiscard]] double at(double distance) const noexcept {
    if (definition_.shape == curve::gauss)
      return std::exp(0.5 * (distance * distance) / width_);
    return definition_.shape == curve::exp ? std::exp(width_ * distance)
                                           : std::max((width_ - distance) / width_, 0.0);
  }

  [[nodiscard]] double distance_to(std::int64_t key) const noexcept {
    return point_ ? point_->meters_to(point_of_key(key))
                  : std::abs(as_double(*definition_.field, key) - number_);
  }

  [[nodiscard]] double past_offset(double distance) const noexcept {
    return std::max(0.0, distance - definition_.offset);
  }

  [[nodiscard]] std::string describe_distance(std::int64_t key) const {
    const std::string offset = java_spelling(definition_.offset);
    if (point_)
      return fmt::format("Math.max(arcDistance({}(=doc value),{}(=origin)) - {}(=offset), 0)",
                         spelled(point_of_key(key)), spelled(point_->point()), offset);
    return fmt::format("Math.max(Math.abs({}(=doc value) - {}(=origin))) - {}(=offset), 0)",
                       java_spelling(as_double(*definition_.field, key)), java_spelling(number_),
                       offset);
  }

  [[nodiscard]] std::string describe_curve(const std::string& distance) const {
    if (definition_.shape == curve::gauss)
      return fmt::format("exp(-0.5*pow({},2.0)/{})", distance, java_spelling(-width_));
    if (definition_.shape == curve::exp)
      return fmt::format("exp(- {} * {})", distance, java_spelling(-width_));
    return fmt::format("max(0.0, (({1} - {0})/{1})", distance, java_spelling(width_));
  }

  const decay_function& definition_;
  double width_;
  /// The origin is one of these.
  double number_ = 0;
  std::optional<arc_origin> point_;
  std::vector<double> distances_;
};

class random_factor final : public document_function {
public:
  random_factor(const segment& data, const field_reader* field, const random_function& definition)
      : document_function(nullptr),
        data_(data),
        blocks_(data),
        definition_(definition),
        segment_hash_(term_hash(data.path())) {
    if (field == nullptr || field->layout().column == column_kind::none)
      return;
    values_ = field->values();
    if (field->layout().column == column_kind::ordinals)
      terms_.emplace(field->terms());
  }

  void evaluate(doc_batch docs, double* out) override {
    for (std::size_t i = 0; i < docs.size(); ++i)
      out[i] = of(docs[i]);
  }
  [[nodiscard]] double best(const value_bounds& /*bounds*/) const noexcept override { return 1; }
  [[nodiscard]] explanation explain(doc_id doc) override {
    return {of(doc), fmt::format("random score function (seed: {}, field: {})", definition_.seed,
                                 definition_.field != nullptr ? definition_.field->name : "null")};
  }

private:
  /// 24 bits of SplitMix64's output, which a float holds exactly.
  [[nodiscard]] double of(doc_id doc) {
    std::uint64_t bits = definition_.salt + identity_of(doc) * 0x9E37'79B9'7F4A'7C15;
    bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
    bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
    return static_cast<double>(bits >> 40) * 0x1p-24;
  }

  [[nodiscard]] std::uint64_t identity_of(doc_id doc) {
    if (definition_.field == nullptr)
      return segment_hash_ + doc;
    if (definition_.field->type == field_type::id) {
      const doc_id root = blocks_.holder_of(doc, root_level);
      return term_hash(data_.store().record(root).id) + (root - doc);
    }
    if (!values_ || (*values_)[doc].empty())
      return 0;
    const std::int64_t first = (*values_)[doc][0];
    if (!terms_)
      return static_cast<std::uint64_t>(first);
    terms_->seek_ordinal(static_cast<std::uint32_t>(first));
    return term_hash(terms_->term());
  }

  const segment& data_;
  nested_blocks blocks_;
  const random_function& definition_;
  std::uint64_t segment_hash_;
  std::optional<column> values_;
  std::optional<term_cursor> terms_;
};

class nearness_factor final : public column_function<nearness_factor> {
public:
  nearness_factor(const field_reader& field, const distance_origin& definition)
      : column_function(&field), pivot_(definition.pivot) {
    if (const auto* point = std::get_if<geo_point>(&definition.origin))
      point_.emplace(*point);
    else
      time_ = std::get<std::int64_t>(definition.origin);
  }

  [[nodiscard]] double of(const column_values& own) const noexcept {
    return at(distance_to(nearest(own)));
  }

  [[nodiscard]] double best(const value_bounds& bounds) const noexcept override {
    if (bounds.empty())
      return 0;
    return at(point_ ? point_->least_meters_to(bounds.min, bounds.max)
                     : distance_to(std::clamp(time_, bounds.min, bounds.max)));
  }

  [[nodiscard]] explanation explain(doc_id doc) override {
    const std::int64_t key = nearest(values_of(doc));
    const auto formula = [](std::string_view distance) {
      return fmt::format(
          "Distance score, computed as weight * pivotDistance / (pivotDistance + abs({})) from:",
          distance);
    };
    const auto count = [](auto number, std::string name) {
      return explanation{static_cast<double>(number), std::move(name), {}, true, true};
    };
    if (!point_)
      return {
          at(distance_to(key)),
          formula("value - origin"),
          {count(pivot_, "pivotDistance"), count(time_, "origin"), count(key, "current value")}};
    return {at(distance_to(key)),
            formula("distance"),
            {{pivot_, "pivotDistance"},
             {point_->point().lat, "originLat"},
             {point_->point().lon, "originLon"},
             {point_of_key(key).lat, "current lat"},
             {point_of_key(key).lon, "current lon"},
             {distance_to(key), "distance"}}};
  }

private:
  [[nodiscard]] double at(double distance) const noexcept { return pivot_ / (pivot_ + distance); }

  [[nodiscard]] double distance_to(std::int64_t key) const noexcept {
    if (point_)
      return point_->meters_to(point_of_key(key));
    return static_cast<double>(unsigned_of_key(std::max(key, time_)) -
                               unsigned_of_key(std::min(key, time_)));
  }

  [[nodiscard]] std::int64_t nearest(const column_values& own) const noexcept {
    std::int64_t found = own[0];
    for (std::size_t i = 1; i < own.size(); ++i)
      found = distance_to(own[i]) < distance_to(found) ? own[i] : found;
    return found;
  }

  double pivot_;
  /// The origin is one of these.
  std::int64_t time_ = 0;
  std::optional<arc_origin> point_;
};

}  // namespace

std::unique_ptr<document_function> make_function(segment_planner& in,
                                                 const function_definition& definition) {
  const auto reader_of = [&in](const field_mapping* field) {
    return field != nullptr ? in.reader(*field) : nullptr;
  };
  if (const auto* value = std::get_if<value_function>(&definition))
    return std::make_unique<value_factor>(reader_of(value->field), *value);
  if (const auto* decay = std::get_if<decay_function>(&definition))
    return std::make_unique<decay_factor>(reader_of(decay->field), *decay);
  if (const auto* random = std::get_if<random_function>(&definition))
    return std::make_unique<random_factor>(in.segment().data(), reader_of(random->field), *random);
  return std::make_unique<unit_factor>();
}

std::unique_ptr<document_function> make_function(const field_reader& field,
                                                 const distance_origin& definition) {
  return std::make_unique<nearness_factor>(field, definition);
}

}  // namespace troupe
