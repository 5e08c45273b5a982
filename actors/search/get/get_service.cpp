#include "actors/search/get/get_service.hpp"

#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"
#include "actors/search/failures.hpp"
#include "actors/search/get/actors.hpp"
#include "actors/shard/read_leases.hpp"
#include "actors/shard/shard_directory.hpp"

namespace troupe {
namespace {

using enum read_preference::kind;

constexpr std::size_t max_answer_bytes = std::size_t{512} << 20;

}  // namespace

void check_answer_size(std::size_t bytes) {
  if (bytes > max_answer_bytes)
    throw error{errors::illegal_argument,
                "the answer to an mget may take at most [{}] bytes; ask for fewer documents",
                max_answer_bytes};
}

get_service::get_service(const node_context& node, links& peers, const cluster_service& cluster,
                         const read_leases& leases, const shard_directory& shards,
                         copy_chooser& chooser)
    : around_{node, peers, cluster, leases, shards, chooser} {
  peers.route<wire<schema::GetRequest>>(
      [this](const wire<schema::GetRequest>&, link_id) { return spawn_getter(around_); });
}

std::optional<document_answer> get_service::read_here(const routed_get& get,
                                                      const get_options& options) const {
  const read_preference::kind asked = options.preference.what;
  if (options.refresh || (asked != none && asked != local && asked != only_local))
    return std::nullopt;
  // The lease vouches only for a copy that was found before it was checked.
  const auto copy = around_.shards.find(get.index->uuid, get.shard);
  if (!copy || !around_.leases.covers(get.index->uuid, get.shard) ||
      (!options.realtime && copy->begin_search()))
    return std::nullopt;
  auto answer = attempt(
      [&] { return read_document(copy->store(), get.index->name, get.wanted, options.realtime); });
  if (!answer.ok() && !is_clients_error(answer.failure()))
    return std::nullopt;
  return std::move(answer.value());
}

void get_service::read(std::vector<routed_get> gets, get_options options,
                       callback<document_answers> next) const {
  if (options.preference.what == none)
    options.preference.what = local;
  ask(spawn_gatherer(around_), get_order{std::move(gets), std::move(options)},
      [next = std::move(next)](outcome<get_report> report) mutable {
        next(attempt([&] { return std::move(report.value().answers); }));
      });
}

}  // namespace troupe
