#include "engine/index/store/log_records.hpp"

#include <string>
#include <vector>

#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/index/store/write_batch.hpp"
#include "engine/mapping/document_parser.hpp"

namespace troupe {
namespace {

/// More than Cap'n Proto needs for a record, or for an operation, beside their bytes.
constexpr std::size_t overhead = 96;
/// A larger batch is split, so that each record is filled, summed and written from the cache.
constexpr std::size_t record_bytes = std::size_t{256} << 10;
constexpr std::size_t operations_per_job = 128;

void write_operation(schema::LogRecord::Operation::Builder out, const logged_write& logged) {
  const buffered_write& write = *logged.write;
  out.setSeqNo(write.stamp.seq_no);
  out.setVersion(write.stamp.version);
  out.setIsNew(!write.replaces);
  out.setId(as_data(write.id.text));
  if (!write.routing.empty())
    out.setRouting(as_data(write.routing));
  if (!write.is_delete())
    out.setSource(as_data(write.source));
}

std::string flat_json(const settings& values) {
  std::string json;
  json_writer out{json};
  out.begin_object();
  for (const auto& [key, value] : values.entries()) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      out.key(key).string(*text);
    } else if (const auto* list = std::get_if<std::vector<std::string>>(&value)) {
      out.key(key).begin_array();
      for (const std::string& element : *list)
        out.string(element);
      out.end_array();
    }
  }
  out.end_object();
  return json;
}

}  // namespace

void log_writes(write_log& log, std::span<const logged_write> writes, write_batch& batch,
                std::int64_t time_millis,
                absl::FunctionRef<void(message<schema::LogRecord>)> on_record) {
  const auto results = batch.results.asReader();
  const std::int64_t stamp = batch.request->getStamp();
  while (!writes.empty()) {
    std::size_t bytes = 2 * overhead;
    unsigned count = 0;
    unsigned end_item = batch.first_unlogged;
    for (; count < writes.size() && bytes < record_bytes; ++count) {
      const buffered_write& write = *writes[count].write;
      bytes += overhead + write.id.text.size() + write.routing.size() + write.source.size();
      for (; stamp != 0 && end_item <= writes[count].item; ++end_item)
        bytes += byte_size(results[end_item]);
    }
    on_record(log.append(bytes, [&](schema::LogRecord::Builder record) {
      auto out = record.initWrites();
      out.setRequestId(batch.request->getRequestId());
      out.setPrimaryTerm(writes.front().write->stamp.primary_term);
      out.setTimeMillis(time_millis);
      out.setStamp(stamp);
      out.setFirstItem(batch.first_unlogged);
      auto operations = out.initOperations(count);
      for (unsigned i = 0; i < count; ++i)
        write_operation(operations[i], writes[i]);
      auto logged_results = out.initResults(end_item - batch.first_unlogged);
      for (unsigned i = 0; i < logged_results.size(); ++i)
        logged_results.setWithCaveats(i, results[batch.first_unlogged + i]);
    }));
    batch.first_unlogged = end_item;
    writes = writes.subspan(count);
  }
}

void log_copy(write_log& log, schema::LogRecord::Reader record) {
  log.append(overhead + byte_size(record), [record](schema::LogRecord::Builder out) {
    record.isMapping() ? out.setMapping(record.getMapping()) : out.setWrites(record.getWrites());
  });
}

message<schema::LogRecord> mapping_record(const shard_config& config) {
  message_builder<schema::LogRecord> record;
  auto out = record->initMapping();
  out.setJson(as_data(config.fields->json()));
  out.setSettings(as_data(flat_json(config.index_settings)));
  out.setVersion(config.mapping_version);
  return std::move(record).finish();
}

std::vector<buffered_write> entry_parser::parse(const log_entry& entry, executor& jobs) {
  if (entry.mapping.owner() != mapping_owner_) {
    const auto saved = entry.mapping->getMapping();
    fields_ =
        mapping::restore(settings::from_json(json_document{as_view(saved.getSettings())}.root()),
                         as_view(saved.getJson()));
    mapping_owner_ = entry.mapping.owner();
  }
  std::vector<buffered_write> writes;
  writes.reserve(entry.writes().getOperations().size());
  for (const auto operation : entry.writes().getOperations())
    writes.push_back(
        {hashed_id{as_view(operation.getId())},
         as_view(operation.getRouting()),
         as_view(operation.getSource()),
         {operation.getSeqNo(), entry.writes().getPrimaryTerm(), operation.getVersion()},
         {},
         !operation.getIsNew()});
  const std::size_t tasks = (writes.size() + operations_per_job - 1) / operations_per_job;
  parallel_for(jobs, job_kind::write, tasks, [&](std::size_t task) {
    document_parser parser;
    const auto rest = std::span{writes}.subspan(task * operations_per_job);
    for (buffered_write& write : rest.first(std::min(rest.size(), operations_per_job)))
      if (!write.is_delete())
        write.parsed = std::get<parsed_document>(
            parser.parse(*fields_, {write.id.text, write.routing, write.source}));
  });
  return writes;
}

}  // namespace troupe
