#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/suggest/suggest.hpp"
#include "engine/suggest/suggest_request.hpp"

// What the three suggesters make, and what they share.
namespace troupe {

class analyzer;
class pacer;
struct field_mapping;
struct token_list;

/// A term suggester takes at most this many tokens.
inline constexpr std::size_t max_suggest_entries = 10'000;

/// See `schema::Suggestions`.
struct suggest_option {
  std::string text;
  float score = 0;
  std::uint64_t frequency = 0;
  std::string highlighted{};
  bool collate_match = false;
  std::string hit{};
};

struct suggest_entry {
  std::string text;
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  double cutoff = 0;
  std::vector<suggest_option> options{};
};

/// The order of options: by score, by frequency and by text, or with `frequent_first` by frequency,
/// by score and by text.
[[nodiscard]] bool comes_before(const suggest_option& left, const suggest_option& right,
                                bool frequent_first = false) noexcept;

/// One suggester on one shard.
struct suggest_task {
  /// Adds an option to `entry`. Throws a 429 if the shard's answer grows too large.
  void add(suggest_entry& entry, suggest_option option) const;
  /// Throws a 400 if the index has none of that name.
  [[nodiscard]] std::shared_ptr<const analyzer> analyzer_named(std::string_view name) const;
  /// The tokens of the suggester's text.
  void analyze(token_list& out) const;

  const suggester& wanted;
  const suggest_source& shard;
  const field_mapping& field;
  /// Null if the text is one term.
  std::shared_ptr<const analyzer> splitter;
  absl::FunctionRef<bool()> should_stop;
  pacer& pace;
  std::size_t& answer_bytes;
};

/// Gives `entry`, which holds one token, its corrections.
void suggest_terms(const suggest_task& task, const spelling_options& options, suggest_entry& entry);
void suggest_phrases(const suggest_task& task, const phrase_options& options, suggest_entry& entry);
void suggest_completions(const suggest_task& task, const completion_options& options,
                         completion_hit_writer write_hit, suggest_entry& entry);

}  // namespace troupe
