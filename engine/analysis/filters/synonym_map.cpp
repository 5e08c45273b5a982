#include "engine/analysis/filters/synonym_map.hpp"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/stage_definition.hpp"
#include "engine/analysis/stages.hpp"
#include "engine/base/error.hpp"
#include "engine/base/split.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_phrase_terms = 256;
/// A graph's positions must fit `token::position_length`.
constexpr std::size_t max_synonym_terms = 60'000;
constexpr std::size_t max_pairs = 4'000'000;

analyzer_chain chain_for_rules(const analyzer_chain& before) {
  analyzer_chain chain{.char_filters = before.char_filters, .splitter = before.splitter};
  for (const token_filter& filter : before.filters) {
    if (filter.traits.in_synonym_rules == rule_role::refused)
      throw error{errors::illegal_argument, "Token filter [{}] cannot be used to parse synonyms",
                  filter.name};
    if (filter.traits.in_synonym_rules == rule_role::applied)
      chain.filters.push_back(filter.single_form());
  }
  return chain;
}

/// The parts between the separators that no `\` escapes, but for empty ones.
std::vector<std::string_view> split_unescaped(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (!text.substr(at).starts_with(separator)) {
      at += text[at] == '\\' ? 2 : 1;
      continue;
    }
    if (at > start)
      parts.push_back(text.substr(start, at - start));
    start = at += separator.size();
  }
  if (start < text.size())
    parts.push_back(text.substr(start));
  return parts;
}

std::string without_escapes(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    at += text[at] == '\\' && at + 1 < text.size() ? 1 : 0;
    plain += text[at];
  }
  return plain;
}

}  // namespace

/// Fills a map from rules in Solr's format or WordNet's.
class synonym_reader {
public:
  synonym_reader(const stage_definition& definition, synonym_map& map)
      : map_(map),
        analyzer_(chain_for_rules(*definition.before)),
        expands_(definition.options.boolean("expand", true)),
        is_lenient_(definition.options.boolean("lenient",
                                               definition.options.boolean("updateable", false))) {}

  void read_solr_rule(std::string_view line) {
    const std::vector<std::string_view> sides = split_unescaped(line, "=>");
    if (sides.size() > 2)
      throw error{errors::illegal_argument,
                  "more than one explicit mapping specified on the same line"};
    if (sides.size() < 2)
      return add_equivalents(read_phrases(line));
    const std::vector<phrase_id> phrases = read_phrases(sides[0]);
    const std::vector<phrase_id> synonyms = read_phrases(sides[1]);
    for (const phrase_id from : phrases)
      for (const phrase_id to : synonyms)
        add_pair(from, to, false);
  }

  /// A line such as `s(100000001,1,'woods',n,1,0).` is one member of the set that it numbers.
  void read_wordnet_rule(std::string_view line) {
    const std::size_t opening = line.find('\'');
    const std::size_t closing = line.rfind('\'');
    if (opening == closing)
      throw error{errors::illegal_argument, "[{}] holds no quoted word", line};
    if (const std::string_view number = line.substr(0, line.find(',')); number != set_number_) {
      finish();
      set_number_ = number;
    }
    set_.push_back(read_phrase(absl::StrReplaceAll(
        std::string{line.substr(opening + 1, closing - opening - 1)}, {{"''", "'"}})));
  }

  void finish() {
    if (set_.size() > 1)
      add_equivalents(set_);
    set_.clear();
  }

private:
  using phrase_id = synonym_map::phrase_id;
  /// Stands for a phrase that could not be analyzed, if that is allowed.
  static constexpr phrase_id no_phrase = 0;

  std::vector<phrase_id> read_phrases(std::string_view side) {
    std::vector<phrase_id> phrases;
    for (const std::string_view part : split_unescaped(side, ","))
      phrases.push_back(read_phrase(trimmed(without_escapes(part))));
    return phrases;
  }

  phrase_id read_phrase(std::string_view text) {
    analyzer_.analyze(text, analyzed_);
    if (const std::string why = objection(); !why.empty()) {
      if (is_lenient_)
        return no_phrase;
      throw error{errors::illegal_argument, "term: {} {}", text, why};
    }
    phrase_id id = no_phrase;
    std::vector<std::string> terms;
    for (const token& each : analyzed_.tokens) {
      const std::string& term = terms.emplace_back(analyzed_.term(each));
      const auto number =
          map_.term_numbers_.try_emplace(term, map_.term_numbers_.size()).first->second;
      id = map_.extensions_.try_emplace({id, number}, map_.phrases_.size()).first->second;
      if (id == map_.phrases_.size())
        map_.phrases_.emplace_back();
    }
    map_.phrases_[id].terms = std::move(terms);
    return id;
  }

