#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/split.hpp"
#include "engine/query/compound_queries.hpp"
#include "engine/query/query_reader.hpp"
#include "engine/query/strings/piece_builder.hpp"
#include "engine/query/strings/syntax_tree.hpp"

namespace troupe {
namespace {

/// The operators that `flags` switches on. A request may give their bits as a number.
enum flag : unsigned {
  and_flag = 1U << 0,
  not_flag = 1U << 1,
  or_flag = 1U << 2,
  prefix_flag = 1U << 3,
  phrase_flag = 1U << 4,
  precedence_flag = 1U << 5,
  escape_flag = 1U << 6,
  whitespace_flag = 1U << 7,
  fuzzy_flag = 1U << 8,
  near_flag = 1U << 9,
};

constexpr unsigned all_flags = ~0U;

struct named_flag {
  std::string_view name;
  unsigned bits;
};

constexpr auto named_flags = std::to_array<named_flag>({
    {"ALL", all_flags},
    {"NONE", 0},
    {"AND", and_flag},
    {"NOT", not_flag},
    {"OR", or_flag},
    {"PREFIX", prefix_flag},
    {"PHRASE", phrase_flag},
    {"PRECEDENCE", precedence_flag},
    {"ESCAPE", escape_flag},
    {"WHITESPACE", whitespace_flag},
    {"FUZZY", fuzzy_flag},
    {"NEAR", near_flag},
    {"SLOP", near_flag},
});

unsigned read_flags(const json_value& option) {
  if (option.is(json_kind::number))
    return option.as_integer() < 0 ? all_flags : static_cast<unsigned>(option.as_integer());
  std::string_view names = option.as_text();
  unsigned flags = names.empty() ? all_flags : 0;
  while (!names.empty()) {
    std::string name{take_until('|', names)};
    if (name.empty())
      continue;
    absl::AsciiStrToUpper(&name);
    const auto* known = std::ranges::find(named_flags, name, &named_flag::name);
    if (known == named_flags.end())
      throw error{errors::illegal_argument, "Unknown simple_query_string flag [{}]", name};
    if (known->bits == 0 || known->bits == all_flags)
      return known->bits;
    flags |= known->bits;
  }
  return flags;
}

/// The flag under which a character is an operator, or 0.
unsigned flag_of(char letter) noexcept {
  switch (letter) {
    case '+':
      return and_flag;
    case '-':
      return not_flag;
    case '|':
      return or_flag;
    case '*':
      return prefix_flag;
    case '"':
      return phrase_flag;
    case '(':
    case ')':
      return precedence_flag;
    case '\\':
      return escape_flag;
    case '~':
      return fuzzy_flag;
    case ' ':
    case '\t':
    case '\n':
    case '\r':
      return whitespace_flag;
    default:
      return 0;
  }
}

void require_depth(std::size_t depth) {
  if (depth > lucene::max_depth)
    throw error{errors::illegal_argument,
                "[simple_query_string] nests parentheses and changes of operator more than {} deep",
                lucene::max_depth};
}

/// A query, and how many `bool` queries deep it is.
struct subtree {
  query wanted;
  std::size_t depth = 0;
};

/// Joins pieces from left to right: where the operator changes, all before it becomes one clause.
class chain_of_pieces {
public:
  chain_of_pieces(query_reader& reader, bool needs_all) noexcept
      : reader_(reader), needs_all_(needs_all) {}

  /// Of several operators in a row, the first counts.
  void note_operator(bool needs_both) noexcept {
    if (top_ && !pending_)
      pending_ = needs_both;
  }

  void forget_operator() noexcept { pending_.reset(); }

  void add(subtree piece, bool is_negated) {
    if (is_negated) {
      bool_query others;
      others.should.push_back({match_all_query{}});
      others.must_not.push_back(std::move(piece.wanted));
      piece = {{std::move(others)}, piece.depth + 1};
    }
    if (!top_) {
      top_ = std::move(piece);
      return;
    }
    reader_.count_clauses(1);
    const bool needs_both = std::exchange(pending_, std::nullopt).value_or(needs_all_);
    if (std::exchange(last_, needs_both) != needs_both) {
      subtree before = std::exchange(*top_, {{bool_query{}}});
      append(std::move(before));
    }
    append(std::move(piece));
  }

