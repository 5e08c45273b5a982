#include "actors/cluster/metadata_editor.hpp"

#include "actors/runtime/actor.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_tasks = 10'000;

/// A write asks for these, and needs only that this node's state allow it.
bool is_for_a_write(schema::MetadataChange::Reader request) {
  return request.isDynamicMapping() || request.isAutoCreateIndex();
}

}  // namespace

void metadata_editor::submit(message<schema::MetadataChange> request, edit_callback next) {
  if (tasks_.size() >= max_tasks)
    throw error(errors::rejected, "{} changes to the metadata are already waiting", max_tasks);
  const auto deadline = context_.now() + std::chrono::milliseconds{request->getRetryMillis()};
  tasks_.push_back({std::move(request), std::move(next), deadline});
  if (tasks_.size() == 1)
    attempt_first();
}

void metadata_editor::attempt_first() {
  const task& first = tasks_.front();
  run_job(
      self_, context_.jobs, job_kind::sync,
      [state = keeper_.state(), &context = context_, request = first.request,
       finished = first.finished] { return prepare_edit(*state, context, *request, finished); },
      [this, conditions = guards()](outcome<prepared_edit> prepared) {
        commit(conditions, std::move(prepared));
      });
}

std::vector<store_commit::condition> metadata_editor::guards() const {
  const auto request = *tasks_.front().request;
  std::string depends_on = keys::catalog;
  if (request.isDynamicMapping())
    depends_on = keys::index(as_view(request.getTarget()));
  else if (request.isForgetNode())
    depends_on = keys::revision;
  return {keeper_.unchanged(std::move(depends_on)),
          keeper_.unchanged(keys::receipt(keeper_.state()->own_id()))};
}

void metadata_editor::commit(std::vector<store_commit::condition> conditions,
                             outcome<prepared_edit> prepared) {
  task& first = tasks_.front();
  if (!prepared.ok() || prepared.value().writes.empty()) {
    const auto result = attempt([&] { return prepared.value().names; });
    if (is_for_a_write(*first.request))
      return finish(result);
    // A refusal, or finding nothing to do, holds only if the state was the latest.
    return keeper_.commit({std::move(conditions), {}}, [this, result](outcome<bool> confirmed) {
      confirmed.ok() && confirmed.value() ? finish(result) : retry(confirmed);
    });
  }
  store_commit changes{std::move(conditions), std::exchange(prepared.value().writes, {})};
  first.sent = std::move(prepared.value());
  if (first.receipt.empty())
    first.receipt = context_.random_uuid();
  changes.writes.push_back({keys::catalog, keys::mark});
  changes.writes.push_back({keys::receipt(keeper_.state()->own_id()), first.receipt});
  keeper_.commit(std::move(changes), [this](outcome<bool> committed) {
    committed.ok() && committed.value() ? go_on_after_commit() : retry(committed);
  });
}

void metadata_editor::retry(const outcome<bool>& committed) {
  task& first = tasks_.front();
  const std::string key = keys::receipt(keeper_.state()->own_id());
  if (first.sent && entry_of(keeper_.contents(), key).value == first.receipt)
    return go_on_after_commit();
  if (!committed.ok()) {
    // A second try settles a commit in doubt: it is made, or it conflicts with the first.
    if (!committed.failure().is(errors::metadata_unavailable) || keeper_.trouble() ||
        std::exchange(first.has_failed, true))
      return finish(committed.failure());
  } else if (context_.now() > first.deadline) {
    return finish(error{{"process_cluster_event_timeout_exception", 503},
                        "other changes to the metadata kept coming between"});
  }
  attempt_first();
}

void metadata_editor::go_on_after_commit() {
  task& first = tasks_.front();
  prepared_edit made = *std::exchange(first.sent, std::nullopt);
  if (!made.is_partial)
    return finish(std::move(made.names));
  first.finished.merge(made.uuids);
  first.receipt.clear();
  attempt_first();
}

void metadata_editor::finish(outcome<std::vector<std::string>> result) {
  const edit_callback next = std::move(tasks_.front().next);
  tasks_.pop_front();
  if (!tasks_.empty())
    attempt_first();
  next(std::move(result));
}

}  // namespace troupe
