#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "actors/cluster/node_selectors.hpp"
#include "actors/gateway/cat_table.hpp"
#include "actors/gateway/cluster_rest.hpp"
#include "actors/gateway/endpoints.hpp"
#include "engine/base/date_format.hpp"

namespace troupe {
namespace {

/// Blank if nothing was measured.
cat_cell stat_cell(const std::optional<shard_stats>& stats, shard_stat stat) {
  if (!stats)
    return {};
  return stat == shard_stat::store_bytes ? cat_cell{byte_count{(*stats)[stat]}} : (*stats)[stat];
}

struct index_row {
  [[nodiscard]] std::int64_t created() const {
    return index.settings.integer("index.creation_date", 0);
  }

  const index_state& index;
  health_status status;
  std::optional<shard_stats> primaries{};
  std::optional<shard_stats> total{};
};

constexpr auto index_columns = std::to_array<cat_column<index_row>>({
    {{"health", "h", "green, yellow or red"},
     [](const index_row& row) -> cat_cell { return text_cell(name_of(row.status)); }},
    {{"status", "s", "open or close"},
     [](const index_row& row) -> cat_cell { return row.index.closed ? "close" : "open"; }},
    {{"index", "i idx", "the index's name"},
     [](const index_row& row) -> cat_cell { return row.index.name; }},
    {{"uuid", "id", "its id"}, [](const index_row& row) -> cat_cell { return row.index.uuid; }},
    {{"pri", "p shards.primary shardsPrimary", "its shards"},
     [](const index_row& row) -> cat_cell { return std::int64_t{row.index.routing.shards}; }},
    {{"rep", "r shards.replica shardsReplica", "the replicas of each"},
     [](const index_row& row) -> cat_cell { return std::int64_t{row.index.replicas}; }},
    {{"docs.count", "dc docsCount", "documents"},
     [](const index_row& row) -> cat_cell { return stat_cell(row.primaries, shard_stat::docs); }},
    {{"docs.deleted", "dd docsDeleted", "deleted documents that still take room"},
     [](const index_row& row) -> cat_cell {
       return stat_cell(row.primaries, shard_stat::deleted_docs);
     }},
    {{"creation.date", "cd", "when it was created, in milliseconds since 1970", false},
     [](const index_row& row) -> cat_cell { return row.created(); }},
    {{"creation.date.string", "cds", "the same as a date", false},
     [](const index_row& row) -> cat_cell { return date_format::standard().print(row.created()); }},
    {{"store.size", "ss storeSize", "the size of all copies"},
     [](const index_row& row) -> cat_cell {
       return stat_cell(row.total, shard_stat::store_bytes);
     }},
    {{"pri.store.size", "", "the size of the primaries"},
     [](const index_row& row) -> cat_cell {
       return stat_cell(row.primaries, shard_stat::store_bytes);
     }},
    {{"segments.count", "sc segmentsCount", "the segments of all copies", false},
     [](const index_row& row) -> cat_cell { return stat_cell(row.total, shard_stat::segments); }},
    {{"pri.segments.count", "", "the segments of the primaries", false},
     [](const index_row& row) -> cat_cell {
       return stat_cell(row.primaries, shard_stat::segments);
     }},
});

void cat_indices(const services& node, const request& in, const responder& out) {
  // The columns of primaries are chosen by name.
  std::ignore = in.boolean("pri", false);
  const state_ptr state = node.cluster.state();
  const auto status_of = [state](const index_state& index) {
    shard_counts counts;
    counts.add(*state, index);
    return counts.status;
  };
  std::vector<index_ptr> indices = indices_named_by(in, *state, false);
  if (in.has("health")) {
    const health_status wanted = parse_health_status(in.text("health"));
    std::erase_if(indices, [&](const index_ptr& index) { return status_of(*index) != wanted; });
  }
  answer_with_figures(
      node, state, {.copies = list_copies(*state, indices)}, out,
      [out, status_of](const figures_wanted& wanted, const cluster_figures& measured) {
        std::vector<index_row> rows;
        for (std::span<const listed_copy> rest = wanted.copies; !rest.empty();) {
          const auto copies = take_alike(rest, &listed_copy::index);
          rows.push_back({*copies.front().index, status_of(*copies.front().index)});
          if (std::ranges::any_of(copies,
                                  [&](const auto& copy) { return measured.of(copy) != nullptr; })) {
            rows.back().primaries = measured.sum(copies, true);
            rows.back().total = measured.sum(copies, false);
          }
        }
        send_table(out, index_columns, rows);
      });
}

struct shard_row {
  [[nodiscard]] cat_cell where() const {
    if (listed.moving_to == nullptr)
      return listed.node == nullptr ? cat_cell{} : listed.node->name;
    const member& to = *listed.moving_to;
    return fmt::format("{} -> {} {} {}", listed.node->name, host_of(to), to.id, to.name);
  }

