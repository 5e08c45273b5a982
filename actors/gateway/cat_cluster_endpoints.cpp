#include <algorithm>
#include <array>

#include "actors/cluster/node_selectors.hpp"
#include "actors/gateway/cat_table.hpp"
#include "actors/gateway/cluster_rest.hpp"
#include "actors/gateway/endpoints.hpp"
#include "engine/base/date_format.hpp"

namespace troupe {
namespace {

struct health_row {
  std::int64_t millis;
  std::string_view cluster_name;
  node_counts nodes;
  bool has_allocator;
  shard_counts shards{};
};

constexpr auto health_columns = std::to_array<cat_column<health_row>>({
    {{"epoch", "t time", "seconds since 1970"},
     [](const health_row& row) -> cat_cell { return row.millis / 1000; }},
    {{"timestamp", "ts hms hhmmss", "the time in UTC"},
     [](const health_row& row) -> cat_cell { return date_format{"HH:mm:ss"}.print(row.millis); }},
    {{"cluster", "cl", "the cluster's name"},
     [](const health_row& row) -> cat_cell { return text_cell(row.cluster_name); }},
    {{"status", "st", "green, yellow or red"},
     [](const health_row& row) -> cat_cell { return text_cell(name_of(row.shards.status)); }},
    {{"node.total", "nt nodeTotal", "nodes that are up"},
     [](const health_row& row) -> cat_cell { return row.nodes.all; }},
    {{"node.data", "nd nodeData", "those that hold data"},
     [](const health_row& row) -> cat_cell { return row.nodes.with_data; }},
    {{"discovered_cluster_manager", "dcm dm discovered_master", "whether there is an allocator"},
     [](const health_row& row) -> cat_cell { return row.has_allocator ? "true" : "false"; }},
    {{"shards", "sh shards.total shardsTotal", "active copies"},
     [](const health_row& row) -> cat_cell { return row.shards.active; }},
    {{"pri", "p shards.primary shardsPrimary", "active primaries"},
     [](const health_row& row) -> cat_cell { return row.shards.active_primaries; }},
    {{"relo", "r shards.relocating shardsRelocating", "copies that are moving"},
     [](const health_row& row) -> cat_cell { return row.shards.relocating; }},
    {{"init", "i shards.initializing shardsInitializing", "copies that are starting"},
     [](const health_row& row) -> cat_cell { return row.shards.initializing; }},
    {{"unassign", "u shards.unassigned shardsUnassigned", "copies without a node"},
     [](const health_row& row) -> cat_cell { return row.shards.unassigned; }},
    {{"pending_tasks", "pt pendingTasks", "always 0: changes wait in no common queue"},
     [](const health_row& /*row*/) -> cat_cell { return std::int64_t{0}; }},
    {{"max_task_wait_time", "mtwt maxTaskWaitTime", "always a dash"},
     [](const health_row& /*row*/) -> cat_cell { return "-"; }},
    {{"active_shards_percent", "asp activeShardsPercent", "the share of copies that are active"},
     [](const health_row& row) -> cat_cell { return percentage{row.shards.active_percent()}; }},
});

void cat_health(const services& node, const request& in, const responder& out) {
  const state_ptr state = node.cluster.state();
  health_row row{node.context.wall_millis(), node.identity.cluster_name, count_nodes(*state),
                 !present_nodes_named(*state, "_master").empty()};
  for (const index_ptr& index : state->indices())
    row.shards.add(*state, *index);
  auto columns = health_columns;
  columns[0].heading.is_default = columns[1].heading.is_default = in.boolean("ts", true);
  send_table(out, columns, std::array{row});
}

struct node_row {
  /// Blank if the node did not answer, or could not measure `whole`.
  [[nodiscard]] static cat_cell percent(std::int64_t part, std::int64_t whole) {
    return whole > 0 ? 100 * part / whole : cat_cell{};
  }
  [[nodiscard]] cat_cell measured(cat_cell value) const {
    return machine.getProcessId() == 0 ? cat_cell{} : std::move(value);
  }
  [[nodiscard]] std::int64_t used_memory() const {
    return machine.getMemoryBytes() - machine.getFreeMemoryBytes();
  }
  [[nodiscard]] std::int64_t used_disk() const {
    return machine.getDiskBytes() - machine.getAvailableDiskBytes();
  }

