#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/significance/term_buckets.hpp"
#include "engine/aggregate/significance/term_supplier.hpp"
#include "engine/aggregate/terms/term_printer.hpp"
#include "engine/aggregate/terms/term_selection.hpp"

// What `rare_terms` and the significant terms share: each counts all terms, and then chooses.
namespace troupe::aggregate {

struct counted_field {
  /// False unless the option is about the field's values, or is `include` or `exclude`.
  [[nodiscard]] bool read(const json_value& option) {
    return values.read(option) || selection.read(option);
  }

  void check() const {
    values.require_field();
    selection.check();
  }

  value_request values{};
  selection_request selection{};
};

/// Has a bucket for each term of each owner, and holds its children back.
class term_counting_collector : public bucket_collector {
public:
  void begin_segment(std::size_t index) final;
  void collect(const doc_rows& rows) override;
  void describe(partial_writer& out) final { source_->kind().write(out); }

protected:
  term_counting_collector(const aggregation& node, const counted_field& field,
                          std::unique_ptr<term_supplier> source, shard_scope& shard);

  term_buckets table_;
  std::unique_ptr<term_supplier> source_;

private:
  term_selection selection_;
};

class term_counting_merger : public merger {
public:
  void begin(partial_reader& in) final { printer_.add_kind(in); }
  void seek_proof(std::span<const bucket_id> owners, demands& out) final;

protected:
  term_counting_merger(const aggregation& reader, const counted_field& field, merge_scope& scope);

  /// The buckets that the reply shows, in order.
  [[nodiscard]] virtual std::vector<bucket_id> chosen(bucket_id owner) = 0;

  /// Reads a count of one shard's documents.
  [[nodiscard]] static std::int64_t read_documents(partial_reader& in);
  /// Reads a term and its count of documents, and adds that to the term's bucket.
  bucket_id read_bucket(bucket_id owner, partial_reader& in);
  /// With the results of its sub-aggregations.
  [[nodiscard]] finished_bucket finish_bucket(bucket_id bucket);
  /// Whether the field is in any index, or has a `missing`.
  [[nodiscard]] bool has_values() const noexcept { return printer_.has_values(); }
  [[nodiscard]] bool has_integers() const noexcept { return printer_.type() == "lterms"; }

  merge_scope& scope_;
  term_buckets table_;
  bucket_array<std::int64_t> counts_;

private:
  term_printer printer_;
};

}  // namespace troupe::aggregate
