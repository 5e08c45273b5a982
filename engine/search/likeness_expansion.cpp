#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "engine/index/format/field_reader.hpp"
#include "engine/index/view.hpp"
#include "engine/query/likeness.hpp"
#include "engine/query/minimum_should_match.hpp"
#include "engine/search/expansion.hpp"

namespace troupe {
namespace {

struct candidate {
  const likeness::word* word;
  /// Where it is commonest.
  const field_mapping* field = nullptr;
  std::uint64_t doc_frequency = 0;
  float score = 0;
};

std::vector<std::uint64_t> doc_frequencies(std::span<const likeness::word> words,
                                           const field_mapping& field, const view& documents) {
  std::vector<std::uint64_t> frequencies(words.size());
  for (const live_segment& each : documents.segments()) {
    const field_reader* reader = each.data().field(field.name);
    if (reader == nullptr || reader->docs_with_terms() == 0)
      continue;
    term_cursor terms = reader->terms();
    for (std::size_t place = 0; place < words.size(); ++place)
      if (terms.find(words[place].term))
        frequencies[place] += terms.list().doc_count;
  }
  return frequencies;
}

/// The words with the highest TF-IDF, best first. Of those that tie, the first by their bytes.
std::vector<candidate> winners_of(const likeness::contest& contest, const likeness& like,
                                  const view& documents) {
  std::vector<candidate> candidates;
  candidates.reserve(contest.words.size());
  for (const likeness::word& word : contest.words)
    candidates.push_back({&word});
  for (const field_mapping* field : contest.fields) {
    const std::vector<std::uint64_t> found = doc_frequencies(contest.words, *field, documents);
    for (std::size_t place = 0; place < found.size(); ++place)
      if (found[place] > candidates[place].doc_frequency)
        candidates[place] = {candidates[place].word, field, found[place]};
  }
  std::erase_if(candidates, [&like](const candidate& each) {
    return each.doc_frequency < std::max(like.min_doc_frequency, 1U) ||
           each.doc_frequency > like.max_doc_frequency;
  });

  double live_count = documents.doc_count();
  for (const live_segment& each : documents.segments())
    live_count -= each.deleted_count();
  for (candidate& each : candidates) {
    const double rarity = (live_count + 1) / static_cast<double>(each.doc_frequency + 1);
    each.score =
        static_cast<float>(each.word->frequency) * static_cast<float>(std::log(rarity) + 1);
  }
  std::ranges::stable_sort(candidates, std::greater{}, &candidate::score);
  candidates.resize(std::min<std::size_t>(candidates.size(), like.max_terms));
  return candidates;
}

query query_for(std::span<const likeness::contest> contests, const likeness& like,
                const view& documents) {
  bool_query chosen;
  for (const likeness::contest& contest : contests) {
    const std::vector<candidate> winners = winners_of(contest, like, documents);
    for (const candidate& each : winners) {
      // Deleted documents count in frequencies, which can make a score zero or less.
      const bool is_boosted = like.term_boost != 0 && winners.back().score > 0;
      const float boost = is_boosted ? like.term_boost * each.score / winners.back().score : 1;
      chosen.should.push_back({term_query{each.field, each.word->term}, boost});
    }
  }
  chosen.minimum_should_match = minimum_should_match(like.minimum, chosen.should.size());
  return {std::move(chosen)};
}

}  // namespace

query expand_node(const more_like_this_query& node, const view& documents) {
  const likeness& like = *node.like;
  bool_query either;
  for (const auto* contests : {&like.of_documents, &like.of_texts})
    if (!contests->empty())
      either.should.push_back(query_for(*contests, like, documents));
  return {std::move(either)};
}

}  // namespace troupe
