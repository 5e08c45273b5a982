#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/significance/term_buckets.hpp"
#include "engine/aggregate/value_kind.hpp"

namespace troupe::aggregate {

struct row_term {
  std::uint32_t row;
  term_index term;
};

/// Gives the terms that documents have in one field. A number is an encoded `term_number`.
class term_supplier {
public:
  /// Gives a term its number, or `no_term` to leave it out. Always the same for one term.
  using numbering = absl::FunctionRef<term_index(std::string_view)>;

  term_supplier() = default;
  term_supplier(const term_supplier&) = delete;
  term_supplier& operator=(const term_supplier&) = delete;
  virtual ~term_supplier() = default;

  [[nodiscard]] virtual const value_kind& kind() const noexcept = 0;
  virtual void open(std::size_t segment) = 0;
  /// In the order of the rows, and no term twice for a row. Valid until the next call.
  [[nodiscard]] virtual std::span<const row_term> read(const doc_rows& rows, numbering number) = 0;
};

/// Reads a column. Throws a 400 if the field has none, or holds fractions.
[[nodiscard]] std::unique_ptr<term_supplier> column_terms(const value_request& request,
                                                          const aggregation& reader,
                                                          shard_scope& shard);

struct text_options {
  /// Where the text lies in the source, if not where the mapping says.
  std::vector<std::string> source_fields{};
  /// Whether to leave out passages that an earlier text had.
  bool drops_duplicates = false;
};

/// Analyzes the source again. Borrows `options`. Throws a 400 unless the field is unmapped, text
/// or a keyword.
[[nodiscard]] std::unique_ptr<term_supplier> text_terms(std::string_view field,
                                                        const text_options& options,
                                                        shard_scope& shard);

}  // namespace troupe::aggregate
