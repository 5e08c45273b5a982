#include "engine/aggregate/significance/term_counting.hpp"

#include <limits>
#include <utility>

#include "engine/base/json_writer.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe::aggregate {

term_counting_collector::term_counting_collector(const aggregation& node,
                                                 const counted_field& field,
                                                 std::unique_ptr<term_supplier> source,
                                                 shard_scope& shard)
    : bucket_collector(shard),
      table_(shard.memory),
      source_(std::move(source)),
      selection_(field.selection, field.values, source_->kind(), node, shard.context.now) {
  if (!node.children.empty())
    hold_children_back();
}

void term_counting_collector::begin_segment(std::size_t index) {
  bucket_collector::begin_segment(index);
  source_->open(index);
}

void term_counting_collector::collect(const doc_rows& rows) {
  const auto number = [&](std::string_view term) {
    if (const term_index known = table_.find_term(term); known != term_buckets::no_term)
      return known;
    return selection_.accepts(term) ? table_.add_term(term) : term_buckets::no_term;
  };
  for (const row_term& found : source_->read(rows, number))
    put_row(rows, found.row, table_.add_bucket(rows.owner(found.row), found.term));
  flush(rows);
}

term_counting_merger::term_counting_merger(const aggregation& reader, const counted_field& field,
                                           merge_scope& scope)
    : scope_(scope), table_(scope.memory), counts_(scope.memory), printer_(field.values, reader) {}

void term_counting_merger::seek_proof(std::span<const bucket_id> owners, demands& out) {
  if (children.empty())
    return;
  counted_vector<bucket_id> shown{scope_.memory};
  for (const bucket_id owner : owners) {
    const std::vector<bucket_id> buckets = chosen(owner);
    shown.insert(shown.end(), buckets.begin(), buckets.end());
  }
  seek_proof_in(shown, out);
}

std::int64_t term_counting_merger::read_documents(partial_reader& in) {
  const std::int64_t count = in.integer();
  partial_reader::expect(count >= 0 && count <= std::numeric_limits<doc_id>::max());
  return count;
}

bucket_id term_counting_merger::read_bucket(bucket_id owner, partial_reader& in) {
  const std::string_view term = in.bytes();
  const bucket_id bucket = table_.add_bucket(owner, table_.add_term(term));
  counts_[bucket] += read_documents(in);
  return bucket;
}

finished_bucket term_counting_merger::finish_bucket(bucket_id bucket) {
  finished_bucket result{.doc_count = counts_.of(bucket), .children = results_in(bucket)};
  json_writer out{result.members};
  printer_.write_members(table_.term_in(bucket), out, result);
  return result;
}

}  // namespace troupe::aggregate
