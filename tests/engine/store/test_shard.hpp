#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/index/store/buffer_budget.hpp"
#include "engine/index/store/shard_store.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {

inline constexpr auto INDEX = schema::WriteKind::INDEX;
inline constexpr auto CREATE = schema::WriteKind::CREATE;
inline constexpr auto UPDATE = schema::WriteKind::UPDATE;
inline constexpr auto DELETE = schema::WriteKind::DELETE;

struct test_write {
  schema::WriteKind kind;
  std::string id;
  std::string source{};
  std::string upsert{};
  schema::VersionType version_type = schema::VersionType::INTERNAL;
  std::int64_t version = 0;
  std::optional<std::int64_t> if_seq_no{};
};

/// Sources by id.
using document_map = std::map<std::string, std::string>;

/// A store in `/data/shard` of a fake disk, with the node around it played on the test's thread.
struct test_shard {
  explicit test_shard(manual_executor executor = {}) : jobs(std::move(executor)) {}

  /// Takes index settings and mappings as JSON.
  void configure(std::string_view index_settings, std::string_view mappings = {});
  /// Runs the jobs that opening needs, and throws why it failed.
  void open(std::int64_t last_seq_no = std::numeric_limits<std::int64_t>::max());
  void close();
  /// Cuts the power, and lets the store run down. The test restarts the disk.
  void crash();

  void submit(const std::vector<test_write>& writes, shard_store::write_callback done,
              schema::RefreshPolicy refresh = schema::RefreshPolicy::NONE) const;
  /// These run jobs until they are answered, and no longer.
  message<schema::WriteResponse> write(const std::vector<test_write>& writes);
  void await(absl::FunctionRef<void(completion)> start);
  void refresh();
  void flush();
  void force_merge(force_merge_options options);

  [[nodiscard]] std::optional<std::string> get(std::string_view id, bool realtime = true) const;
  /// The ids that a search would see, in the order of their documents.
  [[nodiscard]] std::vector<std::string> visible_ids() const;
  [[nodiscard]] document_map visible() const;
  [[nodiscard]] std::int64_t stat(shard_stat which) const { return store->stats()[which]; }

  /// What requests say of themselves.
  struct {
    std::uint64_t request_id = 0;
    std::int64_t stamp = 0;
    bool is_retry = false;
  } header;
  /// Set it before opening to make the shard replicated.
  std::function<void(log_entry)> on_logged;
  fake_disk storage;
  std::shared_ptr<buffer_budget> budget = std::make_shared<buffer_budget>();
  std::chrono::nanoseconds now{std::chrono::hours{1}};
  std::shared_ptr<const shard_config> config;
  std::size_t mapping_updates = 0;
  bool refuses_mapping_updates = false;
  std::vector<error> failures;
  std::vector<error> merge_failures;
  std::function<void()> after_each_job = [] {};
  std::unique_ptr<shard_store> store;
  manual_executor jobs;

private:
  void update_mapping(const std::string& update, completion done);
  void run_until(absl::FunctionRef<bool()> condition);
};

}  // namespace troupe
