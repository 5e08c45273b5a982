#include "engine/phases/search_profile.hpp"

#include <fmt/core.h>

#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

using std::chrono::nanoseconds;

void write_times(json_writer& out, nanoseconds wait, nanoseconds run) {
  out.key("wait_in_nanos").integer(wait.count()).key("time_in_nanos").integer(run.count());
}

/// The members that Elasticsearch's clients read.
void write_searches(json_writer& out, const search_profile::shard& shard) {
  out.key("searches").begin_array();
  for (const search_profile::step& step : shard.steps) {
    if (step.phase != "query")
      continue;
    out.begin_object().key("query").begin_array().begin_object().key("type").string("query");
    out.key("description").string(shard.query).key("time_in_nanos").integer(step.run.count());
    out.end_object().end_array().key("collector").begin_array().end_array().end_object();
  }
  out.end_array().key("aggregations").begin_array().end_array();
}

void write_shard(json_writer& out, const search_profile::shard& shard) {
  out.begin_object();
  out.key("id").string(fmt::format("[{}][{}][{}]", shard.node, shard.index, shard.number));
  out.key("node_id").string(shard.node).key("shard_id").integer(shard.number);
  out.key("index").string(shard.index);
  out.key("cluster").string(shard.cluster.empty() ? "(local)" : shard.cluster);
  nanoseconds wait{};
  nanoseconds run{};
  for (const search_profile::step& step : shard.steps) {
    wait += step.wait;
    run += step.run;
  }
  write_times(out, wait, run);
  out.key("documents_examined").integer(static_cast<std::int64_t>(shard.documents_examined));
  out.key("phases").begin_array();
  for (const search_profile::step& step : shard.steps) {
    write_times(out.begin_object().key("name").string(step.phase), step.wait, step.run);
    out.end_object();
  }
  write_searches(out.end_array(), shard);
  out.end_object();
}

}  // namespace

void write_profile(json_writer& out, const search_profile& profile) {
  out.begin_object().key("phases").begin_array();
  for (const search_profile::phase& phase : profile.phases) {
    out.begin_object().key("name").string(phase.name);
    out.key("start_in_nanos").integer(phase.start.count());
    out.key("time_in_nanos").integer(phase.length.count()).end_object();
  }
  out.end_array().key("shards").begin_array();
  for (const search_profile::shard& shard : profile.shards)
    if (!shard.steps.empty())
      write_shard(out, shard);
  out.end_array().end_object();
}

}  // namespace troupe
