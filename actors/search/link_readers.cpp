#include "actors/search/link_readers.hpp"

#include <caf/send.hpp>

#include "actors/shard/reader.hpp"

namespace troupe {
namespace {

void end_all(const std::vector<reader_actor>& readers) {
  for (const reader_actor& reader : readers)
    caf::anon_send_exit(reader, caf::exit_reason::user_shutdown);
}

}  // namespace

link_readers::link_readers(const node_context& node, links& peers, const shard_directory& shards,
                           held_views& holds)
    : node_(node), shards_(shards), holds_(holds) {
  const auto by_target = [this](const auto& request, link_id link) {
    return reader_for(link, request.details->getTarget().getContext());
  };
  const auto by_context = [this](const auto& request, link_id link) {
    return reader_for(link, request->getContext());
  };
  peers.route<can_match_request>(by_target);
  peers.route<statistics_request>(by_target);
  peers.route<groups_request>(by_target);
  peers.route<query_request>(by_target);
  peers.route<refine_request>(by_target);
  peers.route<wire<schema::FetchRequest>>(by_context);
  peers.route<wire<schema::ReleaseRequest>>(by_context);
  peers.route<wire<schema::HoldsRequest>>(by_context);
  peers.subscribe([this](const link_event& event) { on_event(event); });
}

void link_readers::stop() {
  const std::scoped_lock lock{mutex_};
  for (const auto& [link, readers] : std::exchange(readers_, {}))
    end_all(readers);
}

reader_actor link_readers::reader_for(link_id link, schema::ContextId::Reader context) {
  const std::scoped_lock lock{mutex_};
  const auto found = readers_.find(link);
  if (found == readers_.end())
    throw error{errors::unanswered, "the node is stopping, or has dropped the link"};
  reader_actor& reader = found->second[context.getOwner() % found->second.size()];
  if (!reader)
    reader = spawn_reader(node_, shards_, {}, &holds_);
  return reader;
}

void link_readers::on_event(const link_event& event) {
  const std::scoped_lock lock{mutex_};
  if (event.is_made)
    readers_[event.link].resize(node_.jobs.parallelism());
  else if (const auto lost = readers_.extract(event.link))
    end_all(lost.mapped());
}

}  // namespace troupe
