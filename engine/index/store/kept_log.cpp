#include "engine/index/store/kept_log.hpp"

#include <utility>

#include "engine/base/error.hpp"
#include "engine/storage/file_header.hpp"

namespace troupe {
namespace {

void drop_oldest(kept_log& kept) {
  kept.first_generation = kept.spans.front().end_generation;
  kept.after_seq_no = kept.spans.front().last_seq_no;
  kept.spans.pop_front();
}

}  // namespace

kept_log::kept_log(schema::CommitPoint::Reader commit)
    : first_generation(commit.getFirstKeptGeneration()), after_seq_no(commit.getKeptAfterSeqNo()) {
  for (const auto saved : commit.getKeptSpans())
    spans.push_back({saved.getEndGeneration(), saved.getLastSeqNo(), saved.getBytes()});
}

void kept_log::save(schema::CommitPoint::Builder commit) const {
  commit.setLogGeneration(end_generation());
  commit.setFirstKeptGeneration(first_generation);
  commit.setKeptAfterSeqNo(after_seq_no);
  auto saved = commit.initKeptSpans(static_cast<unsigned>(spans.size()));
  for (unsigned i = 0; i < saved.size(); ++i) {
    saved[i].setEndGeneration(spans[i].end_generation);
    saved[i].setLastSeqNo(spans[i].last_seq_no);
    saved[i].setBytes(spans[i].bytes);
  }
}

bool kept_log::trim(log_retention retention) {
  std::uint64_t bytes = 0;
  for (const span& each : spans)
    bytes += each.bytes;
  const std::size_t before = spans.size();
  while (!spans.empty() && spans.front().last_seq_no <= retention.needed_after &&
         (spans.front().last_seq_no <= retention.wanted_after ||
          bytes - spans.front().bytes >= log_retention::max_wanted_bytes)) {
    bytes -= spans.front().bytes;
    drop_oldest(*this);
  }
  return spans.size() < before;
}

entry_reader::entry_reader(disk& storage, std::string directory, kept_log kept,
                           std::int64_t after_seq_no)
    : storage_(storage),
      directory_(std::move(directory)),
      kept_(std::move(kept)),
      seq_no_(after_seq_no) {}

std::optional<log_entry> entry_reader::next() {
  while (std::optional<message<schema::LogRecord>> record = records().next()) {
    if ((*record)->isMapping()) {
      mapping_ = std::move(*record);
      continue;
    }
    log_entry entry{mapping_, std::move(*record)};
    if (entry.last_seq_no() <= seq_no_)
      continue;
    if (entry.first_seq_no() != seq_no_ + 1 || !mapping_.owner())
      throw damaged_file(records_->path(),
                         fmt::format("write {} is missing from the log", seq_no_ + 1));
    seq_no_ = entry.last_seq_no();
    return entry;
  }
  return std::nullopt;
}

std::uint64_t entry_reader::end_generation() {
  return records().end_generation();
}

log_reader& entry_reader::records() {
  while (!kept_.spans.empty() && kept_.spans.front().last_seq_no <= seq_no_) {
    drop_oldest(kept_);
    records_.reset();
  }
  if (!records_)
    records_.emplace(storage_, directory_, kept_.first_generation);
  return *records_;
}

}  // namespace troupe
