#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/geo_point.hpp"
#include "engine/mapping/value_mode.hpp"

// What `function_score` and `distance_feature` compute. Each list of names follows its enum.
namespace troupe {

/// A function that is only a weight.
struct unit_function {};

/// `field_value_factor`.
struct value_function {
  enum class modifier : std::uint8_t {
    none,
    log,
    log1p,
    log2p,
    ln,
    ln1p,
    ln2p,
    square,
    sqrt,
    reciprocal
  };
  static constexpr auto modifier_names = std::to_array<std::string_view>(
      {"none", "log", "log1p", "log2p", "ln", "ln1p", "ln2p", "square", "sqrt", "reciprocal"});

  /// Null if unmapped.
  const field_mapping* field = nullptr;
  std::string name{};
  float factor = 1;
  modifier modified_by = modifier::none;
  std::optional<double> missing{};
};

/// Falls from 1 as a number, a date or a point lies further from an origin.
struct decay_function {
  enum class curve : std::uint8_t { gauss, exp, linear };
  static constexpr auto curve_names = std::to_array<std::string_view>({"gauss", "exp", "linear"});

  const field_mapping* field = nullptr;
  curve shape = curve::gauss;
  /// Dates are in milliseconds, and distances in meters.
  std::variant<double, geo_point> origin{};
  double scale = 1;
  double offset = 0;
  /// The value at `offset + scale`.
  double decay = 0.5;
  /// Applies to a document's distances.
  value_mode mode = value_mode::min;
};

/// `random_score`.
struct random_function {
  /// What is hashed: a column, the id, or else, if null, the document's place in its segment.
  const field_mapping* field = nullptr;
  std::int64_t seed = 0;
  /// From the seed and the index's name.
  std::uint64_t salt = 0;
};

using function_definition =
    std::variant<unit_function, value_function, decay_function, random_function>;

struct score_function {
  function_definition definition{};
  std::optional<float> weight{};
  /// Which of the query's clauses picks the documents that it applies to. Nothing picks all.
  std::optional<std::size_t> filter{};
};

/// How the functions that apply to a document give one factor.
enum class score_mode : std::uint8_t { multiply, sum, avg, first, max, min };
inline constexpr auto score_mode_names =
    std::to_array<std::string_view>({"multiply", "sum", "avg", "first", "max", "min"});

/// How that factor and the query's score give the document's.
enum class boost_mode : std::uint8_t { multiply, replace, sum, avg, max, min };
inline constexpr auto boost_mode_names =
    std::to_array<std::string_view>({"multiply", "replace", "sum", "avg", "max", "min"});

struct factor_rules {
  score_mode among = score_mode::multiply;
  boost_mode with_query = boost_mode::multiply;
  float max_boost = std::numeric_limits<float>::max();
};

struct score_functions {
  std::vector<score_function> functions;
  factor_rules rules;
  std::optional<float> min_score;
};

/// A `distance_feature` scores `pivot / (pivot + distance)`.
struct distance_origin {
  /// A key of the date field, or a point.
  std::variant<std::int64_t, geo_point> origin;
  /// In the field's unit of time, or in meters.
  double pivot;
};

}  // namespace troupe
