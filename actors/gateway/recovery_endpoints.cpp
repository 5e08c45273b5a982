#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "actors/cluster/node_selectors.hpp"
#include "actors/gateway/cat_table.hpp"
#include "actors/gateway/cluster_rest.hpp"
#include "actors/gateway/endpoints.hpp"

namespace troupe {
namespace {

using schema::RecoveryFigures;

struct recovery_row {
  [[nodiscard]] std::int64_t shard() const { return figures.getShard().getNumber(); }
  [[nodiscard]] bool is_done() const { return figures.getStage() == RecoveryFigures::Stage::DONE; }

  [[nodiscard]] std::string_view type() const {
    constexpr std::array<std::string_view, 3> names{"empty_store", "existing_store", "peer"};
    return names.at(static_cast<std::size_t>(figures.getSource()));
  }
  [[nodiscard]] std::string_view stage() const {
    constexpr std::array<std::string_view, 4> names{"init", "index", "translog", "done"};
    return names.at(static_cast<std::size_t>(figures.getStage()));
  }
  [[nodiscard]] percentage share(RecoveryFigures::Progress::Reader part) const {
    if (part.getTotal() == 0)
      return {is_done() ? 100.0 : 0.0};
    return {100.0 * static_cast<double>(part.getRecovered()) /
            static_cast<double>(part.getTotal())};
  }

