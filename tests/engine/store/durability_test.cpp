#include <algorithm>
#include <array>
#include <boost/test/unit_test.hpp>
#include <random>
#include <utility>

#include "tests/engine/store/test_shard.hpp"

namespace troupe {
namespace {

using schema::WriteOutcome;

constexpr std::string_view eager_settings =
    R"({"index.merge.policy.segments_per_tier":3,"index.translog.flush_threshold_size":"3kb"})";
constexpr std::string_view mappings =
    R"({"properties":{"n":{"type":"long"},"parts":{"type":"nested","dynamic":false}}})";

/// Draws writes whose effect does not depend on what they find, but for a create's.
class write_source {
public:
  write_source(std::uint64_t seed, unsigned ids) : random_(seed), ids_(ids) {}

  [[nodiscard]] unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }

  [[nodiscard]] std::vector<test_write> batch() {
    std::vector<test_write> writes(1 + below(5), {INDEX, ""});
    for (test_write& write : writes) {
      write.id = std::to_string(below(ids_));
      write.kind = std::array{INDEX, INDEX, CREATE, UPDATE, DELETE}.at(below(5));
      if (write.kind != DELETE)
        write.source = fmt::format(R"({{"n":{},"parts":{}}})", ++written_,
                                   below(3) == 0 ? R"([{"a":1},{"a":2}])" : "[]");
      if (write.kind == UPDATE)
        write.upsert = write.source;
    }
    return writes;
  }

private:
  std::mt19937_64 random_;
  unsigned ids_;
  int written_ = 0;
};

void carry_out(const test_write& write, document_map& documents) {
  if (write.kind == DELETE)
    documents.erase(write.id);
  else
    documents[write.id] = write.source;
}

/// What the store should hold after each sequence number, learnt from its answers.
class history {
public:
  void record(const std::vector<test_write>& writes,
              const message<schema::WriteResponse>& response) {
    for (unsigned i = 0; i < writes.size(); ++i) {
      const auto result = response->getResults()[i];
      if (result.getOutcome() == WriteOutcome::FAILED)
        BOOST_TEST_REQUIRE((writes[i].kind == CREATE && result.getFailure().getStatus() == 409));
      else
        BOOST_TEST_REQUIRE(
            steps_.emplace(result.getSeqNo(), step{writes[i], result.getOutcome()}).second);
    }
  }

  /// The ids that are live after `seq_no`, in the order they were last written, and their sources.
  [[nodiscard]] std::pair<std::vector<std::string>, document_map> after(std::int64_t seq_no) const {
    std::vector<std::string> order;
    document_map documents;
    for (std::int64_t i = 0; i <= seq_no; ++i) {
      const auto& [write, outcome] = steps_.at(i);
      const bool existed = outcome == WriteOutcome::UPDATED || outcome == WriteOutcome::DELETED;
      if (existed != documents.contains(write.id) || (existed && write.kind == CREATE))
        BOOST_FAIL("write " << i << " did not see those before it");
      carry_out(write, documents);
      std::erase(order, write.id);
      if (write.kind != DELETE)
        order.push_back(write.id);
    }
    return {order, documents};
  }

private:
  struct step {
    test_write write;
    WriteOutcome outcome;
  };

