#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tests/harness/simulated_cluster.hpp"
#include "tests/simulation/run/history.hpp"

namespace troupe {

/// A request, or an item of one, that got an error which its content does not explain.
struct failed_request {
  const simulated_node* node;
  virtual_time began;
  virtual_time ended;
  bool needs_etcd;
  std::string what;
};

/// A hit, or the answer to a get that found something.
[[nodiscard]] seen_document read_document(const boost::json::value& hit);

/// Writes to one index and reads it, through any node, and keeps a history. Requests do not wait
/// for one another. Let no time pass once it is destroyed.
class clients {
public:
  /// The index has `index.gc_deletes` longer than the run.
  clients(simulated_cluster& cluster, std::string index)
      : cluster_(cluster), index_(std::move(index)) {}

  /// Sends a random request about every `pace`, until `finish`.
  void keep_busy(virtual_time pace);
  /// Sends random requests at moments within `span`, half of them to `favourite` if there is one.
  void burst(std::size_t count, virtual_time span, simulated_node* favourite = nullptr);
  /// Runs until each request has its answer. False if one does not come.
  [[nodiscard]] bool finish();

  /// Records what the index holds at rest: by id, all that is in it.
  void note_contents(const std::map<std::string, seen_document>& contents);
  /// Writes each id that clients share, which shows the versions of those that are deleted too.
  void write_every_id();

  [[nodiscard]] history& told() noexcept { return told_; }
  [[nodiscard]] const std::vector<failed_request>& failures() const noexcept { return failures_; }

private:
  /// One write, which can be sent alone or in a bulk.
  struct write_order {
    std::size_t token;
    std::string_view action;
    std::string body;
    bool brings_field;
  };

  void act(simulated_node& node);
  [[nodiscard]] simulated_node& some_node();
  [[nodiscard]] std::string some_id();

  [[nodiscard]] write_order plan_write();
  [[nodiscard]] write_order order(std::string_view action, std::string id);
  void write_alone(simulated_node& node, const write_order& planned, std::string_view refresh);
  void write_in_bulk(simulated_node& node, std::vector<write_order> planned,
                     std::string_view refresh);
  void settle(const simulated_node& node, const write_order& planned, std::int64_t status,
              const boost::json::value& result, bool is_refreshed);

  void get(simulated_node& node, const std::string& id);
  void get_several(simulated_node& node);
  void search_for(simulated_node& node, const std::string& id);
  void search_all(simulated_node& node);
  void note_read(read_kind kind, const std::string& id, virtual_time took,
                 const boost::json::value* hit);

  void send(simulated_node& node, std::string method, const std::string& path, std::string body,
            std::function<void(const rest_answer&)> next);
  void note_failure(const simulated_node& node, virtual_time took, bool needs_etcd,
                    std::string what);

  simulated_cluster& cluster_;
  std::string index_;
  timeline& time_ = cluster_.time();
  dice& luck_ = time_.luck();
  history told_;
  std::vector<failed_request> failures_;
  /// For conditional writes: where each id was last seen.
  std::map<std::string, write_place> last_seen_;
  std::size_t unanswered_ = 0;
  bool is_finishing_ = false;
};

}  // namespace troupe
