#include "actors/jobs/bulk_routing.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "actors/cluster/blocks.hpp"
#include "actors/cluster/document_route.hpp"
#include "actors/cluster/resolve.hpp"
#include "actors/jobs/write_forwarder.hpp"
#include "engine/base/units.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

using schema::WriteKind;

/// Ids of 20 characters: the time, 48 random bits and a counter. Those of one request share a
/// prefix, which keeps them small in a segment.
class id_generator {
public:
  explicit id_generator(const node_context& context) : context_(context) {}

  [[nodiscard]] std::string next() {
    constexpr std::uint64_t ids_per_prefix = 1 << 24;
    if (count_ % ids_per_prefix == 0) {
      put(0, 6, static_cast<std::uint64_t>(context_.wall_millis()));
      put(6, 6, context_.random());
    }
    put(12, 3, count_++);
    return absl::WebSafeBase64Escape({bytes_.data(), bytes_.size()});
  }

private:
  void put(std::size_t offset, std::size_t size, std::uint64_t number) {
    for (; size > 0; number >>= 8)
      bytes_.at(offset + --size) = static_cast<char>(number);
  }

  const node_context& context_;
  std::array<char, 15> bytes_{};
  std::uint64_t count_ = 0;
};

std::int64_t copies_required_by(const bulk& work, const index_state& index) {
  return copies_required(work.wait_for_active_shards.empty()
                             ? index.settings.text("index.write.wait_for_active_shards", "1")
                             : work.wait_for_active_shards,
                         index.replicas);
}

std::int64_t active_copies(const cluster_state& state, const index_state& index,
                           std::uint32_t number) {
  return std::ranges::count_if(
      state.placement(index.uuid, number).copies,
      [&](const shard_copy& copy) { return state.is_active(index, copy); });
}

void write_operation(schema::WriteOperation::Builder out, const document_write& write) {
  out.setKind(write.kind);
  out.setId(as_data(write.id ? std::string_view{*write.id} : ""));
  out.setGeneratedId(write.generated_id);
  if (!write.routing.empty())
    out.setRouting(as_data(write.routing));
  out.setSource(as_data(write.source));
  out.setVersionType(write.version_type);
  out.setVersion(write.version.value_or(0));
  out.setIfSeqNo(write.if_seq_no.value_or(0));
  out.setIfPrimaryTerm(write.if_primary_term);
  if (write.kind != WriteKind::UPDATE)
    return;
  out.setUpsert(as_data(write.doc_as_upsert ? write.source : write.upsert));
  out.setDetectNoop(write.detect_noop);
  out.setReturnSource(write.returned_source && write.returned_source->enabled);
}

message<schema::WriteRequest> make_request(const bulk& work, const shard_batch& batch,
                                           const node_context& context) {
  constexpr std::size_t bytes_per_operation = 96;
  std::size_t bytes = 2 * bytes_per_operation;
  for (const std::uint32_t place : batch.writes) {
    const document_write& write = work.writes[place];
    bytes += bytes_per_operation + (write.id ? write.id->size() : 0) + write.routing.size() +
             write.source.size() + (write.doc_as_upsert ? write.source : write.upsert).size();
  }
  message_builder<schema::WriteRequest> request{bytes};
  request->initShard().setIndexUuid(batch.index->uuid);
  request->getShard().setNumber(batch.number);
  request->setRequestId(context.random());
  request->setPrimaryTerm(work.state->placement(batch.index->uuid, batch.number).primary_term);
  if (work.state->origin().is_clustered)
    request->setStamp(context.wall_millis());
  request->setRefresh(work.refresh);
  auto operations = request->initOperations(static_cast<unsigned>(batch.writes.size()));
  for (unsigned i = 0; i < operations.size(); ++i)
    write_operation(operations[i], work.writes[batch.writes[i]]);
  return std::move(request).finish();
}

class bulk_router {
public:
  bulk_router(bulk& work, const std::vector<std::shared_ptr<const error>>& refusals,
              const node_context& context)
      : work_(work), ids_(context) {
    for (std::size_t i = 0; i < work.names.size(); ++i)
      destinations_.push_back(resolve(work.names[i], refusals[i]));
  }

  void route(std::uint32_t place) {
    document_write& write = work_.writes[place];
    if (write.failure || !write.name)
      return;
    const destination& to = destinations_[*write.name];
    if (write.require_alias && write.kind != WriteKind::DELETE && !to.is_alias)
      throw no_such_alias(work_.names[*write.name]);
    write.index = to.target.index.get();
    write.failure = to.refusal;
    if (write.failure)
      return;
    if (!write.id) {
      write.id = ids_.next();
      write.generated_id = true;
    }
    if (to.target.alias != nullptr)
      write.routing = std::string{to.target.routing(write.routing)};
    check_routing(*write.index, *write.id, write.routing);
    const std::uint32_t number = write.index->routing.shard_of(*write.id, write.routing);
    std::size_t& batch = (*to.batch_of_shard)[number];
    if (batch == no_batch) {
      batch = batches_.size();
      batches_.push_back({write.index, number});
    }
    batches_[batch].writes.push_back(place);
  }

