#include "engine/aggregate/significance/term_supplier.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include <absl/container/flat_hash_set.h>

#include "engine/aggregate/terms/term_key.hpp"
#include "engine/aggregate/values.hpp"
#include "engine/analysis/analyzer.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/index/segment.hpp"
#include "engine/mapping/field_listing.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/mapping/source_path.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::array term_families{value_family::keyword, value_family::number, value_family::date,
                                   value_family::boolean, value_family::ip};

class column_term_supplier final : public term_supplier {
public:
  column_term_supplier(const value_request& request, const aggregation& reader, shard_scope& shard)
      : values_(request, reader, term_families, shard),
        by_ordinal_(shard.memory),
        found_(shard.memory) {
    if (kind().has_values && kind().is_fractional())
      throw error{errors::illegal_argument,
                  "[{}] aggregation does not support floating point fields such "
                  "as [{}]",
                  reader.type, request.field};
  }

  [[nodiscard]] const value_kind& kind() const noexcept override { return values_.kind(); }

  void open(std::size_t segment) override {
    values_.open(segment);
    if (kind().has_terms())
      by_ordinal_.assign(values_.ordinal_end(), unseen);
  }

  std::span<const row_term> read(const doc_rows& rows, numbering number) override {
    const row_values<std::int64_t> keys = values_.distinct_keys(rows);
    const bool has_ordinals = kind().has_terms();
    found_.clear();
    for (std::size_t place = 0; place < keys.values.size(); ++place) {
      const std::int64_t key = keys.values[place];
      const row_term next{static_cast<std::uint32_t>(keys.row(place)),
                          has_ordinals ? number_of_ordinal(key, number) : number_of(key, number)};
      // Dates that differ by less than a millisecond are one term.
      const bool repeats =
          !found_.empty() && found_.back().row == next.row && found_.back().term == next.term;
      if (next.term != term_buckets::no_term && !repeats)
        found_.push_back(next);
    }
    return found_;
  }

private:
  static constexpr term_index unseen = term_buckets::no_term - 1;

  term_index number_of_ordinal(std::int64_t ordinal, numbering number) {
    term_index& known = by_ordinal_[static_cast<std::size_t>(ordinal)];
    if (known == unseen)
      known = number(values_.term(static_cast<std::uint32_t>(ordinal)));
    return known;
  }

  term_index number_of(std::int64_t key, numbering number) {
    const bool is_date = kind().family == value_family::date;
    encoded_.clear();
    term_number::of_key(kind(), is_date ? kind().millis_of(key) : key).encode(encoded_);
    return number(encoded_);
  }

  std::string encoded_;
  value_reader values_;
  counted_vector<term_index> by_ordinal_;
  counted_vector<row_term> found_;
};

/// Spots runs of tokens that it was shown before, by their hashes.
class passage_spotter {
public:
  explicit passage_spotter(memory_account& memory) : memory_(memory) {}

  /// Removes the tokens that are part of such a run.
  void drop_repeats(token_list& text) {
    std::vector<token>& tokens = text.tokens;
    std::vector<std::uint64_t> hashes;
    hashes.reserve(tokens.size());
    for (const token& each : tokens)
      hashes.push_back(std::hash<std::string_view>{}(text.term(each)));
    std::size_t kept = 0;
    std::size_t repeat_end = 0;
    for (std::size_t first = 0; first < tokens.size(); ++first) {
      if (first + run_length <= tokens.size() && was_seen({&hashes[first], run_length}))
        repeat_end = first + run_length;
      if (first >= repeat_end)
        tokens[kept++] = tokens[first];
    }
    tokens.resize(kept);
  }

private:
  static constexpr std::size_t run_length = 6;

  bool was_seen(std::span<const std::uint64_t> run) {
    std::uint64_t hash = 0;
    for (const std::uint64_t each : run)
      hash = (hash ^ each) * 0x9E37'79B9'7F4A'7C15;
    if (!seen_.insert(hash).second)
      return true;
    memory_.take(3 * sizeof hash);
    return false;
  }

  memory_account& memory_;
  absl::flat_hash_set<std::uint64_t> seen_;
};

class text_term_supplier final : public term_supplier {
public:
  text_term_supplier(const field_mapping* field, const text_options& options, shard_scope& shard)
      : shard_(shard),
        field_(field),
        paths_(options.source_fields),
        drops_duplicates_(options.drops_duplicates),
        spotter_(shard.memory),
        found_(shard.memory) {
    kind_.has_values = kind_.is_mapped = field != nullptr;
    if (field != nullptr && paths_.empty())
      for (const field_mapping* origin : source_fields_of(shard.fields, *field))
        paths_.push_back(origin->name);
  }

  [[nodiscard]] const value_kind& kind() const noexcept override { return kind_; }

  void open(std::size_t segment) override {
    segment_ = &shard_.documents.segments()[segment].data();
  }

  std::span<const row_term> read(const doc_rows& rows, numbering number) override {
    found_.clear();
    if (field_ == nullptr)
      return found_;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      // A document may come once for each of several owners.
      if (row == 0 || rows.docs[row] != rows.docs[row - 1])
        analyze(rows.docs[row], number);
      for (const term_index term : terms_)
        if (term != term_buckets::no_term)
          found_.push_back({row, term});
    }
    return found_;
  }

private:
  /// Fills `terms_`.
  void analyze(doc_id doc, numbering number) {
    shard_.pace->step();
    terms_.clear();
    if (segment_->nested() && segment_->nested()->contains(doc))
      return;
    const std::string_view source = segment_->load(doc, buffer_).source;
    if (source.empty())
      return;
    const json_value& root = parsed_.parse(source);
    for (const std::string& path : paths_)
      for (const json_value* value : scalars_at(root, path))
        add_terms(value->text(), number);
    std::ranges::sort(terms_);
    terms_.erase(std::unique(terms_.begin(), terms_.end()), terms_.end());
  }

  void add_terms(std::string_view text, numbering number) {
    if (!field_->index_analyzer) {
      terms_.push_back(field_->normalizer ? number(field_->normalizer->normalize(text))
                                          : number(text));
      return;
    }
    field_->index_analyzer->analyze(text, tokens_);
    if (drops_duplicates_)
      spotter_.drop_repeats(tokens_);
    for (const token& each : tokens_.tokens)
      terms_.push_back(number(tokens_.term(each)));
  }

  shard_scope& shard_;
  const field_mapping* field_;
  value_kind kind_;
  std::vector<std::string> paths_;
  bool drops_duplicates_;
  passage_spotter spotter_;
  const segment* segment_ = nullptr;
  std::string buffer_;
  json_document parsed_;
  token_list tokens_;
  std::vector<term_index> terms_;
  counted_vector<row_term> found_;
};

}  // namespace

std::unique_ptr<term_supplier> column_terms(const value_request& request, const aggregation& reader,
                                            shard_scope& shard) {
  return std::make_unique<column_term_supplier>(request, reader, shard);
}

std::unique_ptr<term_supplier> text_terms(std::string_view field, const text_options& options,
                                          shard_scope& shard) {
  const field_mapping* found = shard.fields.find(field);
  if (found != nullptr &&
      ((found->type != field_type::text && found->type != field_type::keyword) ||
       !found->term_prefix.empty()))
    throw error{errors::illegal_argument,
                "Field [{}] has no analyzer, but SignificantText requires an analyzed field",
                field};
  return std::make_unique<text_term_supplier>(found, options, shard);
}

}  // namespace troupe::aggregate