  [[nodiscard]] std::optional<subtree> finish() && { return std::move(top_); }

private:
  void append(subtree piece) {
    auto& combined = std::get<bool_query>(top_->wanted.node);
    (*last_ ? combined.must : combined.should).push_back(std::move(piece.wanted));
    top_->depth = std::max(top_->depth, piece.depth + 1);
    require_depth(top_->depth);
  }

  query_reader& reader_;
  bool needs_all_;
  std::optional<subtree> top_;
  /// Whether the operator that joined the last piece, and that awaits the next, is `+`.
  std::optional<bool> last_;
  std::optional<bool> pending_;
};

/// Reads any text: an operator that is out of place is passed over.
class simple_parser {
public:
  simple_parser(query_reader& reader, const string_options& options, field_span fields,
                unsigned flags)
      : reader_(reader),
        pieces_(reader, options),
        fields_(fields),
        flags_(flags),
        needs_all_(options.words.needs_all_terms) {
    pair_parentheses(*options.text);
  }

  [[nodiscard]] std::optional<subtree> read(std::string_view text, std::size_t depth) const {
    require_depth(depth);
    chain_of_pieces chain{reader_, needs_all_};
    bool is_negated = false;
    while (!text.empty()) {
      if (is(text[0], not_flag)) {
        is_negated = !is_negated;
        text.remove_prefix(1);
        continue;
      }
      if (std::optional<subtree> piece = take_piece(text, chain, depth))
        chain.add(std::move(*piece), is_negated);
      is_negated = false;
    }
    return std::move(chain).finish();
  }

private:
  [[nodiscard]] bool is(char letter, unsigned flags) const noexcept {
    return (flag_of(letter) & flags & flags_) != 0;
  }

  [[nodiscard]] bool ends_word(char letter) const noexcept {
    return is(letter, phrase_flag | or_flag | and_flag | precedence_flag | whitespace_flag);
  }

  void pair_parentheses(std::string_view text) {
    std::vector<const char*> open;
    for (std::size_t at = 0; at < text.size(); at += is(text[at], escape_flag) ? 2 : 1) {
      if (text[at] == '(') {
        open.push_back(&text[at]);
      } else if (text[at] == ')' && !open.empty()) {
        closers_.emplace(open.back(), &text[at]);
        open.pop_back();
      }
    }
  }

  /// Removes an operator or a piece from the start of `text`.
  std::optional<subtree> take_piece(std::string_view& text, chain_of_pieces& chain,
                                    std::size_t depth) const {
    const char first = text[0];
    if (!ends_word(first))
      return as_leaf(take_word(text));
    const auto closer = first == '(' ? closers_.find(text.data()) : closers_.end();
    text.remove_prefix(1);
    if (first == '+' || first == '|') {
      chain.note_operator(first == '+');
    } else if ((first == '(' && text.starts_with(')')) || (first == '"' && is_empty_phrase(text))) {
      chain.forget_operator();
      text.remove_prefix(1);
    } else if (first == '"') {
      return as_leaf(take_phrase(text));
    } else if (closer != closers_.end() && closer->second < text.data() + text.size()) {
      const std::string_view inside{text.data(), closer->second};
      text.remove_prefix(inside.size() + 1);
      return read(inside, depth + 1);
    }
    return std::nullopt;
  }

  static std::optional<subtree> as_leaf(std::optional<query> piece) {
    return piece ? std::optional{subtree{std::move(*piece)}} : std::nullopt;
  }

  [[nodiscard]] bool has_slop(std::string_view after_phrase) const noexcept {
    return (flags_ & near_flag) != 0 && after_phrase.starts_with('~');
  }

  [[nodiscard]] bool is_empty_phrase(std::string_view text) const noexcept {
    return text.starts_with('"') && !has_slop(text.substr(1));
  }