  const listed_copy& listed;
  std::int64_t primary_term;
  std::optional<shard_stats> stats{};
  cat_cell max_seq_no{};
};

constexpr auto shard_columns = std::to_array<cat_column<shard_row>>({
    {{"index", "i idx", "the index's name"},
     [](const shard_row& row) -> cat_cell { return row.listed.index->name; }},
    {{"shard", "s sh", "the shard's number"},
     [](const shard_row& row) -> cat_cell { return std::int64_t{row.listed.shard}; }},
    {{"prirep", "p pr primaryOrReplica", "primary or replica"},
     [](const shard_row& row) -> cat_cell { return row.listed.is_primary ? "p" : "r"; }},
    {{"state", "st", "STARTED, RELOCATING, INITIALIZING or UNASSIGNED"},
     [](const shard_row& row) -> cat_cell { return text_cell(row.listed.phase_name()); }},
    {{"docs", "d dc", "documents"},
     [](const shard_row& row) -> cat_cell { return stat_cell(row.stats, shard_stat::docs); }},
    {{"store", "sto", "the copy's size"},
     [](const shard_row& row) -> cat_cell {
       return stat_cell(row.stats, shard_stat::store_bytes);
     }},
    {{"ip", "", "its node's host"},
     [](const shard_row& row) -> cat_cell {
       return text_cell(row.listed.node == nullptr ? "" : host_of(*row.listed.node));
     }},
    {{"id", "", "its node's id", false},
     [](const shard_row& row) -> cat_cell {
       return row.listed.node == nullptr ? cat_cell{} : row.listed.node->id;
     }},
    {{"node", "n", "its node's name, and where it is moving"},
     [](const shard_row& row) -> cat_cell { return row.where(); }},
    {{"unassigned.reason", "ur", "why it has no node", false},
     [](const shard_row& row) -> cat_cell { return text_cell(row.listed.unassigned_reason()); }},
    {{"unassigned.details", "ud", "why it last failed", false},
     [](const shard_row& row) -> cat_cell {
       return row.listed.copy == nullptr ? cat_cell{} : text_cell(row.listed.copy->failure);
     }},
    {{"docs.deleted", "dd docsDeleted", "deleted documents that still take room", false},
     [](const shard_row& row) -> cat_cell {
       return stat_cell(row.stats, shard_stat::deleted_docs);
     }},
    {{"segments.count", "sc segmentsCount", "segments", false},
     [](const shard_row& row) -> cat_cell { return stat_cell(row.stats, shard_stat::segments); }},
    {{"seq_no.max", "sqm maxSeqNo", "the number of its last write", false},
     [](const shard_row& row) -> cat_cell { return row.max_seq_no; }},
    {{"primary_term", "pt", "the shard's primary term", false},
     [](const shard_row& row) -> cat_cell { return row.primary_term; }},
});

void cat_shards(const services& node, const request& in, const responder& out) {
  const state_ptr state = node.cluster.state();
  answer_with_figures(
      node, state, {.copies = list_copies(*state, indices_named_by(in, *state))}, out,
      [out, state](const figures_wanted& wanted, const cluster_figures& measured) {
        std::vector<shard_row> rows;
        for (const listed_copy& copy : wanted.copies) {
          rows.push_back({copy, state->placement(copy.index->uuid, copy.shard).primary_term});
          if (const copy_figures* own = measured.of(copy)) {
            rows.back().stats = own->stats;
            rows.back().max_seq_no = own->max_seq_no;
          }
        }
        send_table(out, shard_columns, rows);
      });
}

}  // namespace

void add_cat_index_routes(router& routes) {
  routes.add("GET", "/_cat/indices /_cat/indices/{index}", cat_indices,
             {cat_parameters, "expand_wildcards health pri"});
  routes.add("GET", "/_cat/shards /_cat/shards/{index}", cat_shards, {cat_parameters});
}

}  // namespace troupe
