#include "tests/bench/bench_shard.hpp"

#include <fstream>
#include <future>
#include <vector>

#include "actors/runtime/thread_pools.hpp"
#include "engine/index/store/buffer_budget.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

constexpr std::size_t documents_per_write = 5000;

/// Starts an operation of the store and waits for its end.
void await(absl::FunctionRef<void(completion)> start) {
  std::promise<void> ended;
  std::future<void> result = ended.get_future();
  start([ended = std::move(ended)](const error* failure) mutable {
    if (failure != nullptr)
      ended.set_exception(std::make_exception_ptr(*failure));
    else
      ended.set_value();
  });
  result.get();
}

void write_sources(shard_store& store, const std::vector<std::string>& sources) {
  message_builder<schema::WriteRequest> request;
  auto operations = request->initOperations(static_cast<unsigned>(sources.size()));
  for (unsigned i = 0; i < operations.size(); ++i) {
    operations[i].setId(as_data(std::to_string(store.max_seq_no() + 1 + i)));
    operations[i].setSource(as_data(sources[i]));
  }
  await([&](completion done) {
    store.write(std::move(request).finish(),
                [done = std::move(done)](const message<schema::WriteResponse>& response) mutable {
                  for (const auto result : response->getResults()) {
                    if (result.hasFailure()) {
                      const error failure = read_failure(result.getFailure());
                      return done(&failure);
                    }
                  }
                  done(nullptr);
                });
  });
}

void load(shard_store& store, const std::string& corpus) {
  std::vector<std::string> sources;
  for_each_member(corpus, "body", [&](const json_value& body) {
    if (sources.size() == documents_per_write)
      write_sources(store, std::exchange(sources, {}));
    sources.push_back(fmt::format(R"({{"body":{}}})", body.raw()));
  });
  write_sources(store, sources);
}

}  // namespace

void for_each_member(const std::string& path, std::string_view key,
                     absl::FunctionRef<void(const json_value&)> visit) {
  std::ifstream lines{path};
  if (!lines)
    throw error{errors::io, "cannot read [{}]", path};
  json_document document;
  for (std::string line; std::getline(lines, line);) {
    const json_value* member = document.parse(line).find(key);
    if (member == nullptr)
      throw error{errors::parsing, "a line of [{}] has no [{}]", path, key};
    visit(*member);
  }
}

shard_snapshot open_bench_shard(const std::string& corpus, const std::string& directory) {
  thread_pools jobs{usable_cores()};
  const auto report = [](const error& failure) { fmt::print(stderr, "{}\n", failure.what()); };
  const auto fields =
      mapping::create({}, R"({"dynamic":"strict","properties":{"body":{"type":"text"}}})");
  shard_store store{{.storage = local_disk(),
                     .jobs = jobs,
                     .budget = std::make_shared<buffer_budget>(),
                     .now = [] { return std::chrono::system_clock::now().time_since_epoch(); },
                     .update_mapping = nullptr,
                     .on_change = [] {},
                     .on_failure = report,
                     .on_merge_failure = report},
                    directory,
                    std::make_shared<const shard_config>(settings{}, fields, 1)};
  await([&store](completion done) { store.open(std::move(done)); });
  if (store.max_seq_no() < 0)
    load(store, corpus);
  await([&store](completion done) { store.refresh(std::move(done)); });
  force_merge_options one_segment;
  one_segment.max_segments = 1;
  await([&](completion done) { store.force_merge(one_segment, std::move(done)); });
  shard_snapshot snapshot = store.snapshot();
  await([&store](completion done) { store.close(true, std::move(done)); });
  return snapshot;
}

}  // namespace troupe
