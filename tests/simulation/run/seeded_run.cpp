#include "tests/simulation/run/seeded_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tests/harness/simulated_cluster.hpp"
#include "tests/simulation/run/clients.hpp"
#include "tests/simulation/run/end_state.hpp"
#include "tests/simulation/run/placement_watch.hpp"
#include "tests/simulation/run/troublemaker.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr const char* index_name = "things";

class seeded_run {
public:
  explicit seeded_run(std::uint64_t seed) : cluster_({.seed = seed, .nodes = 0}) {}

  run_report run(const std::function<void(simulated_cluster&)>& sabotage) {
    const auto played = attempt([&] {
      watch_placements(cluster_);
      add_nodes();
      create_index();
      if (sabotage)
        sabotage(cluster_);
      make_trouble();
      check_end();
    });
    judge_answers();
    if (!played.ok())
      report_.problems.push_back(played.failure().reason());
    judge_nodes();
    count();
    return std::move(report_);
  }

private:
  void add_nodes() {
    const std::size_t nodes = 3 + luck_.below(3);
    const bool has_zones = luck_.one_in(4);
    // A copy that has just opened refuses a retry whose sender's clock is far behind another's.
    const virtual_time skew = is_gentle_ || luck_.one_in(2) ? 100ms : 30s;
    while (cluster_.size() < nodes) {
      node_options options;
      options.zone = has_zones ? fmt::format("zone{}", cluster_.size() % 3) : "";
      options.holds_data = cluster_.size() < 4 || luck_.one_in(2);
      options.clock_skew = luck_.between(-skew, skew) / 1ms * 1ms;
      cluster_.add_node(std::move(options));
    }
    if (!cluster_.await_members())
      throw error{errors::internal, "the nodes did not form a cluster"};
  }

  void create_index() {
    const std::size_t shards = 1 + luck_.below(3);
    const std::size_t replicas = is_gentle_ || !luck_.one_in(6) ? 1 + luck_.below(2) : 0;
    report_.setting =
        fmt::format("{} nodes, {} shards, {} replicas, {}", cluster_.size(), shards, replicas,
                    is_gentle_ ? "one fault at a time" : "overlapping faults");
    const char* const refresh_interval = luck_.pick(std::array{"200ms", "1s", "1s"});
    const char* const flush_threshold = luck_.pick(std::array{"2kb", "512mb", "512mb"});
    const char* const delay = luck_.pick(std::array{"0s", "1s", "1m"});
    cluster_.any().expect(
        "PUT", fmt::format("/{}", index_name),
        fmt::format(R"({{"settings":{{"number_of_shards":{},"number_of_replicas":{},)"
                    R"("gc_deletes":"24h","refresh_interval":"{}",)"
                    R"("translog.flush_threshold_size":"{}",)"
                    R"("unassigned.node_left.delayed_timeout":"{}"}},)"
                    R"("mappings":{{"properties":{{"token":{{"type":"long"}}}}}}}})",
                    shards, replicas, refresh_interval, flush_threshold, delay));
    await_green();
  }

  void make_trouble() {
    users_.keep_busy(120ms);
    users_.burst(10, 50ms);
    if (is_gentle_)
      trouble_.strike_one_at_a_time(2 + luck_.below(2));
    else
      trouble_.strike_at_will(3 + luck_.below(5));
    trouble_.make_peace();
    await_answers();
    await_green();
  }

  void check_end() {
    users_.note_contents(compare_copies(cluster_, index_name));
    const std::size_t failures = users_.failures().size();
    users_.write_every_id();
    await_answers();
    if (users_.failures().size() > failures)
      time_.complain("failed request: when all was well again, " + users_.failures().back().what);
    check_release(cluster_, index_name);
  }

  void await_answers() {
    if (!users_.finish())
      throw error{errors::internal, "a request was never answered"};
  }

  void await_green() {
    if (!cluster_.await_members() || !cluster_.await_health("green"))
      throw error(errors::internal, "not green: {}",
                  cluster_.any().call("GET", "/_cluster/allocation/explain").body);
  }

  void judge_answers() {
    history& told = users_.told();
    std::erase_if(told.reads, [this](const read_record& read) {
      return read.kind == read_kind::search && trouble_.may_have_misled(read.began, read.ended);
    });
    report_.problems = told.contradictions();
    for (const failed_request& failure : users_.failures())
      if (is_gentle_ && !trouble_.excuses(failure))
        report_.problems.push_back(
            fmt::format("failed request: on {} at {:.6f}, {}", failure.node->name(),
                        std::chrono::duration<double>{failure.ended}.count(), failure.what));
  }

  void judge_nodes() {
    std::vector<std::string>& problems = report_.problems;
    problems.insert(problems.end(), time_.problems().begin(), time_.problems().end());
    if (trouble_.has_caused(fault::disk_error) || trouble_.has_caused(fault::power_cut_in_a_job))
      return;
    for (const log_line& line : time_.log())
      if (line.level == log_level::error)
        problems.push_back(fmt::format("{} logged an error: {}", line.node, line.text));
  }

  void count() {
    const history& told = users_.told();
    const auto writes = [&](write_fate fate) {
      return static_cast<std::uint64_t>(std::ranges::count(told.writes, fate, &write_record::fate));
    };
    report_.tally = {trouble_.faults(), writes(write_fate::acknowledged),
                     writes(write_fate::in_doubt), told.reads.size(), time_.now()};
    report_.fingerprint = time_.fingerprint();
  }

  simulated_cluster cluster_;
  timeline& time_ = cluster_.time();
  dice& luck_ = time_.luck();
  /// Then no request may fail, other than on a node that is struck.
  bool is_gentle_ = luck_.one_in(3);
  clients users_{cluster_, index_name};
  troublemaker trouble_{cluster_, users_, index_name};
  run_report report_;
};

}  // namespace

run_tally& run_tally::operator+=(const run_tally& more) {
  faults += more.faults;
  acknowledged_writes += more.acknowledged_writes;
  doubtful_writes += more.doubtful_writes;
  reads += more.reads;
  time += more.time;
  return *this;
}

run_report run_seed(std::uint64_t seed, const std::function<void(simulated_cluster&)>& sabotage) {
  return seeded_run{seed}.run(sabotage);
}

}  // namespace troupe
