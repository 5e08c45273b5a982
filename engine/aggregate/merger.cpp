#include "engine/aggregate/merger.hpp"

#include <limits>

#include "engine/aggregate/pipelines/pipeline.hpp"
#include "engine/base/error.hpp"

namespace troupe::aggregate {
namespace {

constexpr error_kind too_many_buckets{"too_many_buckets_exception", 400};

/// Without its children's, which were counted when they were made.
std::size_t own_bytes(const finished& result) noexcept {
  std::size_t bytes = sizeof result + result.members.size();
  for (const finished_bucket& bucket : result.buckets)
    bytes += sizeof bucket + bucket.label.size() + bucket.members.size();
  return bytes;
}

}  // namespace

void merge_scope::count_buckets(std::uint64_t more) {
  if (more <= max_buckets - buckets) {
    buckets += more;
    return;
  }
  throw error{too_many_buckets,
              "Trying to create too many buckets. Must be less than or equal to: [{}] but this "
              "number of buckets was exceeded. This limit can be set by changing the "
              "[search.max_buckets] cluster level setting.",
              max_buckets};
}

double merger::number(bucket_id /*owner*/, std::string_view /*property*/) {
  return std::numeric_limits<double>::quiet_NaN();
}

finished merger::result(bucket_id owner) {
  finished made = finish(owner);
  // Twice, because the reply's text will hold it again.
  search->memory.take(2 * own_bytes(made));
  if (made.type.empty())
    made.type = node->type;
  made.name = node->name;
  made.meta = node->meta;
  made.source = this;
  made.owner = owner;
  if (!node->pipelines.empty())
    run_parent_pipelines(node->pipelines, made, *search);
  return made;
}

std::vector<finished> merger::results_in(bucket_id bucket) {
  std::vector<finished> results;
  results.reserve(children.size() + node->pipelines.size());
  for (const std::unique_ptr<merger>& child : children)
    results.push_back(child->result(bucket));
  if (!node->pipelines.empty()) {
    search->memory.take(2 * node->pipelines.size() * sizeof(finished));
    run_sibling_pipelines(node->pipelines, results, *search);
  }
  return results;
}

void merger::seek_proof_in(std::span<const bucket_id> buckets, demands& out) {
  for (const std::unique_ptr<merger>& child : children)
    child->seek_proof(buckets, out);
}

std::unique_ptr<merger> make_mergers(const aggregation& node, merge_scope& scope) {
  std::unique_ptr<merger> made = node.make_merger(scope);
  made->node = &node;
  made->search = &scope;
  for (const std::unique_ptr<aggregation>& child : node.children)
    made->children.push_back(make_mergers(*child, scope));
  return made;
}

void add_partial(merger& target, schema::Partial::Reader partial, std::uint32_t shard,
                 std::span<const bucket_id> owners) {
  const auto on_shard = partial.getOwners();
  const auto children = partial.getChildren();
  partial_reader::expect(on_shard.size() == owners.size() &&
                         children.size() == target.children.size());
  partial_reader in{partial, shard};
  target.begin(in);
  for (unsigned place = 0; place < owners.size(); ++place) {
    in.begin_owner(on_shard[place]);
    target.add(owners[place], in);
  }
  for (unsigned child = 0; child < children.size(); ++child)
    add_partial(*target.children[child], children[child], shard, in.buckets());
}

}  // namespace troupe::aggregate
