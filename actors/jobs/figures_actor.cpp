#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <caf/actor_system.hpp>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <mutex>

#include "actors/jobs/figures.hpp"
#include "actors/protocol/figures.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"
#include "actors/shard/shard_directory.hpp"

namespace troupe {
namespace {

using schema::RecoveryFigures;

void write_progress(RecoveryFigures::Progress::Builder out, std::uint64_t total,
                    std::uint64_t recovered) {
  out.setTotal(static_cast<std::int64_t>(total));
  out.setRecovered(static_cast<std::int64_t>(recovered));
}

std::int64_t heap_bytes() {
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  std::int64_t of_files = 0;
  std::ifstream{"/proc/self/statm"} >> mapped >> resident >> of_files;
  return (resident - of_files) * sysconf(_SC_PAGESIZE);
}

/// The machine's figures come from the operating system even in a simulation: they are only shown.
class surveyor {
public:
  surveyor(const node_context& context, const shard_directory& shards)
      : context_(context), shards_(shards) {}

  [[nodiscard]] wire<schema::NodeFigures> answer(schema::FiguresRequest::Reader asked) {
    message_builder<schema::NodeFigures> figures;
    auto copies = figures->initCopies(asked.getShards().size());
    for (unsigned i = 0; i < copies.size(); ++i) {
      if (const auto step = attempt([&] { write_copy(copies[i], asked.getShards()[i]); });
          !step.ok())
        write_failure(copies[i].initFailure(), step.failure());
    }
    if (asked.getWantsRecoveries()) {
      const std::vector<recovery_record> records = shards_.recoveries();
      auto recoveries = figures->initRecoveries(static_cast<unsigned>(records.size()));
      for (unsigned i = 0; i < recoveries.size(); ++i)
        write_recovery(recoveries[i], records[i]);
    }
    if (asked.getWantsMachine())
      write_machine(figures->initMachine());
    return std::move(figures).finish();
  }

private:
  void write_copy(schema::CopyFigures::Builder out, schema::ShardId::Reader id) const {
    const auto shard = shards_.at(as_view(id.getIndexUuid()), id.getNumber());
    const shard_stats stats = shard->store().stats();
    auto values = out.initStats(static_cast<unsigned>(shard_stat::count));
    for (unsigned i = 0; i < values.size(); ++i)
      values.set(i, stats[static_cast<shard_stat>(i)]);
    out.setMaxSeqNo(shard->store().max_seq_no());
  }

  void write_recovery(RecoveryFigures::Builder out, const recovery_record& record) const {
    out.initShard().setIndexUuid(record.index_uuid);
    out.getShard().setNumber(record.number);
    // The enumerations are in the same order.
    out.setSource(static_cast<RecoveryFigures::Source>(record.from));
    out.setStage(static_cast<RecoveryFigures::Stage>(record.reached));
    out.setSourceNode(record.source_node);
    out.setStartMillis(record.start_millis);
    const std::int64_t until =
        record.stop_millis == 0 ? context_.wall_millis() : record.stop_millis;
    out.setElapsedMillis(std::max<std::int64_t>(until - record.start_millis, 0));
    write_progress(out.initFiles(), record.files, record.files_recovered);
    write_progress(out.initBytes(), record.bytes, record.bytes_recovered);
    write_progress(out.initOperations(), record.operations, record.operations_recovered);
  }

  void write_machine(schema::MachineFigures::Builder out) {
    out.setProcessId(getpid());
    out.setProcessors(static_cast<std::int64_t>(context_.jobs.parallelism()));
    out.setDataPath(context_.data_path);
    out.setUptimeMillis((context_.now() - started_) / std::chrono::milliseconds{1});
    out.setCpuPercent(cpu_percent());
    out.setHeapBytes(heap_bytes());
    if (struct sysinfo system{}; sysinfo(&system) == 0) {
      out.setMemoryBytes(static_cast<std::int64_t>(system.totalram * system.mem_unit));
      out.setFreeMemoryBytes(static_cast<std::int64_t>(system.freeram * system.mem_unit));
      constexpr double one = 1 << SI_LOAD_SHIFT;
      out.setLoad1m(static_cast<double>(system.loads[0]) / one);
      out.setLoad5m(static_cast<double>(system.loads[1]) / one);
      out.setLoad15m(static_cast<double>(system.loads[2]) / one);
    }
    std::error_code failure;
    if (const auto space = std::filesystem::space(context_.data_path, failure); !failure) {
      out.setDiskBytes(static_cast<std::int64_t>(space.capacity));
      out.setAvailableDiskBytes(static_cast<std::int64_t>(space.available));
    }
  }

  [[nodiscard]] std::int64_t cpu_percent() {
    const std::lock_guard lock{mutex_};
    const auto now = context_.now();
    const std::clock_t used = std::clock();
    const double offered = std::chrono::duration<double>{now - sampled_}.count() *
                           static_cast<double>(context_.jobs.parallelism()) * CLOCKS_PER_SEC;
    const double share = offered > 0 ? static_cast<double>(used - used_) / offered : 0;
    sampled_ = now;
    used_ = used;
    return static_cast<std::int64_t>(100 * std::min(share, 1.0));
  }

  const node_context& context_;
  const shard_directory& shards_;
  const std::chrono::steady_clock::time_point started_ = context_.now();
  std::mutex mutex_;
  std::chrono::steady_clock::time_point sampled_ = started_;
  std::clock_t used_ = std::clock();
};

figures_actor::behavior_type figures_behavior(figures_actor::pointer self,
                                              const std::shared_ptr<surveyor>& node) {
  using question = wire<schema::FiguresRequest>;
  using answer = wire<schema::NodeFigures>;
  prepare_actor(self);
  return {
      on_request<question, answer>(self, [self, node](question& asked, const reply<answer>& out) {
        out(attempt([&] { return node->answer(*asked); }));
        self->quit();
      })};
}

}  // namespace

void serve_figures(const node_context& context, links& peers, const shard_directory& shards) {
  peers.route<wire<schema::FiguresRequest>>(
      [&context, node = std::make_shared<surveyor>(context, shards)](const auto& /*asked*/,
                                                                     link_id /*from*/) {
        return context.system.spawn<caf::lazy_init + caf::hidden>(figures_behavior, node);
      });
}

}  // namespace troupe