  [[nodiscard]] std::vector<shard_batch> take_batches() { return std::move(batches_); }

private:
  static constexpr std::size_t no_batch = -1;

  struct destination {
    bool is_alias = false;
    document_target target{};
    std::shared_ptr<const error> refusal{};
    /// Shared by the names of one index, so that its writes keep their order.
    std::vector<std::size_t>* batch_of_shard = nullptr;
  };

  static error no_such_alias(const std::string& name) {
    return error{errors::index_not_found,
                 "no such index [{0}] and [require_alias] request flag is [true] and [{0}] is not "
                 "an alias",
                 name}
        .with("index", name)
        .with("index_uuid", "_na_");
  }

  destination resolve(const std::string& name, const std::shared_ptr<const error>& not_created) {
    destination to{work_.state->find_alias(name) != nullptr};
    try {
      to.target = resolve_for_write(*work_.state, name);
      if (!to.target.index)
        throw not_created ? error{*not_created} : no_such_index(name);
      const index_state& index = *to.target.index;
      check_blocks(*work_.state, index, index_access::write);
      std::ignore = copies_required_by(work_, index);
      to.batch_of_shard =
          &batches_by_index_.try_emplace(&index, index.routing.shards, no_batch).first->second;
    } catch (const error& refusal) {
      to.refusal = std::make_shared<error>(refusal);
    }
    return to;
  }

  bulk& work_;
  id_generator ids_;
  std::vector<destination> destinations_;
  std::map<const index_state*, std::vector<std::size_t>> batches_by_index_;
  std::vector<shard_batch> batches_;
};

}  // namespace

std::vector<std::uint32_t> names_to_create(const bulk& work, const cluster_state& state) {
  std::vector<bool> is_missing;
  for (const std::string& name : work.names)
    is_missing.push_back(!state.find(name) && state.find_alias(name) == nullptr);
  std::vector<std::uint32_t> places;
  if (std::find(is_missing.begin(), is_missing.end(), true) == is_missing.end())
    return places;
  for (const document_write& write : work.writes) {
    // A delete with an external version must leave its tombstone.
    const bool creates = write.kind == WriteKind::DELETE
                             ? write.version_type != schema::VersionType::INTERNAL
                             : !write.require_alias;
    if (creates && !write.failure && write.name && is_missing[*write.name]) {
      is_missing[*write.name] = false;
      places.push_back(*write.name);
    }
  }
  return places;
}

std::int64_t copies_required(std::string_view count, std::uint32_t replicas) {
  if (count == "all")
    return std::int64_t{replicas} + 1;
  auto number = attempt([&] { return parse_integer(count, "wait_for_active_shards"); });
  if (!number.ok())
    throw error{errors::illegal_argument, "cannot parse ActiveShardCount[{}]", count};
  if (number.value() < 0)
    throw error{errors::illegal_argument, "shard count cannot be a negative value"};
  return number.value();
}

std::optional<error> lack_of_copies(const bulk& work, const shard_batch& batch,
                                    const cluster_state& state) {
  const index_ptr index = state.find_by_uuid(batch.index->uuid);
  const std::int64_t needed = index ? copies_required_by(work, *index) : 0;
  // The primary is waited for in any case, by whoever forwards the writes.
  if (needed <= 1 || index->closed)
    return std::nullopt;
  const std::int64_t active = active_copies(state, *index, batch.number);
  if (active >= needed)
    return std::nullopt;
  return error{errors::unavailable_shards,
               "[{0}][{1}] Not enough active copies to meet shard count of [{2}] (have {3}, needed "
               "{2}). Timeout: [{4}ms]",
               index->name,
               batch.number,
               needed,
               active,
               std::chrono::duration_cast<std::chrono::milliseconds>(work.timeout).count()};
}

std::vector<shard_batch> route_writes(bulk& work,
                                      const std::vector<std::shared_ptr<const error>>& refusals,
                                      const node_context& context) {
  bulk_router router{work, refusals, context};
  for (std::uint32_t place = 0; place < work.writes.size(); ++place) {
    try {
      router.route(place);
    } catch (const error& refusal) {
      work.writes[place].failure = std::make_shared<error>(refusal);
    }
  }
  std::vector<shard_batch> batches = router.take_batches();
  for (shard_batch& batch : batches)
    batch.request = make_request(work, batch, context);
  return batches;
}

error in_shard(error failure, const index_state& index, std::uint32_t number) {
  return std::move(failure)
      .with("index", index.name)
      .with("shard", std::to_string(number))
      .with("index_uuid", index.uuid);
}

}  // namespace troupe
