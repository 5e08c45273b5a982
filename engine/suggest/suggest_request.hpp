#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/base/automaton.hpp"
#include "engine/suggest/string_distances.hpp"

// A search's `suggest` section, checked as far as is possible without a mapping. Borrows its JSON.
namespace troupe {

class json_value;

/// Which words get corrections.
enum class suggest_mode : std::uint8_t { missing, popular, always };

/// How the corrections of one word are found. Frequencies below 1 are shares of all documents.
struct spelling_options {
  suggest_mode mode = suggest_mode::missing;
  float accuracy = 0.5F;
  bool frequent_first = false;
  string_distance distance = string_distance::internal;
  std::uint32_t max_edits = 2;
  std::uint32_t max_inspections = 5;
  float max_term_freq = 0.01F;
  std::uint32_t prefix_length = 1;
  std::uint32_t min_word_length = 4;
  float min_doc_freq = 0;
};

/// A phrase suggester's `direct_generator`.
struct generator_options {
  std::string_view field;
  std::uint32_t size = 5;
  /// Analyzers, or empty.
  std::string_view pre_filter{};
  std::string_view post_filter{};
  spelling_options spelling{};
};

struct smoothing_options {
  enum class model : std::uint8_t { stupid_backoff, laplace, linear };

  model kind = model::stupid_backoff;
  double discount = 0.4;
  double alpha = 0.5;
  double unigram_lambda = 0;
  double bigram_lambda = 0;
  double trigram_lambda = 0;
};

/// A query that a correction must match.
struct collate_options {
  /// A Mustache template of its JSON.
  std::string_view source;
  const json_value* params = nullptr;
  /// Whether corrections that fail are marked, not dropped.
  bool prune = false;
};

struct highlight_tags {
  std::string_view pre;
  std::string_view post;
};

struct phrase_options {
  float real_word_error_likelihood = 0.95F;
  float confidence = 1;
  float max_errors = 0.5F;
  std::string_view separator = " ";
  std::optional<std::uint32_t> gram_size{};
  bool force_unigrams = true;
  std::uint32_t token_limit = 10;
  std::vector<generator_options> generators{};
  /// Where no model is named, Elasticsearch has the discount as a float.
  smoothing_options smoothing{.discount = 0.4F};
  std::optional<highlight_tags> highlight{};
  std::optional<collate_options> collate{};
};

struct fuzzy_completion {
  edit_limits limits{.max_edits = 1, .prefix_length = 1, .counts_bytes = true};
  /// A shorter prefix must match exactly.
  std::uint32_t min_length = 3;
};

struct completion_options {
  /// Whether the suggester's `pattern` is a regular expression, and not a prefix.
  bool is_regex = false;
  automaton_options regex{};
  std::optional<fuzzy_completion> fuzzy{};
  bool skip_duplicates = false;
  const json_value* contexts = nullptr;
};

struct suggester {
  std::string_view name;
  std::string_view text{};
  /// What a completion looks for. Mostly the same as `text`.
  std::string_view pattern{};
  std::string_view field{};
  /// Empty for the field's own.
  std::string_view analyzer_name{};
  std::uint32_t size = 5;
  std::uint32_t shard_size = 5;
  /// The first is for a term suggester.
  std::variant<spelling_options, phrase_options, completion_options> options{};
};

/// `term`, `phrase` or `completion`.
[[nodiscard]] std::string_view type_of(const suggester& wanted) noexcept;

struct suggest_request {
  /// Ordered by name.
  std::vector<suggester> suggesters;
};

}  // namespace troupe
