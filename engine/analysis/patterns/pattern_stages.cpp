// The stages that run a regular expression in Java's syntax.

#include <algorithm>
#include <vector>

#include "engine/analysis/char_filters/char_filters.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/patterns/java_pattern.hpp"
#include "engine/analysis/text_editor.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/analysis/tokenizers/tokenizers.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

java_pattern required_pattern(const stage_definition& definition, std::string_view kind) {
  if (definition.options.text("pattern").empty())
    throw error{errors::illegal_argument,
                "pattern is missing for [{}] {} of type 'pattern_replace'", definition.name, kind};
  return java_pattern{definition.options.text("pattern"), definition.options.text("flags")};
}

void add_unless_empty(token_list& out, std::size_t start, std::size_t end) {
  if (start < end)
    out.add(start, end, token_type::word);
}

/// The groups that one pattern captures in a term, match by match.
class capture_cursor {
public:
  capture_cursor(const java_pattern& pattern, std::size_t total_size)
      : matcher_(pattern, total_size, pattern.group_count() + 1), groups_(pattern.group_count()) {}

  void reset(std::string_view term) {
    matcher_.reset(term);
    group_ = groups_;
    is_done_ = groups_ == 0;
    advance();
  }

  /// Moves to the next group that is not empty.
  void advance() {
    while (!is_done_) {
      if (++group_ > groups_) {
        group_ = 1;
        is_done_ = !matcher_.find();
      }
      if (!matcher_.group(group_).empty())
        return;
    }
  }

  [[nodiscard]] std::size_t start() const noexcept {
    return is_done_ ? unbounded : matcher_.start(group_);
  }
  [[nodiscard]] std::size_t end() const noexcept { return matcher_.end(group_); }

private:
  pattern_matcher matcher_;
  std::size_t groups_;
  std::size_t group_ = 0;
  bool is_done_ = false;
};

void capture_groups(const std::vector<java_pattern>& patterns, bool keeps_original,
                    token_list& list) {
  std::vector<capture_cursor> cursors;
  cursors.reserve(patterns.size());
  for (const java_pattern& pattern : patterns)
    cursors.emplace_back(pattern, list.bytes.size());
  token_writer out{list};
  for (const token& whole : out.input()) {
    const std::size_t written = list.tokens.size();
    if (keeps_original)
      out.add(whole);
    for (capture_cursor& cursor : cursors)
      cursor.reset(list.term(whole));
    for (;;) {
      capture_cursor& first = *std::ranges::min_element(cursors, {}, &capture_cursor::start);
      if (first.start() == unbounded)
        break;
      if (!keeps_original || first.end() - first.start() < whole.term_size)
        narrow_term(out.add(whole), first.start(), first.end());
      first.advance();
    }
    if (list.tokens.size() == written)
      out.add(whole);
  }
}

}  // namespace

char_filter make_pattern_char_filter(const stage_definition& definition) {
  const java_pattern pattern = required_pattern(definition, "char filter");
  const replacement_text replacement{definition.options.text("replacement"), pattern};
  return {{.growth = unbounded, .normalizes = true}, [pattern, replacement](text_editor& editor) {
            pattern_matcher matcher{pattern, editor.text().size(), replacement.groups()};
            std::string replaced;
            for (matcher.reset(editor.text()); matcher.find(); replaced.clear()) {
              replacement.append(matcher, editor.text().size(), replaced);
              editor.replace(matcher.start(), matcher.end(), replaced);
            }
          }};
}

tokenizer make_pattern_tokenizer(const stage_definition& definition) {
  const java_pattern pattern{definition.options.text("pattern", R"(\W+)"),
                             definition.options.text("flags")};
  const stage_traits traits{.growth = unbounded};
  if (definition.options.integer("group", -1) < 0)
    return {traits, unbounded, [pattern](std::string_view text, token_list& out) {
              pattern_matcher matcher{pattern, text.size()};
              std::size_t start = 0;
              for (matcher.reset(text); matcher.find(); start = matcher.end())
                add_unless_empty(out, start, matcher.start());
              add_unless_empty(out, start, text.size());
            }};
  const std::size_t group = definition.count("group", 0);
  if (group > pattern.group_count())
    throw error{errors::illegal_argument,
                "invalid group specified: pattern only has: {} capturing groups",
                pattern.group_count()};
  return {traits, unbounded, [pattern, group](std::string_view text, token_list& out) {
            pattern_matcher matcher{pattern, text.size(), group + 1};
            for (matcher.reset(text); matcher.find();)
              if (!matcher.group(group).empty())
                out.add(matcher.start(group), matcher.end(group), token_type::word);
          }};
}

token_filter make_pattern_replace_filter(const stage_definition& definition) {
  const java_pattern pattern = required_pattern(definition, "token filter");
  const replacement_text replacement{definition.options.text("replacement"), pattern};
  const bool replaces_all = definition.options.boolean("all", true);
  return {{.growth = unbounded, .normalizes = true}, [=](token_list& list) {
            pattern_matcher matcher{pattern, list.bytes.size(), replacement.groups()};
            std::string replaced;
            for (token& each : list.tokens) {
              const std::string_view term = list.term(each);
              std::size_t copied = 0;
              replaced.clear();
              matcher.reset(term);
              for (bool goes_on = true; goes_on && matcher.find(); goes_on = replaces_all) {
                replaced.append(term, copied, matcher.start() - copied);
                replacement.append(matcher, term.size(), replaced);
                copied = matcher.end();
              }
              set_term(list, each, replaced.append(term, copied));
            }
          }};
}

token_filter make_pattern_capture_filter(const stage_definition& definition) {
  constexpr std::size_t max_patterns = 128;
  const std::vector<std::string> sources = definition.options.list("patterns");
  if (sources.empty())
    throw error{errors::illegal_argument,
                "required setting 'patterns' is missing for token filter [{}]", definition.name};
  if (sources.size() > max_patterns)
    throw error{errors::illegal_argument, "[patterns] may list at most [{}]", max_patterns};
  const std::vector<java_pattern> patterns(sources.begin(), sources.end());
  const bool keeps_original = definition.options.boolean("preserve_original", true);
  return {{.growth = unbounded, .weight = 2},
          [=](token_list& list) { capture_groups(patterns, keeps_original, list); }};
}

token_filter keyword_pattern_filter(std::string_view source) {
  return {{.growth = unbounded, .heeds_keywords = true},
          [pattern = java_pattern{source}](token_list& list) {
            pattern_matcher matcher{pattern, list.bytes.size()};
            for (token& each : list.tokens) {
              matcher.reset(list.term(each));
              each.is_keyword = each.is_keyword || matcher.matches();
            }
          }};
}

}  // namespace troupe
