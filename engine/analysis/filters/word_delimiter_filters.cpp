// `word_delimiter` and `word_delimiter_graph` make the same pieces of a term. They differ in the
// positions that they give them.

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/filters/word_parts.hpp"
#include "engine/analysis/token_edits.hpp"

namespace troupe {
namespace {

struct delimiter_options {
  explicit delimiter_options(const stage_definition& definition)
      : splitter(definition),
        protected_words(definition.words("protected_words").value_or(stage_definition::word_list{}),
                        definition.options.boolean("protected_words_case", false)) {
    const auto kind_if = [&](std::string_view key, bool fallback, std::uint8_t kind) {
      return definition.options.boolean(key, fallback) ? kind : std::uint8_t{0};
    };
    made_kinds = kind_if("generate_word_parts", true, word_part::letter) |
                 kind_if("generate_number_parts", true, word_part::digit);
    joined_kinds = kind_if("catenate_words", false, word_part::letter) |
                   kind_if("catenate_numbers", false, word_part::digit);
    joins_all = definition.options.boolean("catenate_all", false);
    keeps_original = definition.options.boolean("preserve_original", false);
    spares_keywords = definition.options.boolean("ignore_keywords", false);
    adjusts_offsets = definition.options.boolean("adjust_offsets", true);
  }

  word_splitter splitter;
  word_set protected_words;
  /// The kinds of part that become tokens, and those whose runs are joined.
  std::uint8_t made_kinds;
  std::uint8_t joined_kinds;
  bool joins_all;
  bool keeps_original;
  bool spares_keywords;
  bool adjusts_offsets;
};

/// One part, or several neighbours joined.
struct piece {
  std::size_t first_part;
  std::size_t last_part;
  /// Its nodes in the graph, counted from the term's first.
  std::uint32_t from;
  std::uint32_t to;
  bool is_joined;
  /// Whether a run of one kind has ended since the piece before.
  bool begins_anew;
};

/// Lists the pieces of a term, each as soon as its last part is known.
class piece_planner {
public:
  piece_planner(const delimiter_options& options, const std::vector<word_part>& parts,
                std::vector<piece>& pieces) noexcept
      : options_(options), parts_(parts), pieces_(pieces) {}

  /// Returns the last node.
  std::uint32_t run() {
    pieces_.clear();
    if (parts_.size() == 1) {
      add_part(0);
      return node_;
    }
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      const std::uint8_t kind = parts_[index].kind;
      if (run_size_ > 0 && (parts_[run_start_].kind & kind) == 0) {
        end_run();
        begins_anew_ = true;
      }
      if ((kind & options_.joined_kinds) != 0)
        extend_run(index);
      if ((kind & options_.made_kinds) != 0)
        add_part(index);
    }
    if (run_size_ > 0)
      end_run();
    if (options_.joins_all && parts_.size() > last_run_size_) {
      node_ = std::max(node_, 1U);
      add({0, parts_.size() - 1, 0, node_, true, false});
    }
    return std::max(node_, 1U);
  }

private:
  void add(piece made) {
    made.begins_anew = std::exchange(begins_anew_, false);
    pieces_.push_back(made);
  }

  void add_part(std::size_t index) {
    add({index, index, node_, node_ + 1, false, false});
    ++node_;
  }

  void extend_run(std::size_t index) noexcept {
    if (run_size_++ == 0) {
      run_start_ = index;
      run_node_ = node_;
    }
    run_end_ = index;
  }

  void end_run() {
    node_ = std::max(node_, run_node_ + 1);
    if (run_size_ > 1 || (parts_[run_start_].kind & options_.made_kinds) == 0)
      add({run_start_, run_end_, run_node_, node_, true, false});
    last_run_size_ = std::exchange(run_size_, 0);
  }

  const delimiter_options& options_;
  const std::vector<word_part>& parts_;
  std::vector<piece>& pieces_;
  std::uint32_t node_ = 0;
  bool begins_anew_ = false;
  std::size_t run_start_ = 0;
  std::size_t run_end_ = 0;
  std::size_t run_size_ = 0;
  std::uint32_t run_node_ = 0;
  std::size_t last_run_size_ = 0;
};

class term_delimiter {
public:
  term_delimiter(const delimiter_options& options, token_list& list, bool is_graph)
      : options_(options), list_(list), out_(list), is_graph_(is_graph) {}

  void run() {
    for (std::size_t index = 0; index < out_.input().size(); ++index) {
      const token& whole = out_.input()[index];
      const std::uint32_t step = out_.step_of(index);
      step_ += step;
      if (stays_whole(whole)) {
        add(whole);
      } else if (!parts_.empty()) {
        locate_parts(whole);
        const std::uint32_t last_node = piece_planner{options_, parts_, pieces_}.run();
        is_graph_ ? add_graph(whole, last_node) : add_stacks(whole);
      } else if (!is_graph_ && step == 1 && !list_.tokens.empty()) {
        --step_;  // Only the graph leaves a hole for a term of nothing but delimiters.
      }
    }
    out_.finish();
  }

private:
  struct text_range {
    std::uint32_t start;
    std::uint32_t end;
  };

