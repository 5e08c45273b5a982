#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "engine/mapping/field_mapping.hpp"

namespace troupe {

/// The parts of a `field_mapping` that only some types have.
struct field_extras {
  /// `constant_keyword`: every document's value, once the mapping or a document has given it.
  std::optional<std::string> constant{};

  /// `alias`: the field that it stands for.
  const field_mapping* target = nullptr;

  /// The range types: hidden fields that hold each range's two bounds, both included.
  const field_mapping* lower = nullptr;
  const field_mapping* upper = nullptr;

  /// `flattened`: a hidden field that holds each value after its key.
  const field_mapping* keyed = nullptr;
  std::uint32_t depth_limit = 0;
  /// Set in the field that `mapping::find` gives for a key that it has no room for.
  bool is_past_key_limit = false;

  /// `token_count`.
  std::shared_ptr<const analyzer> counter{};
  bool counts_removed_tokens = false;

  /// `geo_point`.
  bool ignore_z_value = true;
};

[[nodiscard]] inline bool is_flattened(const field_mapping& field) noexcept {
  return field.extras != nullptr && field.extras->keyed != nullptr;
}

[[nodiscard]] inline bool is_token_count(const field_mapping& field) noexcept {
  return field.extras != nullptr && field.extras->counter != nullptr;
}

[[nodiscard]] inline bool is_alias(const field_mapping& field) noexcept {
  return field.extras != nullptr && field.extras->target != nullptr;
}

/// The field that an alias stands for. Any other stands for itself.
[[nodiscard]] inline const field_mapping& resolved(const field_mapping& field) noexcept {
  return is_alias(field) ? *field.extras->target : field;
}

}  // namespace troupe
