#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/aggregate/value_kind.hpp"

namespace troupe {
class automaton;
}

namespace troupe::aggregate {

/// The options `include` and `exclude`. Borrows the request.
struct selection_request {
  struct clause {
    std::shared_ptr<const automaton> pattern{};
    const json_value* values = nullptr;
  };

  /// False unless the option is one of the two.
  [[nodiscard]] bool read(const json_value& option);
  /// Throws a 400 if they do not go together.
  void check() const;

  clause include{};
  clause exclude{};
  std::int64_t partition = 0;
  /// 0 without partitions.
  std::int64_t partition_count = 0;
};

/// Tells which of one field's values a `selection_request` lets through.
class term_selection {
public:
  /// Throws a 400 if the request does not fit the field.
  term_selection(const selection_request& request, const value_request& values,
                 const value_kind& kind, const aggregation& reader, std::int64_t now);

  [[nodiscard]] bool accepts_all() const noexcept;
  /// Takes a term, or an encoded `term_number`.
  [[nodiscard]] bool accepts(std::string_view key) const;

private:
  [[nodiscard]] std::int64_t hash_of(std::string_view key) const;

  const selection_request& request_;
  bool has_terms_;
  bool is_fractional_;
  /// Both are sorted.
  std::vector<std::string> included_;
  std::vector<std::string> excluded_;
};

}  // namespace troupe::aggregate
