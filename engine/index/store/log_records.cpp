#include "engine/index/store/log_records.hpp"

#include <string>
#include <vector>

#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

/// More than Cap'n Proto needs for a record, or for an operation, beside their bytes.
constexpr std::size_t overhead = 96;
/// A larger batch is split, so that each record is filled, summed and written from the cache.
constexpr std::size_t record_bytes = std::size_t{256} << 10;

void write_operation(schema::LogRecord::Operation::Builder out, const logged_write& logged) {
  const buffered_write& write = *logged.write;
  out.setSeqNo(write.stamp.seq_no);
  out.setVersion(write.stamp.version);
  out.setItem(logged.item);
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

void log_writes(write_log& log, std::span<const logged_write> writes, std::uint64_t request_id,
                std::int64_t time_millis) {
  while (!writes.empty()) {
    std::size_t bytes = overhead;
    unsigned count = 0;
    for (; count < writes.size() && bytes < record_bytes; ++count) {
      const buffered_write& write = *writes[count].write;
      bytes += overhead + write.id.text.size() + write.routing.size() + write.source.size();
    }
    log.append(bytes, [&](schema::LogRecord::Builder record) {
      auto out = record.initWrites();
      out.setRequestId(request_id);
      out.setPrimaryTerm(writes.front().write->stamp.primary_term);
      out.setTimeMillis(time_millis);
      auto operations = out.initOperations(count);
      for (unsigned i = 0; i < count; ++i)
        write_operation(operations[i], writes[i]);
    });
    writes = writes.subspan(count);
  }
}

void log_mapping(write_log& log, const shard_config& config) {
  const std::string values = flat_json(config.index_settings);
  const std::string& json = config.fields->json();
  log.append(overhead + values.size() + json.size(), [&](schema::LogRecord::Builder record) {
    auto out = record.initMapping();
    out.setJson(as_data(json));
    out.setSettings(as_data(values));
  });
}

std::shared_ptr<const mapping> read_mapping(schema::LogRecord::Mapping::Reader record) {
  return mapping::create(settings::from_json(json_document{as_view(record.getSettings())}.root()),
                         as_view(record.getJson()));
}

}  // namespace troupe
