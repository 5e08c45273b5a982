#include "engine/index/field_inverter.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/error.hpp"
#include "engine/index/term_table.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {
namespace {

/// Positions stop growing here, so that a document of very many values cannot overflow them.
constexpr std::uint64_t max_position = no_doc;

/// Inverts in two passes. The first turns text into term numbers, document by document. The second
/// is a counting sort by term, which leaves each term's occurrences in one run, in order.
class inverter {
public:
  inverter(const field_mapping& field, std::span<const pending_value> values, doc_id segment_docs)
      : field_(field), values_(values), segment_docs_(segment_docs) {}

  void write_terms(field_writer& out) {
    number_tokens();
    const std::vector<std::uint32_t> order = terms_.sorted();
    sort_by_term(order);
    out.begin_terms(norms());
    ordinals_.resize(order.size());
    std::size_t first = 0;
    for (std::uint32_t ordinal = 0; ordinal < order.size(); ++ordinal) {
      const std::uint32_t term = order[ordinal];
      write_list({&by_term_[first], ends_[term] - first}, out);
      out.end_term(terms_.term(term));
      ordinals_[term] = ordinal;
      first = ends_[term];
    }
    out.end_terms();
  }

  /// Needs `write_terms` first, and a field in which each value is one token.
  [[nodiscard]] std::int64_t ordinal_of_value(std::size_t index) const noexcept {
    return ordinals_[tokens_[index].term];
  }

private:
  struct numbered_token {
    std::uint32_t term;
    std::uint32_t position;
  };
  struct occurrence {
    doc_id doc;
    std::uint32_t position;
  };
  struct document {
    doc_id doc;
    std::uint32_t length;
    std::size_t tokens_end;
  };

  void number_tokens() {
    tokens_.reserve(expected_tokens());
    std::uint64_t position = 0;
    for (const pending_value& value : values_) {
      if (documents_.empty() || documents_.back().doc != value.doc) {
        documents_.push_back({value.doc, 0, 0});
        position = 0;
      }
      if (field_.index_analyzer) {
        add_text({value.text, value.text_size}, position);
        position += std::uint64_t{analyzed_.position_count} + field_.position_gap;
      } else {
        analyzed_.bytes.assign(value.text, value.text_size).append(token_list::slack, '\0');
        add_token(terms_.prepare({analyzed_.bytes.data(), value.text_size}), position++);
        ++documents_.back().length;
      }
      documents_.back().tokens_end = tokens_.size();
    }
  }

  [[nodiscard]] std::size_t expected_tokens() const noexcept {
    constexpr std::size_t bytes_per_token = 5;
    std::size_t tokens = values_.size();
    if (field_.index_analyzer)
      for (const pending_value& value : values_)
        tokens += value.text_size / bytes_per_token;
    return tokens;
  }

  /// The text passed these checks before its write was acknowledged. But a log may be replayed
  /// after the analyzer has changed, and then the document counts for more than its terms.
  void analyze(std::string_view text) {
    try {
      field_.index_analyzer->analyze(text, analyzed_);
    } catch (const error& failure) {
      if (!failure.is(errors::illegal_argument))
        throw;
      analyzed_ = {};
    }
    if (field_.index_analyzer->longest_term() > max_term_bytes)
      std::erase_if(analyzed_.tokens,
                    [](const token& each) { return each.term_size > max_term_bytes; });
  }

  void add_text(std::string_view text, std::uint64_t first_position) {
    analyze(text);
    const std::vector<token>& tokens = analyzed_.tokens;
    hashed_.resize(std::max(hashed_.size(), tokens.size()));
    for (std::size_t i = 0; i < tokens.size(); ++i)
      hashed_[i] = terms_.prepare(analyzed_.term(tokens[i]));
    std::uint32_t stacked = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      add_token(hashed_[i], first_position + tokens[i].position);
      stacked += i > 0 && tokens[i].position == tokens[i - 1].position ? 1 : 0;
    }
    documents_.back().length += static_cast<std::uint32_t>(tokens.size()) -
                                (field_.similarity.discount_overlaps ? stacked : 0);
  }

  void add_token(const term_table::hashed_term& term, std::uint64_t position) {
    tokens_.push_back(
        {terms_.number_of(term), static_cast<std::uint32_t>(std::min(position, max_position))});
  }

