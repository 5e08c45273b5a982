#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "actors/gateway/services.hpp"
#include "tests/harness/simulated_etcd.hpp"
#include "tests/harness/simulated_network.hpp"
#include "tests/harness/simulated_time.hpp"
#include "tests/support/fake_disk.hpp"

namespace troupe {

/// What a client hears.
struct rest_answer {
  [[nodiscard]] bool ok() const noexcept { return status >= 200 && status < 300; }
  /// The part of the body at a JSON pointer such as `/hits/total/value`, or null.
  [[nodiscard]] boost::json::value at(std::string_view pointer) const;

  /// 0 if the node was not listening, or died first.
  std::uint16_t status = 0;
  std::string body{};
  virtual_time took{};
};

struct node_options {
  std::string zone{};
  bool holds_data = true;
  /// False for a single node, which has no etcd and no transport.
  bool is_clustered = true;
  /// How far its wall clock is ahead.
  std::chrono::milliseconds clock_skew{};
  /// Has its steady clock stand still while it is paused, which no real one does.
  bool pause_stops_clock = false;
};

/// What the nodes of one cluster share.
struct node_surroundings {
  timeline& time;
  simulated_network& network;
  simulated_etcd* etcd;
  std::string cluster_name;
};

/// A machine with a disk, on which a real `node` runs, dies and runs again.
class simulated_node {
public:
  /// It does not run until it is started.
  simulated_node(node_surroundings around, std::string name, node_options options);
  ~simulated_node();

  /// Also its host name.
  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  /// Where other clusters may search it.
  [[nodiscard]] std::string remote_address() const;
  /// Changes to these two count from the next start.
  [[nodiscard]] node_options& options() noexcept { return options_; }
  [[nodiscard]] node_surroundings& surroundings() noexcept { return around_; }
  /// The data folder is `/data`.
  [[nodiscard]] fake_disk& storage() noexcept { return storage_; }

  // Each of these takes no time, and does nothing if there is nothing to do.
  void start();
  /// As on SIGTERM: the process ends once its requests are answered and it has closed its shards.
  void stop();
  void kill();
  /// Loses some or all of what was not synced, and tells no peer.
  void cut_power();
  /// The same in the middle of a job, after that many more calls to the disk.
  void cut_power_after(std::uint64_t calls);
  /// As on SIGSTOP. Its clocks run on.
  void pause();
  void resume();
  /// Adds `delay` to each job of a kind, in this run.
  void slow_down(job_kind kind, virtual_time delay);

  [[nodiscard]] bool is_running() const noexcept { return run_ != nullptr; }
  /// Whether it has started and is not stopping.
  [[nodiscard]] bool is_serving() const noexcept;
  [[nodiscard]] bool is_paused() const noexcept;
  [[nodiscard]] bool is_responsive() const noexcept { return is_serving() && !is_paused(); }
  /// Why the last start or stop failed, if it did. The process then ends.
  [[nodiscard]] const std::optional<error>& failure() const noexcept { return failure_; }

  /// `next` is called once, as an event outside any process.
  void send(std::string method, std::string target, std::string body,
            std::function<void(const rest_answer&)> next);
  /// Runs the simulation until the answer comes. Throws if it does not within ten minutes.
  rest_answer call(std::string method, std::string target, std::string body = "");
  /// The same, but also throws unless the answer is a success.
  rest_answer expect(const std::string& method, const std::string& target, std::string body = "");

  // These throw unless it is running.
  [[nodiscard]] const services& parts() const;
  [[nodiscard]] state_ptr state() const { return parts().cluster.state(); }
  [[nodiscard]] std::string id() const { return state()->own_id(); }

private:
  struct run;

  [[nodiscard]] run& current() const;
  void end_run(bool has_power);
  void end_run_soon(const outcome<done>& result);
  void stop_when_idle(virtual_time deadline);

  node_surroundings around_;
  std::string name_;
  node_options options_;
  fake_disk storage_;
  std::optional<error> failure_;
  virtual_time paused_at_{};
  std::unique_ptr<run> run_;
};

}  // namespace troupe
