#include "engine/mapping/completion_terms.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/error.hpp"
#include "engine/base/term_weight.hpp"
#include "engine/base/utf8.hpp"
#include "engine/mapping/completion.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_readings = 1024;

/// A reading as far as `position`.
struct partial_reading {
  std::string text;
  std::uint32_t position = 0;
  bool has_begun = false;
};

/// An empty `term` stands for a removed token.
void append_term(partial_reading& reading, std::string_view term, std::uint32_t positions,
                 const completion_mapping& options) {
  if (std::exchange(reading.has_begun, true) && options.preserve_separators)
    reading.text += token_separator;
  reading.text += term;
  reading.position += std::max(positions, 1U);
  if (reading.text.size() > max_term_bytes)
    throw error{errors::illegal_argument, "The tokens of a completion may take at most [{}] bytes",
                max_term_bytes};
}

std::span<const token> tokens_at(const token_list& list, std::uint32_t position) {
  return {std::ranges::lower_bound(list.tokens, position, {}, &token::position),
          std::ranges::upper_bound(list.tokens, position, {}, &token::position)};
}

}  // namespace

std::vector<std::string> readings_of(std::string_view text, const analyzer& splitter,
                                     const completion_mapping& options) {
  token_list list;
  splitter.analyze(text, list);
  std::vector<std::string> readings;
  if (list.tokens.empty())
    return readings;
  const std::uint32_t end = std::max(list.position_count, list.tokens.back().position + 1);
  std::vector<partial_reading> open(1);
  while (!open.empty()) {
    partial_reading reading = std::move(open.back());
    open.pop_back();
    if (reading.position >= end) {
      readings.push_back(std::move(reading.text));
      continue;
    }
    const std::span<const token> choices = tokens_at(list, reading.position);
    if (readings.size() + open.size() + choices.size() > max_readings)
      throw error{errors::illegal_argument,
                  "The analyzer finds more than [{}] ways to read a completion", max_readings};
    open.resize(open.size() + std::max<std::size_t>(choices.size(), 1) - 1, reading);
    open.push_back(std::move(reading));
    for (std::size_t place = 0; place < choices.size(); ++place)
      append_term(open[open.size() - 1 - place], list.term(choices[place]),
                  choices[place].position_length, options);
    if (choices.empty() && options.preserve_position_increments)
      append_term(open.back(), {}, 1, options);
    else if (choices.empty())
      ++open.back().position;
  }
  std::ranges::sort(readings);
  readings.erase(std::unique(readings.begin(), readings.end()), readings.end());
  return readings;
}

void refuse_reserved(std::string_view what, std::string_view text, std::string_view reserved) {
  if (const std::size_t at = text.find_first_of(reserved); at != std::string_view::npos)
    throw error{errors::illegal_argument,
                "Illegal {} [{}] UTF-16 codepoint [0x{:x}] at position {} is a reserved character",
                what,
                text,
                int{text[at]},
                utf16_size(text.substr(0, at))};
}

std::string context_key(std::size_t place, std::string_view value) {
  refuse_reserved("value", value, {&context_end, 1});
  return static_cast<char>(place) + std::string{value};
}

std::string completion_term(std::string_view context, std::string_view reading,
                            std::string_view input, std::uint32_t weight) {
  std::string term{context};
  if (!context.empty())
    term += context_end;
  term.append(reading).append(1, reading_end).append(input);
  append_term_weight(term, weight);
  return term;
}

std::string_view context_of(std::string_view term) noexcept {
  return term.substr(0, term.find(context_end, 1));
}

std::string_view input_of(std::string_view term) noexcept {
  term.remove_suffix(term_weight_size);
  return term.substr(term.rfind(reading_end) + 1);
}

}  // namespace troupe