  std::map<std::int64_t, step> steps_;
};

class model_run {
public:
  explicit model_run(std::uint64_t seed) : shard_(manual_executor{seed}), draw_(seed, ids) {
    shard_.budget = std::make_shared<buffer_budget>(seed % 2 == 0 ? 12'000 : 1'000'000);
    shard_.configure(eager_settings, mappings);
    shard_.open();
  }

  void step() {
    const unsigned choice = draw_.below(100);
    if (choice < 55)
      write();
    else if (choice < 70)
      shard_.store->refresh(expect_success());
    else if (choice < 76)
      shard_.store->flush(expect_success());
    else if (choice < 80)
      shard_.store->force_merge({draw_.below(3), draw_.below(4) == 0}, expect_success());
    else if (choice < 96)
      compare();
    else
      reopen(choice % 2 == 0);
    for (unsigned jobs = draw_.below(5); jobs > 0; --jobs)
      shard_.jobs.run_one();
  }

  void finish() {
    reopen(false);
    shard_.flush();
    shard_.jobs.run_all();
    shard_.flush();
    BOOST_TEST(std::ssize(shard_.storage.list("/data/shard")) ==
               shard_.stat(shard_stat::segments) + 1);
    BOOST_TEST((shard_.failures.empty() && shard_.merge_failures.empty()));
    BOOST_TEST(shard_.budget->used() == 0U);
  }

private:
  static constexpr unsigned ids = 25;

  completion expect_success() {
    ++unanswered_commands_;
    return [this](const error* failure) {
      BOOST_TEST_REQUIRE(!failure);
      --unanswered_commands_;
    };
  }

  void write() {
    const std::vector<test_write> writes = draw_.batch();
    ++unanswered_writes_;
    shard_.submit(writes, [this, writes](const message<schema::WriteResponse>& response) {
      --unanswered_writes_;
      history_.record(writes, response);
    });
  }

  void drain(const int& unanswered) {
    while (unanswered > 0)
      BOOST_TEST_REQUIRE(shard_.jobs.run_one());
  }

  /// Builds, merges and commits may be at any point.
  void compare() {
    drain(unanswered_writes_);
    const document_map latest = history_.after(shard_.store->max_seq_no()).second;
    document_map found;
    for (unsigned id = 0; id < ids; ++id)
      if (const auto source = shard_.get(std::to_string(id)))
        found[std::to_string(id)] = *source;
    BOOST_TEST_REQUIRE((found == latest));
    const auto [order, documents] = history_.after(shard_.store->visible_seq_no());
    BOOST_TEST_REQUIRE(shard_.visible_ids() == order);
    BOOST_TEST_REQUIRE((shard_.visible() == documents));
  }

  void reopen(bool after_power_cut) {
    drain(unanswered_writes_);
    drain(unanswered_commands_);
    const std::int64_t seq_no = shard_.store->max_seq_no();
    if (after_power_cut) {
      shard_.crash();
      shard_.storage.restart(draw_.below(1000));
      shard_.failures.clear();
      shard_.merge_failures.clear();
    } else {
      shard_.close();
    }
    shard_.open();
    BOOST_TEST_REQUIRE(shard_.store->visible_seq_no() == seq_no);
    compare();
  }

  test_shard shard_;
  write_source draw_;
  history history_;
  int unanswered_writes_ = 0;
  int unanswered_commands_ = 0;
};

/// A workload of writes, flushes and merges, on a disk that fails somewhere along the way.
class interrupted_run {
public:
  explicit interrupted_run(std::uint64_t seed) : shard(manual_executor{seed}), draw_(seed, 12) {
    shard.configure(eager_settings, mappings);
  }

  /// False if the disk stopped it.
  bool work(int steps) {
    try {
      BOOST_TEST_REQUIRE(opens_with_all_acknowledged());
      for (int step = 1; step <= steps; ++step) {
        write();
        if (step % 2 == 0)
          shard.refresh();
        if (step % 5 == 0)
          shard.flush();
        if (step % 9 == 0)
          shard.force_merge({.max_segments = 1});
      }
      shard.close();
      return true;
    } catch (const error& failure) {
      BOOST_TEST_REQUIRE(failure.is(errors::io), failure.reason());
      return false;
    }
  }

  /// Whether the shard opens with every acknowledged write, and at most a prefix of the others.
  bool recovers() {
    try {
      return opens_with_all_acknowledged();
    } catch (const error&) {
      return false;
    }
  }

  test_shard shard;

private:
  bool opens_with_all_acknowledged() {
    shard.open();
    const document_map found = shard.visible();
    const std::vector<document_map> allowed = std::exchange(allowed_, {found});
    return std::ranges::find(allowed, found) != allowed.end();
  }

  void write() {
    std::vector<test_write> writes = draw_.batch();
    for (test_write& each : writes) {
      each.kind = each.kind == CREATE ? INDEX : each.kind;
      allowed_.push_back(allowed_.back());
      carry_out(each, allowed_.back());
    }
    const message<schema::WriteResponse> response = shard.write(writes);
    for (const auto result : response->getResults())
      if (result.getOutcome() == WriteOutcome::FAILED)
        throw read_failure(result.getFailure());
    allowed_.erase(allowed_.begin(), allowed_.end() - 1);
  }

  write_source draw_;
  std::vector<document_map> allowed_{{}};
};

constexpr int workload_steps = 12;

/// Cuts the power at each I/O call in turn. Returns the first at which something was lost.
std::optional<std::uint64_t> first_loss(std::uint64_t seed, bool spares_some,
                                        const fake_disk::path_filter& ignored_syncs = {}) {
  for (std::uint64_t call = 0;; ++call) {
    interrupted_run run{seed};
    run.shard.storage.ignore_syncs(ignored_syncs);
    run.shard.storage.cut_power_after(call);
    const bool finished = run.work(workload_steps);
    run.shard.crash();
    spares_some ? run.shard.storage.restart(seed * 1000 + call) : run.shard.storage.restart();
    if (!run.recovers())
      return call;
    if (finished)
      return std::nullopt;
  }
}

BOOST_AUTO_TEST_SUITE(durability)

BOOST_AUTO_TEST_CASE(the_store_agrees_with_a_map_in_any_order_of_jobs) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      model_run run{seed};
      for (int step = 0; step < 150; ++step)
        run.step();
      run.finish();
    }
  }
}