  index_ptr index;
  member_ptr target;
  /// Null unless it comes from a peer that is still a member.
  member_ptr source;
  RecoveryFigures::Reader figures;
};

using row_list = std::vector<recovery_row>;

/// Calls `send` with the recoveries of the request's indices, ordered by index and shard.
void gather_recoveries(const services& node, const responder& out,
                       void (*send)(const cluster_state&, const row_list&, const responder&)) {
  const bool only_active = out.asked().boolean("active_only", false);
  // There are no details beyond what is always shown.
  std::ignore = out.asked().boolean("detailed", false);
  const state_ptr state = node.cluster.state();
  const std::vector<index_ptr> indices = indices_named_by(out.asked(), *state);
  answer_with_figures(
      node, state, {.nodes = present_nodes_named(*state, ""), .recoveries = true}, out,
      [=](const figures_wanted& wanted, const cluster_figures& measured) {
        row_list rows;
        for (const member_ptr& target : wanted.nodes) {
          for (const RecoveryFigures::Reader each : measured.of(*target).getRecoveries()) {
            const recovery_row row{state->find_by_uuid(as_view(each.getShard().getIndexUuid())),
                                   target, state->find_member(as_view(each.getSourceNode())), each};
            if (row.index && !(only_active && row.is_done()) &&
                std::ranges::binary_search(indices, row.index->name, {}, &index_state::name))
              rows.push_back(row);
          }
        }
        std::ranges::stable_sort(rows, {}, [](const recovery_row& row) {
          return std::tuple{std::string_view{row.index->name}, row.shard()};
        });
        send(*state, rows, out);
      });
}

constexpr auto recovery_columns = std::to_array<cat_column<recovery_row>>({
    {{"index", "i idx", "the index's name"},
     [](const recovery_row& row) -> cat_cell { return row.index->name; }},
    {{"shard", "s sh", "the shard's number"},
     [](const recovery_row& row) -> cat_cell { return row.shard(); }},
    {{"start_time_millis", "start_millis", "when it began", false},
     [](const recovery_row& row) -> cat_cell { return row.figures.getStartMillis(); }},
    {{"time", "t ti", "how long it took, or has taken"},
     [](const recovery_row& row) -> cat_cell {
       return std::chrono::milliseconds{row.figures.getElapsedMillis()};
     }},
    {{"type", "ty", "empty_store, existing_store or peer"},
     [](const recovery_row& row) -> cat_cell { return text_cell(row.type()); }},
    {{"stage", "st", "init, index, translog or done"},
     [](const recovery_row& row) -> cat_cell { return text_cell(row.stage()); }},
    {{"source_host", "shost", "the sender's host"},
     [](const recovery_row& row) -> cat_cell {
       return text_cell(row.source ? host_of(*row.source) : "n/a");
     }},
    {{"source_node", "snode", "the sender's name"},
     [](const recovery_row& row) -> cat_cell { return row.source ? row.source->name : "n/a"; }},
    {{"target_host", "thost", "the copy's host"},
     [](const recovery_row& row) -> cat_cell { return text_cell(host_of(*row.target)); }},
    {{"target_node", "tnode", "the name of the copy's node"},
     [](const recovery_row& row) -> cat_cell { return row.target->name; }},
    {{"repository", "rep", "always n/a"},
     [](const recovery_row& /*row*/) -> cat_cell { return "n/a"; }},
    {{"snapshot", "snap", "always n/a"},
     [](const recovery_row& /*row*/) -> cat_cell { return "n/a"; }},
    {{"files", "f", "files to be sent"},
     [](const recovery_row& row) -> cat_cell { return row.figures.getFiles().getTotal(); }},
    {{"files_recovered", "fr", "those that have arrived"},
     [](const recovery_row& row) -> cat_cell { return row.figures.getFiles().getRecovered(); }},
    {{"files_percent", "fp", "their share"},
     [](const recovery_row& row) -> cat_cell { return row.share(row.figures.getFiles()); }},
    {{"files_total", "tf", "files to be sent"},
     [](const recovery_row& row) -> cat_cell { return row.figures.getFiles().getTotal(); }},
    {{"bytes", "b", "bytes to be sent"},
     [](const recovery_row& row)
         -> cat_cell { return byte_count{row.figures.getBytes().getTotal()}; }},
    {{"bytes_recovered", "br", "those that have arrived"},
     [](const recovery_row& row)
         -> cat_cell { return byte_count{row.figures.getBytes().getRecovered()}; }},
    {{"bytes_percent", "bp", "their share"},
     [](const recovery_row& row) -> cat_cell { return row.share(row.figures.getBytes()); }},
    {{"bytes_total", "tb", "bytes to be sent"},
     [](const recovery_row& row)
         -> cat_cell { return byte_count{row.figures.getBytes().getTotal()}; }},
    {{"translog_ops", "to", "writes to be replayed"},
     [](const recovery_row& row) -> cat_cell { return row.figures.getOperations().getTotal(); }},
    {{"translog_ops_recovered", "tor", "those that have been"},
     [](const recovery_row& row) -> cat_cell {
       return row.figures.getOperations().getRecovered();
     }},
    {{"translog_ops_percent", "top", "their share"},
     [](const recovery_row& row) -> cat_cell { return row.share(row.figures.getOperations()); }},
});

void cat_recovery(const services& node, const request& /*in*/, const responder& out) {
  gather_recoveries(node, out,
                    [](const cluster_state& /*state*/, const row_list& rows, const responder& to) {
                      send_table(to, recovery_columns, rows);
                    });
}

void write_end(json_writer& out, const member_ptr& node) {
  out.begin_object();
  if (node) {
    out.key("id").string(node->id).key("host").string(host_of(*node));
    out.key("transport_address").string(node->transport_address);
    out.key("ip").string(host_of(*node)).key("name").string(node->name);
  }
  out.end_object();
}

void write_progress(json_writer& out, const recovery_row& row,
                    RecoveryFigures::Progress::Reader part, std::string_view unit) {
  out.begin_object().key(fmt::format("total{}", unit)).integer(part.getTotal());
  out.key(fmt::format("recovered{}", unit)).integer(part.getRecovered());
  out.key("percent").string(fmt::format("{:.1f}%", row.share(part).value)).end_object();
}

void write_recovery(json_writer& out, const recovery_row& row, bool is_primary) {
  const auto upper = [](std::string_view name) { return absl::AsciiStrToUpper(std::string{name}); };
  const RecoveryFigures::Reader& figures = row.figures;
  out.begin_object().key("id").integer(row.shard()).key("type").string(upper(row.type()));
  out.key("stage").string(upper(row.stage())).key("primary").boolean(is_primary);
  out.key("start_time_in_millis").integer(figures.getStartMillis());
  if (row.is_done())
    out.key("stop_time_in_millis").integer(figures.getStartMillis() + figures.getElapsedMillis());
  out.key("total_time_in_millis").integer(figures.getElapsedMillis());
  write_end(out.key("source"), row.source);
  write_end(out.key("target"), row.target);
  write_progress(out.key("index").begin_object().key("size"), row, figures.getBytes(), "_in_bytes");
  write_progress(out.key("files"), row, figures.getFiles(), "");
  write_progress(out.end_object().key("translog"), row, figures.getOperations(), "");
  out.end_object();
}

void send_recoveries(const cluster_state& state, const row_list& rows, const responder& out) {
  std::string body;
  json_writer json{body};
  json.begin_object();
  for (std::span<const recovery_row> rest = rows; !rest.empty();) {
    json.key(rest.front().index->name).begin_object().key("shards").begin_array();
    for (const recovery_row& row : take_alike(rest, &recovery_row::index)) {
      const auto& shard = state.placement(row.index->uuid, row.figures.getShard().getNumber());
      write_recovery(json, row, shard.primary == row.target->id);
    }
    json.end_array().end_object();
  }
  json.end_object();
  out.send(200, std::move(body));
}

void get_recovery(const services& node, const request& /*in*/, const responder& out) {
  gather_recoveries(node, out, send_recoveries);
}

}  // namespace

void add_recovery_routes(router& routes) {
  routes.add("GET", "/_recovery /{index}/_recovery", get_recovery,
             {index_option_parameters, "active_only detailed"});
  routes.add("GET", "/_cat/recovery /_cat/recovery/{index}", cat_recovery,
             {cat_parameters, "active_only detailed index"});
}

}  // namespace troupe
