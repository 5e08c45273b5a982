#include "engine/suggest/string_distances.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/automaton/letter_automaton.hpp"
#include "engine/base/likeness.hpp"

namespace troupe {
namespace {

using letters = std::u32string_view;

/// The cheapest alignment, where adding or dropping a letter costs 1, pairing two costs what
/// `pairing` says of their places, and with `swaps` exchanging two neighbours costs 1.
template <class Pairing>
float alignment_cost(letters one, letters other, bool swaps, Pairing pairing) {
  std::vector<float> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0.0F);
  std::vector<float> above = row;
  std::vector<float> two_above = row;
  for (std::size_t i = 0; i < one.size(); ++i) {
    std::swap(two_above, above);
    std::swap(above, row);
    row[0] = static_cast<float>(i + 1);
    for (std::size_t j = 0; j < other.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, above[j + 1] + 1, above[j] + pairing(i, j)});
      if (swaps && i > 0 && j > 0 && one[i] == other[j - 1] && one[i - 1] == other[j])
        row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
    }
  }
  return row.back();
}

float edits_between(letters one, letters other, bool swaps) {
  return alignment_cost(one, other, swaps, [&](std::size_t i, std::size_t j) {
    return one[i] == other[j] ? 0.0F : 1.0F;
  });
}

float longer_size(letters one, letters other) noexcept {
  return static_cast<float>(std::max(one.size(), other.size()));
}

/// Kondrak's: each letter is paired together with the one before it.
float bigram_likeness(letters one, letters other) {
  if (one.size() < 2 || other.size() < 2)
    return (one[0] == other[0] ? 1.0F : 0.0F) / longer_size(one, other);
  const auto pairing = [&](std::size_t i, std::size_t j) {
    const float last = one[i] == other[j] ? 0 : 1;
    if (i == 0 && j == 0)
      return last;
    return (last + (i > 0 && j > 0 && one[i - 1] == other[j - 1] ? 0.0F : 1.0F)) / 2;
  };
  return 1 - alignment_cost(one, other, false, pairing) / longer_size(one, other);
}

float jaro_winkler_likeness(letters one, letters other) {
  const letters longer = one.size() > other.size() ? one : other;
  const letters shorter = one.size() > other.size() ? other : one;
  const std::size_t reach = std::max<std::size_t>(longer.size() / 2, 1) - 1;
  std::vector<bool> taken(longer.size());
  std::u32string common;
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    const std::size_t end = std::min(i + reach + 1, longer.size());
    std::size_t j = i - std::min(i, reach);
    while (j < end && (taken[j] || longer[j] != shorter[i]))
      ++j;
    if (j < end) {
      taken[j] = true;
      common += shorter[i];
    }
  }
  if (common.empty())
    return 0;
  std::size_t misplaced = 0;
  for (std::size_t j = 0, paired = 0; j < longer.size(); ++j)
    misplaced += taken[j] && longer[j] != common[paired++] ? 1 : 0;
  const std::size_t transpositions = misplaced / 2;

  const auto matches = static_cast<float>(common.size());
  const float jaro =
      (matches / static_cast<float>(one.size()) + matches / static_cast<float>(other.size()) +
       (matches - static_cast<float>(transpositions)) / matches) /
      3;
  const auto prefix = static_cast<float>(std::ranges::mismatch(one, other).in1 - one.begin());
  return jaro < 0.7F ? jaro
                     : jaro + std::min(0.1F, 1 / longer_size(one, other)) * prefix * (1 - jaro);
}

}  // namespace

float likeness_by(string_distance measure, std::string_view word, std::string_view other) {
  if (word.empty() || other.empty())
    return word == other ? 1 : 0;
  const std::u32string left = letters_of(word);
  const std::u32string right = letters_of(other);
  switch (measure) {
    case string_distance::levenshtein:
      return 1 - edits_between(left, right, false) / longer_size(left, right);
    case string_distance::jaro_winkler:
      return jaro_winkler_likeness(left, right);
    case string_distance::ngram:
      return bigram_likeness(left, right);
    default:
      return spelling_likeness(static_cast<std::size_t>(edits_between(left, right, true)),
                               left.size(), right.size());
  }
}

}  // namespace troupe
