#include "engine/analysis/word_set.hpp"

#include <absl/container/flat_hash_set.h>

#include "engine/analysis/characters.hpp"
#include "engine/base/split.hpp"

namespace troupe {

struct word_set::table : absl::flat_hash_set<std::string> {};

word_set::word_set(const std::vector<std::string>& words, bool ignores_case)
    : ignores_case_(ignores_case) {
  if (words.empty())
    return;
  auto added = std::make_shared<table>();
  for (const std::string& word : words) {
    added->insert(ignores_case ? lowered(word) : word);
    sizes_[first_byte(word)] |= size_bit(word);
  }
  if (ignores_case)
    sizes_.fill(0xFFFF);
  words_ = std::move(added);
}

bool word_set::look_up(std::string_view term) const {
  return ignores_case_ ? words_->contains(lowered(term))
                       : words_->contains(absl::string_view{term.data(), term.size()});
}

std::vector<std::string> split_words(std::string_view words) {
  std::vector<std::string> split;
  while (!words.empty())
    split.emplace_back(take_until(' ', words));
  return split;
}

}  // namespace troupe