  /// `text` follows an opening quote. Nothing is taken unless there is a closing one.
  std::optional<query> take_phrase(std::string_view& text) const {
    std::string phrase;
    std::size_t at = 0;
    for (; at < text.size() && text[at] != '"'; ++at)
      if (!is(text[at], escape_flag) || ++at < text.size())
        phrase += text[at];
    if (at >= text.size())
      return std::nullopt;
    text.remove_prefix(at + 1);
    if (!has_slop(text))
      return pieces_.phrase(fields_, phrase, 0);
    const bool ends_at_tilde = text.size() == 1;
    const std::uint32_t slop = take_amount(text);
    // Lucene drops the character after a slop, even if it is an operator.
    text.remove_prefix(text.empty() ? 0 : 1);
    return pieces_.phrase(fields_, phrase, ends_at_tilde ? 0 : slop);
  }

  std::optional<query> take_word(std::string_view& text) const {
    std::string word;
    bool is_prefix = false;
    for (; !text.empty() && !ends_word(text[0]); text.remove_prefix(1)) {
      if (!word.empty() && is(text[0], fuzzy_flag)) {
        const std::uint32_t edits = take_amount(text);
        return edits == 0 ? pieces_.words(fields_, word)
                          : pieces_.fuzzy(fields_, word, fuzziness{edits == 1 ? "1" : "2"});
      }
      is_prefix = !word.empty() && is(text[0], prefix_flag);
      if (is(text[0], escape_flag))
        text.remove_prefix(1);
      if (text.empty())
        break;
      word += text[0];
    }
    if (word.empty())
      return std::nullopt;
    if (!is_prefix)
      return pieces_.words(fields_, word);
    word.pop_back();
    return pieces_.prefix(fields_, word).value_or(query{});
  }

  /// Removes a tilde and the rest of its word. Alone it means 2, and with anything but a count 0.
  std::uint32_t take_amount(std::string_view& text) const {
    const auto* end =
        std::find_if(text.begin() + 1, text.end(), [this](char each) { return ends_word(each); });
    const std::string_view digits{text.begin() + 1, end};
    text = {end, text.end()};
    if (digits.empty())
      return 2;
    std::int32_t amount = 0;
    const char* stop = std::from_chars(digits.begin(), digits.end(), amount).ptr;
    return stop == digits.end() ? static_cast<std::uint32_t>(std::max(amount, 0)) : 0;
  }

  query_reader& reader_;
  piece_builder pieces_;
  field_span fields_;
  unsigned flags_;
  bool needs_all_;
  /// For each opening parenthesis that has one, the closing one.
  absl::flat_hash_map<const char*, const char*> closers_;
};

query build(query_reader& reader, string_options& options, unsigned flags) {
  const std::string_view text = *options.text;
  if (absl::StripAsciiWhitespace({text.data(), text.size()}) == "*")
    return {match_all_query{}};
  if (options.fields.empty())
    options.fields = default_fields(*reader.fields());
  options.words.lenient = options.lenient.value_or(has_all_fields(options.fields));
  options.type = {"most_fields", text_form::terms, 1};

  const std::vector<weighted_field> fields = resolve_fields(*reader.fields(), options.fields);
  std::optional<subtree> tree = simple_parser{reader, options, fields, flags}.read(text, 0);
  if (!tree)
    return {};
  if (tree->wanted.boost == 1)
    require_minimum(tree->wanted, options.minimum);
  return std::move(tree->wanted);
}

}  // namespace

query read_simple_query_string(query_reader& reader, const json_value& body) {
  string_options options;
  unsigned flags = all_flags;
  float boost = 1;
  for (const json_value& option : body) {
    if (option.key() == "flags")
      flags = read_flags(option);
    else if (!options.read(reader, body.key(), option))
      reader.read_common_option(body.key(), option, boost);
  }
  if (!options.text)
    throw error{errors::parsing, "[simple_query_string] query text missing"};
  if (reader.fields() == nullptr)
    return {};
  return boosted(reader.on_index([&] { return build(reader, options, flags); }), boost);
}

}  // namespace troupe
