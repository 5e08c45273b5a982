#include "actors/cluster/metadata_rebuilder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actors/cluster/metadata_records.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"
#include "actors/runtime/log.hpp"

namespace troupe {
namespace {

using copy_answer = wire<schema::MetadataCopy>;

constexpr error_kind cannot_rebuild{"illegal_state_exception", 409};
/// How long a node may take to notice what has become of the store.
constexpr std::chrono::seconds noticing_patience{5};
constexpr std::size_t page_bytes = 1 << 20;
/// More than the terms and assignments that a member which was left out can have seen since.
constexpr std::int64_t unseen_steps = 1000;

wire<schema::MetadataCopyRequest> request_for_copy(bool wants_entries,
                                                   const std::string& after_key) {
  message_builder<schema::MetadataCopyRequest> request;
  request->setWantsEntries(wants_entries);
  request->setAfterKey(after_key);
  return std::move(request).finish();
}

copy_answer page_of(const store_contents& contents, schema::MetadataCopyRequest::Reader request) {
  std::vector<const store_entry*> page;
  std::size_t bytes = 0;
  for (auto at = contents.upper_bound(as_view(request.getAfterKey()));
       request.getWantsEntries() && at != contents.end() && bytes < page_bytes; ++at) {
    if (!at->first.starts_with(keys::live_prefix)) {
      page.push_back(&at->second);
      bytes += at->second.value.size() + bytes_per_write;
    }
  }
  message_builder<schema::MetadataCopy> answer{bytes};
  answer->setRevision(revision_of(contents));
  auto entries = answer->initEntries(static_cast<unsigned>(page.size()));
  for (unsigned i = 0; i < entries.size(); ++i)
    encode_entry(entries[i], *page[i]);
  return std::move(answer).finish();
}

/// Ends every shard's term, so that none that a missing member knew of is used again.
void skip_unseen_terms(store_contents& contents) {
  for (auto& [key, entry] : contents) {
    if (!key.starts_with(keys::shard_prefix))
      continue;
    shard_placement placement = decode_placement(entry.value);
    placement.primary_term += unseen_steps;
    placement.last_assignment += unseen_steps;
    placement.granted = {};
    placement.successor.clear();
    entry.value = encode_placement(placement);
  }
}

}  // namespace

void metadata_rebuilder::give_copy(wire<schema::MetadataCopyRequest> request, copy_callback next) {
  // A copy that still follows a store could become newer than the one that is chosen.
  waits_.add([this] { return keeper_.standing() < store_standing::catching_up; }, noticing_patience,
             [this, request, next](bool has_let_go) {
               if (!has_let_go)
                 return next(error{cannot_rebuild, "its etcd still holds the cluster"});
               next(attempt([&] { return page_of(keeper_.accepted(), *request); }));
             });
}

void metadata_rebuilder::rebuild(bool is_forced, rebuild_callback next) {
  if (!keeper_.state()->origin().is_clustered)
    throw error(errors::illegal_argument, "a single node has no etcd to rebuild");
  if (current_)
    throw error(cannot_rebuild, "the metadata is already being rebuilt");
  current_.emplace(attempt_state{is_forced, std::move(next)});
  waits_.add([this] { return keeper_.standing() == store_standing::empty; }, noticing_patience,
             [this](bool /*is_empty*/) { step([this] { ask_members(); }); });
}

void metadata_rebuilder::step(const std::function<void()>& work) {
  if (const auto result = attempt(work); !result.ok())
    std::exchange(current_, std::nullopt)->next(result.failure());
}

void metadata_rebuilder::check_store_is_empty() const {
  if (keeper_.standing() == store_standing::empty)
    return;
  if (keeper_.standing() >= store_standing::catching_up)
    throw error(cannot_rebuild, "etcd holds this cluster's metadata, so there is none to rebuild");
  throw error{keeper_.trouble().value()};
}

void metadata_rebuilder::ask_members() {
  check_store_is_empty();
  const cluster_state& state = *keeper_.state();
  current_->revisions[state.own_id()];
  for (const member_ptr& node : state.members())
    current_->revisions[node->id];
  for (auto& each : current_->revisions) {
    ask_from(self_, peers_.to<metadata_actor>(each.first), caf::infinite,
             request_for_copy(false, ""),
             [this, revision = &each.second](outcome<copy_answer> answer) {
               *revision = attempt([&] { return answer.value()->getRevision(); });
               if (std::ranges::all_of(current_->revisions,
                                       [](const auto& other) { return other.second.has_value(); }))
                 step([this] { choose_source(); });
             });
  }
}

void metadata_rebuilder::choose_source() {
  current_->source = keeper_.state()->own_id();
  std::uint64_t newest = current_->revisions.at(current_->source)->value();
  for (auto& [id, revision] : current_->revisions) {
    if (revision->ok() && revision->value() > newest) {
      newest = revision->value();
      current_->source = id;
    }
  }
  fetch_page();
}

void metadata_rebuilder::fetch_page() {
  const store_contents& so_far = current_->contents;
  ask_from(self_, peers_.to<metadata_actor>(current_->source), caf::infinite,
           request_for_copy(true, so_far.empty() ? "" : so_far.rbegin()->first),
           [this](outcome<copy_answer> answer) {
             step([&] {
               const auto page = *answer.value();
               if (page.getRevision() != current_->revisions.at(current_->source)->value())
                 throw error(cannot_rebuild, "a node's copy changed meanwhile; try again");
               for (const auto entry : page.getEntries())
                 apply_entry(current_->contents, decode_entry(entry));
               page.getEntries().size() == 0 ? write() : fetch_page();
             });
           });
}

void metadata_rebuilder::write() {
  store_contents& contents = current_->contents;
  metadata_rebuilt result{};
  std::vector<std::string> excuses;
  for (const auto& [key, entry] : contents) {
    if (!key.starts_with(keys::node_prefix))
      continue;
    const member node = decode_member(entry.value);
    if (node.id == current_->source)
      result.source = node.name;
    const auto asked = current_->revisions.find(node.id);
    if (asked != current_->revisions.end() && asked->second->ok())
      continue;
    result.missing.push_back(node.name);
    excuses.push_back(fmt::format("[{}] ({})", node.name,
                                  asked == current_->revisions.end()
                                      ? "this node does not know it; ask another"
                                      : asked->second->failure().reason()));
  }
  if (!excuses.empty() && !current_->is_forced)
    throw error(cannot_rebuild,
                "no copy of the metadata came from {}; start every member, or add [force=true] to "
                "rebuild without what only they knew",
                fmt::join(excuses, ", "));
  if (!excuses.empty())
    skip_unseen_terms(contents);

  contents[keys::founding].value = encode_founding(revision_of(contents));
  cluster_globals globals = decode_globals(contents[keys::cluster].value);
  result.epoch = ++globals.epoch;
  contents[keys::cluster].value = encode_globals(globals);
  check_store_is_empty();
  keeper_.seed(contents, [this, result](outcome<bool> seeded) {
    step([&] {
      if (!seeded.value())
        throw error(cannot_rebuild, "another node wrote to etcd meanwhile");
      log_info(fmt::format("rebuilt the metadata in etcd from the copy of [{}]", result.source));
      waits_.add([this] { return !keeper_.trouble(); }, noticing_patience,
                 [this, result](bool /*follows*/) {
                   std::exchange(current_, std::nullopt)->next(result);
                 });
    });
  });
}

}  // namespace troupe
