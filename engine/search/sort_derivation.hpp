#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/index/format/field_reader.hpp"
#include "engine/mapping/geo_distance.hpp"
#include "engine/mapping/value_mode.hpp"
#include "engine/search/nested_selection.hpp"

namespace troupe {

/// How `_geo_distance` turns a point into numbers: one for each origin.
struct distance_measure {
  std::vector<arc_origin> origins;
  bool on_plane = false;
  double unit_meters = 1;
};

/// How a sort key's value is computed from those that a field holds.
struct sort_derivation {
  /// The type of the resulting keys. The field's own if it has terms.
  field_type type;
  value_mode mode;
  std::shared_ptr<const distance_measure> distance{};
  /// Set if the values are those of nested documents.
  std::optional<nested_selection> nested{};
};

/// The ordinals in `reader` that are values of `field`: all, unless that is a key of a `flattened`
/// field.
[[nodiscard]] key_range ordinals_of(const field_mapping& field, const field_reader& reader);

/// Computes a derived key on one segment. Borrows all that it is given.
class derived_reader {
public:
  derived_reader(const field_mapping& field, const sort_derivation& how, const segment& data,
                 const field_reader& reader);

  /// A key or an ordinal. Nothing if the document has no value.
  [[nodiscard]] std::optional<std::int64_t> value_of(doc_id doc);
  /// What can come of stored values with these bounds.
  [[nodiscard]] value_bounds bounds(const value_bounds& stored) const noexcept;

private:
  /// False if the document has none.
  bool add_values(doc_id doc);
  void add_distances(std::int64_t stored);
  [[nodiscard]] std::int64_t converted(std::int64_t stored) const noexcept;
  [[nodiscard]] std::int64_t key_of_real(double number) const noexcept;
  [[nodiscard]] double least_distance(const value_bounds& stored) const noexcept;

  const field_mapping& field_;
  const sort_derivation& how_;
  const segment& data_;
  column values_;
  key_range admitted_;
  /// Made on first use, since many readers are only asked for bounds.
  std::unique_ptr<nested_selector> children_;
  std::vector<double> reals_;
  std::vector<std::int64_t> keys_;
};

}  // namespace troupe