BOOST_AUTO_TEST_CASE(no_power_cut_loses_an_acknowledged_write) {
  for (std::uint64_t seed = 0; seed < 4; ++seed)
    if (const auto call = first_loss(seed, seed > 0))
      BOOST_ERROR("seed " << seed << " loses a write when cut at call " << *call);
}

BOOST_AUTO_TEST_CASE(the_power_cuts_notice_each_kind_of_sync_that_is_left_out) {
  for (const std::string& suffix :
       std::vector<std::string>{".log", ".segment", "commit.tmp", "/shard", "/data"}) {
    const auto ignored = [&](const std::string& path) { return path.ends_with(suffix); };
    BOOST_TEST(first_loss(0, false, ignored).has_value(), "without syncs of " << suffix);
  }
}

BOOST_AUTO_TEST_CASE(the_power_cuts_notice_each_single_sync_of_the_directory_that_is_left_out) {
  // In order: the empty commit, which may be made again; a new log; new segments; a commit.
  for (const int left_out : {2, 3, 4}) {
    bool noticed = false;
    for (std::uint64_t attempt = 0; attempt < 2000 && !noticed; ++attempt) {
      interrupted_run run{0};
      int syncs = 0;
      run.shard.storage.ignore_syncs([&](const std::string& path) {
        if (!path.ends_with("/shard"))
          return false;
        if (++syncs == left_out)
          run.shard.storage.cut_power_after(attempt % 10);
        return syncs == left_out;
      });
      run.work(workload_steps);
      run.shard.crash();
      run.shard.storage.restart(attempt);
      noticed = !run.recovers();
    }
    BOOST_TEST(noticed, "without sync " << left_out);
  }
}

BOOST_AUTO_TEST_CASE(nothing_is_lost_if_recovery_is_cut_short_too) {
  for (std::uint64_t first_cut = 20; first_cut < 130; first_cut += 11) {
    bool reached_second_cut = true;
    for (std::uint64_t second_cut = 0; reached_second_cut; ++second_cut) {
      interrupted_run run{first_cut};
      fake_disk& storage = run.shard.storage;
      storage.cut_power_after(first_cut);
      run.work(workload_steps);
      run.shard.crash();
      // After `kill -9`, what was not synced is still there, for a later power cut to take.
      first_cut % 2 == 0 ? storage.restart_process() : storage.restart(second_cut);
      storage.cut_power_after(second_cut);
      reached_second_cut = !run.work(1);
      run.shard.crash();
      storage.restart(second_cut);
      BOOST_TEST(run.recovers(), "cuts at " << first_cut << " and " << second_cut);
    }
  }
}

BOOST_AUTO_TEST_CASE(no_single_failed_call_loses_an_acknowledged_write) {
  interrupted_run whole{1};
  BOOST_TEST_REQUIRE(whole.work(workload_steps));
  for (std::uint64_t call = 0; call < whole.shard.storage.calls(); ++call) {
    interrupted_run run{1};
    run.shard.storage.fail_after(call);
    run.work(workload_steps);
    run.shard.crash();
    run.shard.storage.restart(call);
    BOOST_TEST(run.recovers(), "a failure of call " << call);
  }
}

BOOST_AUTO_TEST_CASE(each_damaged_file_is_named) {
  for (const std::string& name : std::vector<std::string>{"commit", "0.segment", "1.log"}) {
    test_shard shard;
    shard.open();
    shard.write({{INDEX, "a", "{}"}});
    shard.flush();
    shard.write({{INDEX, "b", "{}"}});
    shard.crash();
    shard.storage.restart_process();
    const std::string path = "/data/shard/" + name;
    std::string bytes = shard.storage.contents(path);
    bytes[70] ^= 1;
    shard.storage.overwrite(path, bytes);
    BOOST_CHECK_EXCEPTION((shard.open(), (void)shard.visible()), error, [&](const error& failure) {
      return failure.is(errors::corrupt_index) && failure.reason().find(path) != std::string::npos;
    });
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