  void sort_by_term(const std::vector<std::uint32_t>& order) {
    ends_.resize(order.size());
    for (const numbered_token& token : tokens_)
      ++ends_[token.term];
    std::uint32_t start = 0;
    for (const std::uint32_t term : order)
      start += std::exchange(ends_[term], start);
    by_term_ = std::make_unique_for_overwrite<occurrence[]>(tokens_.size());
    std::size_t index = 0;
    for (const document& each : documents_)
      for (; index < each.tokens_end; ++index)
        by_term_[ends_[tokens_[index].term]++] = {each.doc, tokens_[index].position};
  }

  [[nodiscard]] std::vector<std::uint8_t> norms() const {
    if (!field_.layout.norms)
      return {};
    std::vector<std::uint8_t> norms(segment_docs_);
    std::vector<doc_id> last_seen_in(terms_.size(), no_doc);
    std::size_t index = 0;
    for (const document& each : documents_) {
      std::uint32_t length = each.length;
      if (field_.layout.postings == postings_detail::documents)  // Lucene counts distinct terms.
        for (length = 0; index < each.tokens_end; ++index)
          length += std::exchange(last_seen_in[tokens_[index].term], each.doc) != each.doc ? 1 : 0;
      norms[each.doc] = encode_norm(length);
    }
    return norms;
  }

  void write_list(std::span<const occurrence> occurrences, field_writer& out) const {
    std::size_t docs = 1;
    for (std::size_t i = 1; i < occurrences.size(); ++i)
      docs += occurrences[i].doc != occurrences[i - 1].doc ? 1 : 0;
    out.begin_term(docs);
    const bool counted = field_.layout.postings >= postings_detail::frequencies;
    for (std::size_t first = 0, end = 0; first < occurrences.size(); first = end) {
      const doc_id doc = occurrences[first].doc;
      for (end = first + 1; end < occurrences.size() && occurrences[end].doc == doc;)
        ++end;
      if (auto* positions = out.add_posting(doc, counted ? static_cast<doc_id>(end - first) : 1))
        for (std::size_t i = first; i < end; ++i)
          *positions++ = occurrences[i].position;
    }
  }

  const field_mapping& field_;
  std::span<const pending_value> values_;
  doc_id segment_docs_;

  token_list analyzed_;
  std::vector<term_table::hashed_term> hashed_;
  term_table terms_;
  std::vector<numbered_token> tokens_;
  std::vector<document> documents_;
  /// For each term, where its run in `by_term_` ends.
  std::vector<std::uint32_t> ends_;
  std::unique_ptr<occurrence[]> by_term_;
  std::vector<std::uint32_t> ordinals_;
};

/// Visits each document's values in ascending order, without repeats if they are ordinals.
template <class ValueAt>
void visit_in_order(std::span<const pending_value> values, bool distinct, ValueAt value_at,
                    value_visitor visit) {
  std::vector<std::int64_t> own;
  for (std::size_t i = 0; i < values.size(); ++i) {
    own.push_back(value_at(i));
    if (i + 1 < values.size() && values[i + 1].doc == values[i].doc)
      continue;
    if (own.size() > 1) {
      std::sort(own.begin(), own.end());
      if (distinct)
        own.erase(std::unique(own.begin(), own.end()), own.end());
    }
    for (const std::int64_t value : own)
      visit(values[i].doc, value);
    own.clear();
  }
}

}  // namespace

void invert_field(const field_mapping& field, std::span<const pending_value> values,
                  doc_id segment_docs, field_writer& out) {
  doc_bitset present{segment_docs};
  for (const pending_value& value : values)
    present.insert(value.doc);
  out.write_present(present);

  inverter inverted{field, values, segment_docs};
  if (field.layout.postings != postings_detail::none)
    inverted.write_terms(out);
  if (field.layout.column == column_kind::none)
    return;
  const bool ordinals = field.layout.column == column_kind::ordinals;
  const auto value_at = [&](std::size_t index) {
    return ordinals ? inverted.ordinal_of_value(index) : values[index].number;
  };
  out.write_values([&](value_visitor visit) { visit_in_order(values, ordinals, value_at, visit); });
}

}  // namespace troupe
