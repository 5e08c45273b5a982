#pragma once

#include <cstdint>

namespace troupe {
class json_value;
}

namespace troupe::aggregate {

struct definition;

/// How many documents of a set have a term, and how many the set has.
struct term_share {
  std::int64_t with_term;
  std::int64_t all;
};

/// Scores how much more a term belongs to the foreground than to the background.
class significance_heuristic {
public:
  /// False if the option names no heuristic.
  [[nodiscard]] bool read(const json_value& option, const definition& given);

  /// Never NaN, and above 0 only for a term worth showing. Throws a 400 if the background should
  /// hold the foreground and cannot.
  [[nodiscard]] double score(term_share foreground, term_share background) const;

private:
  enum class formula : std::uint8_t { jlh, percentage, chi_square, mutual_information, gnd };

  formula formula_ = formula::jlh;
  bool includes_negatives_ = false;
  bool background_is_superset_ = true;
};

}  // namespace troupe::aggregate
