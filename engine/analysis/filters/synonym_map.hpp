#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/analysis/token_list.hpp"

namespace troupe {

struct stage_definition;

/// Leads from phrases to their synonyms. The phrases form a trie of whole terms.
class synonym_map {
public:
  using phrase_id = std::uint32_t;

  struct phrase {
    std::vector<std::string> terms;
    /// In the order of the rules.
    std::vector<phrase_id> synonyms;
    /// Whether the phrase stays beside its synonyms.
    bool is_kept = false;
  };

  struct match {
    /// Null if no rule begins there.
    const phrase* found = nullptr;
    std::size_t size = 0;
  };

  /// Reads `synonyms` or `synonyms_path`, whose phrases the stages before the filter analyze.
  /// Throws a 400 that names the line of an invalid rule.
  [[nodiscard]] static std::shared_ptr<const synonym_map> read(const stage_definition& definition);

  /// The longest phrase with synonyms that begins at `tokens[first]`. Positions play no part.
  [[nodiscard]] match longest_match(const token_list& list, const std::vector<token>& tokens,
                                    std::size_t first) const;
  [[nodiscard]] const phrase& operator[](phrase_id id) const noexcept { return phrases_[id]; }

private:
  friend class synonym_reader;

  absl::flat_hash_map<std::string, std::uint32_t> term_numbers_;
  /// From a phrase and a term's number to the phrase that the term extends it to.
  absl::flat_hash_map<std::pair<phrase_id, std::uint32_t>, phrase_id> extensions_;
  /// The first is empty. One that only begins others lists no terms.
  std::vector<phrase> phrases_ = std::vector<phrase>(1);
};

}  // namespace troupe
