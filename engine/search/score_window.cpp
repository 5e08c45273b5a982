#include "engine/search/score_window.hpp"

#include <algorithm>

namespace troupe {

void score_window::add_up(std::span<matcher* const> clauses, doc_range window) {
  for (std::size_t index = 0; index < bits_.size(); ++index) {
    for (std::uint64_t& word = bits_[index]; word != 0; word &= word - 1) {
      const std::size_t place = index * 64 + static_cast<std::size_t>(std::countr_zero(word));
      sums_[place] = 0;
      matches_[place] = 0;
    }
  }
  window_ = window;
  clause_count_ = clauses.size();
  block_array<doc_id> docs;
  block_array<float> scores;
  for (matcher* clause : clauses) {
    for (doc_range rest = window.within(clause->traits().span); !rest.empty();) {
      const std::size_t count = clause->next_scored(rest, 0, docs.data(), scores.data());
      for (std::size_t i = 0; i < count; ++i) {
        const doc_id place = docs[i] - window.from;
        set_bit(bits_.data(), place);
        sums_[place] += scores[i];
        ++matches_[place];
      }
    }
  }
}

std::size_t score_window::next(std::span<matcher* const> clauses, doc_range& range, doc_id* docs,
                               double* sums, std::uint32_t* matches) {
  if (clauses_summed_for(range.from) != clauses.size()) {
    const doc_id from = range.from / 64 * 64;
    add_up(clauses, {from, std::min(from + size, range.to)});
  }
  doc_range rest = range.within(window_);
  const std::size_t count = next_in_bits(bits_.data(), window_.from, rest, docs);
  range.from = rest.from;
  for (std::size_t i = 0; i < count; ++i) {
    sums[i] = sums_[docs[i] - window_.from];
    matches[i] = matches_[docs[i] - window_.from];
  }
  return count;
}

}  // namespace troupe
