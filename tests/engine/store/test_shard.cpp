#include "tests/engine/store/test_shard.hpp"

#include <stdexcept>
#include <utility>

#include "engine/base/json.hpp"

namespace troupe {
namespace {

void for_each_visible(const shard_store& store,
                      absl::FunctionRef<void(const stored_document&)> visit) {
  const shard_snapshot snapshot = store.snapshot();
  std::string buffer;
  for (const live_segment& each : snapshot.documents->segments())
    for (doc_id doc = 0; doc < each.data().doc_count(); ++doc)
      if (each.hidden() == nullptr || !each.hidden()->contains(doc))
        visit(each.data().load(doc, buffer));
}

}  // namespace

void test_shard::configure(std::string_view index_settings, std::string_view mappings) {
  const settings values = settings::from_json(json_document{index_settings}.root());
  config = std::make_shared<shard_config>(values, mapping::create(values, mappings), 1);
  if (store)
    store->configure(config);
}

void test_shard::open(std::int64_t last_seq_no) {
  if (!config)
    configure("{}");
  storage.create_directory("/data");
  storage.sync("/");
  store = std::make_unique<shard_store>(
      shard_environment{
          .storage = storage,
          .jobs = jobs,
          .budget = budget,
          .now = [this] { return now; },
          .update_mapping = [this](const std::string& update,
                                   completion done) { update_mapping(update, std::move(done)); },
          .on_change = [] {},
          .on_failure = [this](const error& cause) { failures.push_back(cause); },
          .on_merge_failure = [this](const error& cause) { merge_failures.push_back(cause); },
          .on_logged = on_logged},
      "/data/shard", config);
  await([&](completion done) { store->open_up_to(last_seq_no, std::move(done)); });
}

void test_shard::close() {
  await([this](completion done) { store->close(true, std::move(done)); });
  store.reset();
}

void test_shard::crash() {
  storage.cut_power_after(0);
  if (store)
    store->close(false, [](const error* /*failure*/) {});
  jobs.run_all();
  store.reset();
}

void test_shard::submit(const std::vector<test_write>& writes, shard_store::write_callback done,
                        schema::RefreshPolicy refresh) const {
  message_builder<schema::WriteRequest> request;
  request->setRefresh(refresh);
  request->setRequestId(header.request_id);
  request->setStamp(header.stamp);
  request->setIsRetry(header.is_retry);
  auto operations = request->initOperations(static_cast<unsigned>(writes.size()));
  for (unsigned i = 0; i < writes.size(); ++i) {
    auto out = operations[i];
    out.setKind(writes[i].kind);
    out.setId(as_data(writes[i].id));
    out.setSource(as_data(writes[i].source));
    out.setUpsert(as_data(writes[i].upsert));
    out.setDetectNoop(true);
    out.setVersionType(writes[i].version_type);
    out.setVersion(writes[i].version);
    out.setIfSeqNo(writes[i].if_seq_no.value_or(0));
    out.setIfPrimaryTerm(writes[i].if_seq_no ? 1 : 0);
  }
  store->write(std::move(request).finish(), std::move(done));
}

message<schema::WriteResponse> test_shard::write(const std::vector<test_write>& writes) {
  message<schema::WriteResponse> response;
  submit(writes, [&](message<schema::WriteResponse> answer) { response = std::move(answer); });
  run_until([&] { return response.owner() != nullptr; });
  return response;
}

void test_shard::await(absl::FunctionRef<void(completion)> start) {
  bool is_done = false;
  std::optional<error> failure;
  start([&](const error* cause) {
    is_done = true;
    if (cause != nullptr)
      failure = *cause;
  });
  run_until([&] { return is_done; });
  if (failure)
    throw error{*failure};
}

void test_shard::refresh() {
  await([this](completion done) { store->refresh(std::move(done)); });
}

void test_shard::flush() {
  await([this](completion done) { store->flush(std::move(done)); });
}

void test_shard::force_merge(force_merge_options options) {
  await([&](completion done) { store->force_merge(options, std::move(done)); });
}

std::optional<std::string> test_shard::get(std::string_view id, bool realtime) const {
  std::optional<std::string> source;
  store->get(id, realtime,
             [&](const stored_document& found, const write_stamp&) { source = found.source; });
  return source;
}

std::vector<std::string> test_shard::visible_ids() const {
  std::vector<std::string> ids;
  for_each_visible(*store, [&](const stored_document& found) { ids.emplace_back(found.id); });
  return ids;
}

document_map test_shard::visible() const {
  document_map documents;
  for_each_visible(*store, [&](const stored_document& found) {
    if (!documents.emplace(found.id, found.source).second)
      throw std::logic_error{"an id is visible twice"};
  });
  return documents;
}

void test_shard::update_mapping(const std::string& update, completion done) {
  ++mapping_updates;
  jobs.submit(job_kind::sync, [this, update, done = std::move(done)]() mutable {
    try {
      if (refuses_mapping_updates)
        throw error{errors::rejected, "the metadata is away"};
      config =
          std::make_shared<shard_config>(config->index_settings, config->fields->merge(update), 1);
    } catch (const error& failure) {
      return done(&failure);
    }
    store->configure(config);
    done(nullptr);
  });
}

void test_shard::run_until(absl::FunctionRef<bool()> condition) {
  for (; !condition(); after_each_job())
    if (!jobs.run_one())
      throw std::logic_error{"the store has no job left, and has not answered"};
}

}  // namespace troupe