  /// Also splits it.
  bool stays_whole(const token& whole) {
    const std::string_view term = list_.term(whole);
    if ((options_.spares_keywords && whole.is_keyword) || options_.protected_words.contains(term))
      return true;
    options_.splitter.split(term, parts_);
    if (parts_.empty())
      return options_.keeps_original;
    return parts_.front().end - parts_.front().start == term.size();
  }

  void locate_parts(const token& whole) {
    term_offsets offsets{list_, whole};
    const bool are_known = offsets.are_known() && (options_.adjusts_offsets || !is_graph_);
    ranges_.clear();
    for (const word_part& part : parts_)
      ranges_.push_back(are_known ? text_range{offsets.at(part.start), offsets.at(part.end)}
                                  : text_range{whole.start, whole.end});
    if (!are_known && !is_graph_ && parts_.size() == 1)
      ranges_.front().start = offsets.at(parts_.front().start);
  }

  token token_of(const token& whole, const piece& wanted) {
    token made = whole;
    made.start = ranges_[wanted.first_part].start;
    made.end = ranges_[wanted.last_part].end;
    narrow_term(made, parts_[wanted.first_part].start, parts_[wanted.last_part].end);
    if (wanted.is_joined) {
      std::string joined;
      for (std::size_t index = wanted.first_part; index <= wanted.last_part; ++index)
        joined.append(list_.term(whole), parts_[index].start,
                      parts_[index].end - parts_[index].start);
      set_term(list_, made, joined);
    }
    return made;
  }

  token& add(const token& each) { return out_.add(each, std::exchange(step_, 0)); }

  void add_edge(token edge, std::uint32_t length) {
    edge.start = last_start_ = std::max(edge.start, last_start_);
    edge.end = std::max(edge.end, edge.start);
    add(edge).position_length = static_cast<std::uint16_t>(
        std::min<std::uint32_t>(length, std::numeric_limits<std::uint16_t>::max()));
  }

  void add_graph(const token& whole, std::uint32_t last_node) {
    if (options_.keeps_original)
      add_edge(whole, last_node);
    std::ranges::stable_sort(pieces_, [](const piece& left, const piece& right) {
      return std::pair{left.first_part, right.last_part} <
             std::pair{right.first_part, left.last_part};
    });
    std::uint32_t node = 0;
    for (const piece& each : pieces_) {
      step_ += std::max(each.from, node) - node;
      node = std::max(each.from, node);
      add_edge(token_of(whole, each), each.to - each.from);
    }
  }

  /// A joined piece is stacked on its first part, and the first piece on the original.
  void add_stacks(const token& whole) {
    if (options_.keeps_original)
      add(whole);
    std::vector<std::pair<token, std::uint32_t>> stepped;
    for (const piece& each : pieces_) {
      const bool is_stacked =
          stepped.empty() ? options_.keeps_original : each.is_joined && !each.begins_anew;
      token made = token_of(whole, each);
      made.is_keyword = false;
      made.position_length = 1;
      stepped.emplace_back(made, is_stacked ? 0 : std::max(std::exchange(step_, 0), 1U));
    }
    std::ranges::stable_sort(stepped, [](const auto& left, const auto& right) {
      return std::pair{left.first.start, right.second} < std::pair{right.first.start, left.second};
    });
    for (const auto& [made, step] : stepped)
      out_.add(made, step);
  }

  const delimiter_options& options_;
  token_list& list_;
  token_writer out_;
  bool is_graph_;
  /// The positions that the next token moves on by.
  std::uint32_t step_ = 0;
  /// Offsets never go backwards in the graph.
  std::uint32_t last_start_ = 0;
  std::vector<word_part> parts_;
  std::vector<text_range> ranges_;
  std::vector<piece> pieces_;
};

token_filter delimiter_filter(const stage_definition& definition, bool is_graph) {
  return {
      {.growth = 8, .weight = 2, .heeds_keywords = true, .in_synonym_rules = rule_role::refused},
      [options = std::make_shared<const delimiter_options>(definition),
       is_graph](token_list& list) {
        term_delimiter{*options, list, is_graph}.run();
      }};
}

}  // namespace

token_filter make_word_delimiter_filter(const stage_definition& definition) {
  return delimiter_filter(definition, false);
}

token_filter make_word_delimiter_graph_filter(const stage_definition& definition) {
  return delimiter_filter(definition, true);
}

}  // namespace troupe
