#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/analysis/token_list.hpp"
#include "engine/fetch/highlight/field_text.hpp"
#include "engine/fetch/highlight/targets.hpp"
#include "engine/fetch/highlight/work_limit.hpp"

namespace troupe::highlighting {

/// A token whose term some target wants.
struct occurrence {
  text_span span;
  /// Among those of all values.
  std::int64_t position;
  /// The same for equal terms.
  std::uint32_t term;
  /// Its place among the tokens of its value.
  std::uint32_t token;
};

/// Places in a list of occurrences, ascending.
using occurrence_list = std::span<const std::uint32_t>;

/// Analyzes texts as a field does, and finds the targets in them. Borrows all that it is given.
class match_finder {
public:
  /// A target that applies to this field.
  struct sought {
    const target* wanted;
    /// Its place among all the query's targets.
    std::uint32_t number;
    /// The number of its first slot. The others follow.
    std::uint32_t first_slot;
  };

  /// A slot that a term fits, and how well.
  struct fit {
    std::uint32_t slot;
    std::uint32_t sought;
    float likeness;
  };

  match_finder(const field_mapping& field, std::span<const target> targets, bool of_any_field,
               work_limit& limit);

  [[nodiscard]] std::span<const sought> all_sought() const noexcept { return sought_; }

  /// Forgets the values that were scanned.
  void clear();
  /// Adds the next value, as far as tokens that begin at the offset `last_start`.
  void scan(const text_value& value, std::uint64_t last_start);

  /// Those of the last value.
  [[nodiscard]] const token_list& tokens() const noexcept { return tokens_; }
  [[nodiscard]] std::span<const occurrence> occurrences() const noexcept { return occurrences_; }
  [[nodiscard]] occurrence_list in_slot(std::uint32_t slot) const noexcept {
    return by_slot_[slot];
  }
  /// Ordered by slot.
  [[nodiscard]] std::span<const fit> fits_of(const occurrence& found) const noexcept {
    return fits_[found.term];
  }

  /// Visits each match of a phrase, with an occurrence for each slot. With slop, its terms may come
  /// in any order.
  void for_each_match(const sought& phrase, absl::FunctionRef<void(occurrence_list)> visit) const;

private:
  static constexpr std::uint32_t unwanted = ~std::uint32_t{0};

  struct pattern_slot {
    const target_slot* slot;
    fit place;
  };

  struct known_term {
    std::uint32_t number = unwanted;
    /// Whether the patterns have been tried on it.
    bool is_tried = false;
  };

  void add_fit(known_term& term, fit added);
  [[nodiscard]] std::uint32_t number_of(std::string_view term);
  void analyze(std::string_view value);
  void match_in_order(const sought& phrase, std::int64_t longest,
                      absl::FunctionRef<void(occurrence_list)> visit) const;
  void match_in_any_order(const sought& phrase, std::int64_t longest,
                          absl::FunctionRef<void(occurrence_list)> visit) const;

  const field_mapping& field_;
  work_limit& limit_;
  std::vector<sought> sought_;
  std::vector<pattern_slot> patterns_;
  /// The targets' terms, and all that patterns were tried on.
  absl::flat_hash_map<std::string, known_term> terms_;
  /// For each wanted term.
  std::vector<std::vector<fit>> fits_;

  token_list tokens_;
  std::int64_t next_position_ = 0;
  std::vector<occurrence> occurrences_;
  std::vector<std::vector<std::uint32_t>> by_slot_;
};

}  // namespace troupe::highlighting
