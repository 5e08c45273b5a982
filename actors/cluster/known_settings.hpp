#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "engine/base/settings.hpp"

namespace troupe {

enum class setting_type : std::uint8_t {
  any,
  boolean,
  integer,
  real,
  bytes,
  /// Bytes, or a percentage of the machine's.
  memory,
  duration,
  choice,
  seeds
};

/// When a setting may change.
enum class setting_scope : std::uint8_t {
  dynamic,  ///< At any time.
  closed,   ///< While the index is closed.
  final,    ///< Never, once the index exists.
};

struct known_setting {
  /// May hold `*`.
  std::string_view key;
  setting_type type;
  /// Empty if there is none to show. For a `choice`, every value with spaces between, this first.
  std::string_view values = {};
  setting_scope scope = setting_scope::dynamic;
  /// The range of an `integer` or a `real`.
  std::int64_t min = 0;
  std::int64_t max = std::numeric_limits<std::int32_t>::max();

  /// Throws `errors::illegal_argument`, naming `name`, unless `source` has a fit value for it.
  void check(const settings& source, std::string_view name) const;
};

using setting_table = std::span<const known_setting>;

[[nodiscard]] setting_table known_index_settings();
[[nodiscard]] setting_table known_cluster_settings();

/// The first row that matches, or null.
[[nodiscard]] const known_setting* find_setting(setting_table table, std::string_view key);
/// The defaults of the settings that `chosen` does not set.
[[nodiscard]] settings default_settings(setting_table table, const settings& chosen);

}  // namespace troupe