  /// Why the analyzed text is no phrase. Empty if it is one.
  [[nodiscard]] std::string objection() const {
    if (analyzed_.tokens.empty())
      return "was completely eliminated by analyzer";
    if (analyzed_.tokens.size() > max_phrase_terms)
      return fmt::format("analyzed to more than the limit of [{}] tokens", max_phrase_terms);
    std::uint32_t expected = 0;
    for (const token& each : analyzed_.tokens) {
      if (each.term_size == 0)
        return "analyzed to a zero-length token";
      if (each.position != expected)
        return fmt::format("analyzed to a token ({}) with position increment != 1 (got: {})",
                           analyzed_.term(each), each.position + 1 - expected);
      ++expected;
    }
    return {};
  }

  void add_equivalents(const std::vector<phrase_id>& phrases) {
    for (std::size_t from = 0; from < phrases.size(); ++from) {
      if (!expands_)
        add_pair(phrases[from], phrases.front(), false);
      for (std::size_t to = 0; expands_ && to < phrases.size(); ++to)
        if (from != to)
          add_pair(phrases[from], phrases[to], true);
    }
  }

  void add_pair(phrase_id from, phrase_id to, bool is_kept) {
    if (++pair_count_ > max_pairs)
      throw error{errors::illegal_argument,
                  "the rules pair phrases more often than the limit of [{}]", max_pairs};
    if (from == no_phrase || to == no_phrase)
      return;
    map_.phrases_[from].is_kept |= is_kept;
    if (!pairs_.emplace(from, to).second)
      return;
    map_.phrases_[from].synonyms.push_back(to);
    if ((synonym_terms_[from] += map_[to].terms.size()) > max_synonym_terms)
      throw error{errors::illegal_argument,
                  "the synonyms of a phrase have more terms than the limit of [{}]",
                  max_synonym_terms};
  }

  synonym_map& map_;
  analyzer analyzer_;
  bool expands_;
  bool is_lenient_;
  token_list analyzed_;
  std::size_t pair_count_ = 0;
  absl::flat_hash_set<std::pair<phrase_id, phrase_id>> pairs_;
  absl::flat_hash_map<phrase_id, std::size_t> synonym_terms_;
  std::string set_number_;
  std::vector<phrase_id> set_;
};

std::shared_ptr<const synonym_map> synonym_map::read(const stage_definition& definition) {
  definition.refuse("synonyms_set");
  const auto entries = definition.lines("synonyms");
  if (!entries)
    throw error{errors::illegal_argument,
                "synonym requires either `synonyms` or `synonyms_path` to be configured"};
  auto map = std::make_shared<synonym_map>();
  if (definition.before == nullptr)
    return map;
  const bool is_wordnet =
      absl::AsciiStrToLower(std::string{definition.options.text("format")}) == "wordnet";
  synonym_reader reader{definition, *map};
  std::size_t line_number = 0;
  try {
    for (std::string_view entry : *entries) {
      do {
        ++line_number;
        const std::string_view line = trimmed(take_until('\n', entry));
        if (!line.empty() && !line.starts_with('#'))
          is_wordnet ? reader.read_wordnet_rule(line) : reader.read_solr_rule(line);
      } while (!entry.empty());
    }
    reader.finish();
  } catch (const error& failure) {
    throw error{errors::illegal_argument, "failed to build synonyms"}.caused_by(
        error{errors::parse, "Invalid synonym rule at line {}", line_number}.caused_by(failure));
  }
  return map;
}

synonym_map::match synonym_map::longest_match(const token_list& list,
                                              const std::vector<token>& tokens,
                                              std::size_t first) const {
  match longest;
  phrase_id id = 0;
  for (std::size_t index = first; index < tokens.size(); ++index) {
    const std::string_view term = list.term(tokens[index]);
    const auto number = term_numbers_.find(absl::string_view{term.data(), term.size()});
    const auto next = number == term_numbers_.end()
                          ? extensions_.end()
                          : extensions_.find(std::pair{id, number->second});
    if (next == extensions_.end())
      break;
    id = next->second;
    if (!phrases_[id].synonyms.empty())
      longest = {&phrases_[id], index - first + 1};
  }
  return longest;
}

}  // namespace troupe
