#include "engine/aggregate/collector.hpp"

#include <algorithm>
#include <numeric>

#include "engine/aggregate/aggregation.hpp"

namespace troupe::aggregate {
namespace {

/// A generous guess at the fixed buffers of a collector and of its readers.
constexpr std::size_t bytes_per_collector = std::size_t{32} * 1024;

/// Moves `written` to `out`, followed by the sub-aggregations of the buckets that it names.
bool write_with_children(collector& source, const partial_writer& written,
                         std::span<const bucket_id> owners, shard_scope& shard,
                         schema::Partial::Builder out) {
  written.copy_to(out);
  out.setOwners(kj::arrayPtr(owners.data(), owners.size()));
  bool is_complete = written.is_complete();
  if (source.children.empty())
    return is_complete;
  source.prepare_children(written.buckets());
  auto partials = out.initChildren(static_cast<unsigned>(source.children.size()));
  for (unsigned child = 0; child < partials.size(); ++child)
    is_complete &=
        write_partial(*source.children[child], written.buckets(), shard, partials[child]);
  return is_complete;
}

}  // namespace

void collector::collect_run(doc_range docs, bucket_id owner) {
  std::array<doc_id, max_rows> listed;
  while (!docs.empty()) {
    // Batches end at multiples of their size, where the blocks of columns end too.
    const auto count = std::min<doc_id>(docs.size(), max_rows - docs.from % max_rows);
    std::iota(listed.begin(), listed.begin() + count, docs.from);
    collect({.docs = {listed.data(), count},
             .only_owner = owner,
             .owner_end = owner + 1,
             .is_consecutive = true});
    docs.from += count;
  }
}

void collector::refine(bucket_id /*owner*/, partial_reader& /*demand*/, partial_writer& /*out*/) {
  partial_reader::expect(false);
}

std::unique_ptr<collector> make_collectors(const aggregation& node, shard_scope& shard) {
  shard.memory.take(bytes_per_collector);
  std::unique_ptr<collector> made = node.make_collector(shard);
  for (const std::unique_ptr<aggregation>& child : node.children)
    made->children.push_back(make_collectors(*child, shard));
  return made;
}

bool write_partial(collector& source, std::span<const bucket_id> owners, shard_scope& shard,
                   schema::Partial::Builder out) {
  partial_writer written{shard.memory};
  source.describe(written);
  for (const bucket_id owner : owners) {
    shard.pace->step();
    source.write(owner, written);
  }
  return write_with_children(source, written, owners, shard, out);
}

bool write_refined(collector& source, schema::Partial::Reader demand, shard_scope& shard,
                   schema::Partial::Builder out) {
  partial_reader questions{demand, 0};
  partial_writer written{shard.memory};
  counted_vector<bucket_id> owners{shard.memory};
  source.describe(written);
  for (const bucket_id owner : demand.getOwners()) {
    shard.pace->step();
    owners.push_back(owner);
    questions.begin_owner(owner);
    source.refine(owner, questions, written);
  }
  return write_with_children(source, written, owners, shard, out);
}

}  // namespace troupe::aggregate