  const member& node;
  schema::MachineFigures::Reader machine{};
  std::string_view shown_id{};
  bool is_allocator = false;
  std::int64_t copies = 0;
  std::int64_t bytes = 0;
};

cat_cell port_of(std::string_view address) {
  return text_cell(address.substr(address.rfind(':') + 1));
}

constexpr auto node_columns =
    std::to_array<cat_column<node_row>>(
        {
            {{"id", "nodeId", "the node's id, whole with full_id", false},
             [](const node_row& row) -> cat_cell { return text_cell(row.shown_id); }},
            {{"pid", "p", "the process's id", false},
             [](const node_row& row) -> cat_cell {
               return row.measured(row.machine.getProcessId());
             }},
            {{"ip", "i", "the host that other nodes dial"},
             [](const node_row& row) -> cat_cell { return text_cell(host_of(row.node)); }},
            {{"port", "po", "the port that other nodes dial", false},
             [](const node_row& row) -> cat_cell { return port_of(row.node.transport_address); }},
            {{"http_address", "http", "where clients connect", false},
             [](const node_row& row) -> cat_cell { return text_cell(row.node.http_address); }},
            {{"version", "v", "the version that clients are told", false},
             [](const node_row& row) -> cat_cell { return row.node.version; }},
            {{"zone", "z", "the zone that the node names", false},
             [](const node_row& row) -> cat_cell { return text_cell(row.node.zone); }},
            {{"disk.total", "dt diskTotal", "the size of the data folder's disk", false},
             [](const node_row& row) -> cat_cell {
               return row.measured(byte_count{row.machine.getDiskBytes()});
             }},
            {{"disk.used", "du diskUsed", "how much of it is taken", false},
             [](const node_row& row) -> cat_cell {
               return row.measured(byte_count{row.used_disk()});
             }},
            {{"disk.avail", "d da disk diskAvail", "how much of it is free", false},
             [](const node_row& row) -> cat_cell {
               return row.measured(byte_count{row.machine.getAvailableDiskBytes()});
             }},
            {{"disk.used_percent", "dup diskUsedPercent", "the share that is taken", false},
             [](const node_row& row) -> cat_cell {
               return node_row::percent(row.used_disk(), row.machine.getDiskBytes());
             }},
            {{"heap.current", "hc heapCurrent", "the process's memory, without mapped files",
              false},
             [](const node_row& row) -> cat_cell {
               return row.measured(byte_count{row.machine.getHeapBytes()});
             }},
            {{"heap.percent", "hp heapPercent", "the same as a share of the machine's"},
             [](const node_row& row) -> cat_cell {
               return node_row::percent(row.machine.getHeapBytes(), row.machine.getMemoryBytes());
             }},
            {{"ram.current", "rc ramCurrent", "the machine's memory in use, with caches", false},
             [](const node_row& row) -> cat_cell {
               return row.measured(byte_count{row.used_memory()});
             }},
            {{"ram.percent", "rp ramPercent", "the same as a share"},
             [](const node_row& row) -> cat_cell {
               return node_row::percent(row.used_memory(), row.machine.getMemoryBytes());
             }},
            {{"ram.max", "rm ramMax", "the machine's memory", false},
             [](const node_row& row) -> cat_cell {
               return row.measured(byte_count{row.machine.getMemoryBytes()});
             }},
            {{"cpu", "", "the process's share of the cores since last asked"},
             [](const node_row& row) -> cat_cell {
               return row.measured(row.machine.getCpuPercent());
             }},
            {{"load_1m", "l", "load average"},
             [](const node_row& row) -> cat_cell { return row.measured(row.machine.getLoad1m()); }},
            {{"load_5m", "", "load average"},
             [](const node_row& row) -> cat_cell { return row.measured(row.machine.getLoad5m()); }},
            {{"load_15m", "", "load average"},
             [](const node_row& row)
                 -> cat_cell { return row.measured(row.machine.getLoad15m()); }},
            {{"uptime", "u", "how long the node has run", false},
             [](const node_row& row) -> cat_cell {
               return row.measured(std::chrono::milliseconds{row.machine.getUptimeMillis()});
             }},
            {{"node.role", "r role nodeRole", "d: holds data; m: can be the allocator"},
             [](const node_row& row) -> cat_cell { return row.node.holds_data ? "dm" : "m"; }},
            {{"node.roles", "rs", "the same in words"},
             [](const node_row& row)
                 -> cat_cell { return row.node.holds_data ? "data,master" : "master"; }},
            {{"cluster_manager", "m master", "a star marks the allocator"},
             [](const node_row& row) -> cat_cell { return row.is_allocator ? "*" : "-"; }},
            {{"name", "n", "the node's name"},
             [](const node_row& row) -> cat_cell { return row.node.name; }},
        });

void cat_nodes(const services& node, const request& in, const responder& out) {
  const std::size_t id_length = in.boolean("full_id", false) ? std::string::npos : 4;
  const state_ptr state = node.cluster.state();
  answer_with_figures(node, state, {.nodes = present_nodes_named(*state, ""), .machines = true},
                      out, [=](const figures_wanted& wanted, const cluster_figures& measured) {
                        std::vector<node_row> rows;
                        for (const member_ptr& each : wanted.nodes)
                          rows.push_back({*each, measured.of(*each).getMachine(),
                                          std::string_view{each->id}.substr(0, id_length),
                                          each->id == state->allocation().holder.id});
                        send_table(out, node_columns, rows);
                      });
}

constexpr auto allocation_columns = std::to_array<cat_column<node_row>>({
    {{"shards", "s", "the copies on the node"},
     [](const node_row& row) -> cat_cell { return row.copies; }},
    {{"disk.indices", "di diskIndices", "their size"},
     [](const node_row& row) -> cat_cell { return row.measured(byte_count{row.bytes}); }},
    {{"disk.used", "du diskUsed", "how much of the disk is taken"},
     [](const node_row& row) -> cat_cell { return row.measured(byte_count{row.used_disk()}); }},
    {{"disk.avail", "da diskAvail", "how much of it is free"},
     [](const node_row& row) -> cat_cell {
       return row.measured(byte_count{row.machine.getAvailableDiskBytes()});
     }},
    {{"disk.total", "dt diskTotal", "its size"},
     [](const node_row& row) -> cat_cell {
       return row.measured(byte_count{row.machine.getDiskBytes()});
     }},
    {{"disk.percent", "dp diskPercent", "the share that is taken"},
     [](const node_row& row) -> cat_cell {
       return node_row::percent(row.used_disk(), row.machine.getDiskBytes());
     }},
    {{"host", "h", "the host that other nodes dial"},
     [](const node_row& row) -> cat_cell { return text_cell(host_of(row.node)); }},
    {{"ip", "", "the same"},
     [](const node_row& row) -> cat_cell { return text_cell(host_of(row.node)); }},
    {{"node", "n", "the node's name"},
     [](const node_row& row) -> cat_cell { return row.node.name; }},
});

void cat_allocation(const services& node, const request& in, const responder& out) {
  const state_ptr state = node.cluster.state();
  std::vector<member_ptr> nodes = present_nodes_named(*state, in.text("nodes"));
  std::erase_if(nodes, [](const member_ptr& each) { return !each->holds_data; });
  answer_with_figures(
      node, state,
      {.copies = list_copies(*state, state->indices()),
       .nodes = std::move(nodes),
       .machines = true},
      out, [out](const figures_wanted& wanted, const cluster_figures& measured) {
        std::map<const member*, std::vector<listed_copy>> by_node;
        for (const listed_copy& copy : wanted.copies)
          by_node[copy.node].push_back(copy);
        std::vector<node_row> rows;
        for (const member_ptr& each : wanted.nodes) {
          const std::vector<listed_copy>& copies = by_node[each.get()];
          rows.push_back({.node = *each,
                          .machine = measured.of(*each).getMachine(),
                          .copies = std::ssize(copies),
                          .bytes = measured.sum(copies, false)[shard_stat::store_bytes]});
        }
        member nowhere;
        nowhere.name = "UNASSIGNED";
        if (by_node.contains(nullptr) && !out.asked().has("nodes"))
          rows.push_back({.node = nowhere, .copies = std::ssize(by_node[nullptr])});
        send_table(out, allocation_columns, rows);
      });
}

void list_tables(const services& /*node*/, const request& /*in*/, const responder& out) {
  out.send_text(
      "/_cat/allocation\n/_cat/allocation/{nodes}\n/_cat/health\n/_cat/indices\n"
      "/_cat/indices/{index}\n/_cat/nodes\n/_cat/recovery\n/_cat/recovery/{index}\n/_cat/shards\n"
      "/_cat/shards/{index}\n");
}

}  // namespace

void add_cat_cluster_routes(router& routes) {
  routes.add("GET", "/_cat", list_tables, {"help"});
  routes.add("GET", "/_cat/health", cat_health, {cat_parameters, "ts"});
  routes.add("GET", "/_cat/nodes", cat_nodes, {cat_parameters, "full_id"});
  routes.add("GET", "/_cat/allocation /_cat/allocation/{nodes}", cat_allocation, {cat_parameters});
}

}  // namespace troupe
