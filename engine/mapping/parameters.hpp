#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

class json_value;

/// Besides field types and `object` and `nested`, these have parameters.
inline constexpr std::string_view root_type = "_doc";
inline constexpr std::string_view source_type = "_source";

/// One option of a field type, such as `ignore_above`.
struct parameter {
  enum class form : std::uint8_t {
    boolean,
    count,
    integer,
    real,
    text,
    texts,
    /// An object of a few short strings.
    labels,
    object,
    array,
    /// Checked when the field is compiled.
    any,
    /// The options of `index_prefixes`.
    prefix_lengths,
    completion_contexts,
  };

  /// `once` is from null to a value.
  enum class change : std::uint8_t { never, freely, to_false, once };

  /// When `GET _mapping` prints it.
  enum class printing : std::uint8_t { if_changed, if_given, always };

  /// The one spelling of `value` that is stored and printed. Throws a 400 if it is invalid.
  [[nodiscard]] std::string canonical(const json_value& value, std::string_view owner) const;

  std::string_view name;
  form holds;
  /// The default, as JSON.
  std::string_view fallback;
  change update = change::never;
  printing printed = printing::if_changed;
  /// If not empty, the only values allowed.
  std::vector<std::string_view> choices{};
};

/// In the order in which they are printed. Null if there is no such type.
[[nodiscard]] const std::vector<parameter>* parameters_of(std::string_view type);

/// Whether Elasticsearch or OpenSearch has a type of that name which Troupe lacks.
[[nodiscard]] bool is_unsupported_type(std::string_view type);

}  // namespace troupe
