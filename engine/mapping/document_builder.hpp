#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/parsed_document.hpp"

namespace troupe {

class json_value;
struct completion_values;

/// Turns the values of one document into their indexed form, and sorts them into its parts.
class document_builder {
public:
  /// Works in `scratch`, whose buffers it reuses.
  document_builder(const compiled_mapping& fields, parsed_document& scratch);

  /// Adds one value to the innermost open part that can hold `field`. Throws a 400 if it does not
  /// fit, unless the field ignores malformed values.
  void add(const field_mapping& field, const json_value& value);
  /// Adds what lies at `key` in a `flattened` field, or with no key all of one value.
  void add_flattened(const field_mapping& field, std::string_view key, const json_value& value);
  void add_completion(const field_mapping& field, const completion_values& values);

  /// Opens a nested document. Throws a 400 if there are too many.
  void begin_nested(const object_mapping& object);
  void end_nested();

  [[nodiscard]] parsed_document finish(std::string_view routing);

private:
  /// Parts are numbered from 0, the root, as they are opened, and renumbered when all are closed.
  struct open_part {
    const object_mapping* object;
    std::uint32_t number;
    std::size_t first_value;
  };

  void convert(const field_mapping& field, const json_value& value, std::uint32_t part);
  void add_key(const field_mapping& field, std::int64_t key, std::uint32_t part);
  void add_text(const field_mapping& field, std::string_view text, std::uint32_t part);
  void add_term(const field_mapping& field, std::string_view term, std::uint32_t part);
  void add_binary(const field_mapping& field, std::string_view text, std::uint32_t part);
  void add_point(const field_mapping& field, const json_value& value, std::uint32_t part);
  void add_range(const field_mapping& field, const json_value& value, std::uint32_t part);
  /// Throws a 400 once the document would take too much memory.
  void count_bytes(std::size_t bytes);
  void emit(const field_mapping& field, std::int64_t key, std::string_view bytes,
            std::uint32_t part);
  /// Where to append the JSON of a field's next stored value. Null if it is not to be stored.
  std::string* storage_for(const field_mapping& field, std::uint32_t part);
  [[nodiscard]] std::uint32_t part_for(const field_mapping& field) const noexcept;
  void copy_values(const open_part& from, std::uint32_t to);
  void order_by_part();
  [[nodiscard]] std::string stored_fields() const;

  const compiled_mapping& fields_;
  parsed_document& out_;
  std::vector<open_part> open_;
  /// For each nested part, how many were closed before it.
  std::vector<std::uint32_t> closing_order_;
  std::uint32_t closed_ = 0;
  /// No token of the texts so far can have a higher position.
  std::uint64_t position_bound_ = 0;
  std::uint64_t token_bound_ = 0;
  std::size_t held_bytes_ = 0;
  /// By part and field: the beginning of a JSON array.
  std::map<std::uint32_t, std::map<std::string_view, std::string>> stored_;
  std::set<std::string_view> ignored_;
};

}  // namespace troupe
