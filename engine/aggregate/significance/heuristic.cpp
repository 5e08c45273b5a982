#include "engine/aggregate/significance/heuristic.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <string_view>

#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"

namespace troupe::aggregate {
namespace {

/// Documents by whether they are in the foreground, and whether they have the term.
struct contingency_table {
  contingency_table(term_share inside, term_share outside) noexcept
      : in_with(static_cast<double>(inside.with_term)),
        in_without(static_cast<double>(inside.all - inside.with_term)),
        out_with(static_cast<double>(outside.with_term)),
        out_without(static_cast<double>(outside.all - outside.with_term)) {}

  [[nodiscard]] bool is_negative() const noexcept { return in_with / in < out_with / out; }

  [[nodiscard]] double chi_square() const noexcept {
    const double skew = in_with * out_without - in_without * out_with;
    return all * (skew * skew) / (in * with * without * out);
  }

  /// In bits.
  [[nodiscard]] double mutual_information() const noexcept {
    const auto part = [this](double cell, double row, double column) {
      return cell == 0 ? 0 : cell / all * std::log(all * cell / (row * column));
    };
    return (part(out_without, without, out) + part(in_without, without, in) +
            part(out_with, with, out) + part(in_with, with, in)) /
           std::numbers::ln2;
  }

  /// The normalized Google distance, turned so that the nearest scores 1.
  [[nodiscard]] double nearness() const noexcept {
    if (in_with == 0)
      return 0;
    if (with == in && with == in_with)
      return 1;
    return std::exp(-(std::log(std::max(with, in)) - std::log(in_with)) /
                    (std::log(all) - std::log(std::min(with, in))));
  }

  double in_with;
  double in_without;
  double out_with;
  double out_without;
  double in = in_with + in_without;
  double out = out_with + out_without;
  double with = in_with + out_with;
  double without = in_without + out_without;
  double all = in + out;
};

term_share share_outside(term_share subset, term_share superset) {
  const term_share rest{superset.with_term - subset.with_term, superset.all - subset.all};
  std::string_view fault;
  if (rest.with_term < 0)
    fault = "subsetFreq > supersetFreq";
  else if (rest.all < 0)
    fault = "subsetSize > supersetSize";
  else if (rest.with_term > rest.all)
    fault = "supersetFreq - subsetFreq > supersetSize - subsetSize";
  else
    return rest;
  throw error{errors::illegal_argument,
              "{}, does your background filter not include all documents in the bucket? If so and "
              "it is intentional, set \"background_is_superset\": false",
              fault};
}

double ratio_of_counts(std::int64_t part, std::int64_t whole) noexcept {
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// The absolute rise in the term's share, times the relative one.
double jlh_score(term_share foreground, term_share background) noexcept {
  if (foreground.all == 0 || background.all == 0)
    return 0;
  const double inside = ratio_of_counts(foreground.with_term, foreground.all);
  const double usual =
      ratio_of_counts(std::max<std::int64_t>(background.with_term, 1), background.all);
  return inside > usual ? (inside - usual) * (inside / usual) : 0;
}

}  // namespace

bool significance_heuristic::read(const json_value& option, const definition& given) {
  if (option.key() == "script_heuristic")
    throw error{errors::illegal_argument,
                "[script_heuristic] needs a script, and scripts are not supported"};
  // In the order of `formula`.
  constexpr std::array<std::string_view, 5> names{"jlh", "percentage", "chi_square",
                                                  "mutual_information", "gnd"};
  const auto* const found = std::ranges::find(names, option.key());
  if (found == names.end())
    return false;
  formula_ = static_cast<formula>(found - names.begin());
  const bool uses_table = formula_ >= formula::chi_square;
  for (const json_value& member : option.as_object()) {
    if (member.key() == "background_is_superset" && uses_table)
      background_is_superset_ = member.as_bool();
    else if (member.key() == "include_negatives" && uses_table && formula_ != formula::gnd)
      includes_negatives_ = member.as_bool();
    else
      given.refuse(member);
  }
  return true;
}

double significance_heuristic::score(term_share foreground, term_share background) const {
  if (formula_ == formula::jlh)
    return jlh_score(foreground, background);
  if (formula_ == formula::percentage)
    return background.with_term == 0 ? 0
                                     : ratio_of_counts(foreground.with_term, background.with_term);
  const contingency_table table{
      foreground, background_is_superset_ ? share_outside(foreground, background) : background};
  constexpr double worthless = -std::numeric_limits<double>::infinity();
  double score = worthless;
  if (formula_ == formula::gnd)
    score = table.nearness();
  else if (includes_negatives_ || !table.is_negative())
    score = formula_ == formula::chi_square ? table.chi_square() : table.mutual_information();
  return std::isnan(score) ? worthless : score;
}

}  // namespace troupe::aggregate
