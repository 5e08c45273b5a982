#include "engine/storage/write_log.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <utility>
#include <vector>

#include "engine/storage/checksum.hpp"
#include "engine/storage/file_header.hpp"
#include "engine/storage/trusted_message.hpp"

namespace troupe {
namespace {

constexpr file_format log_format{"log", 1};

struct record_header {
  std::uint64_t body_size;
  std::uint64_t synced_size;
  std::uint64_t body_checksum;
  std::uint64_t own_checksum;
};

constexpr std::size_t word_size = sizeof(capnp::word);
constexpr std::size_t header_words = sizeof(record_header) / word_size;

/// Binds the record to its place, so that stale bytes from another file or offset never pass.
std::uint64_t checksum_of(const record_header& header, std::uint64_t generation,
                          std::uint64_t offset) noexcept {
  return checksum({reinterpret_cast<const char*>(&header), offsetof(record_header, own_checksum)},
                  generation << 40 ^ offset);
}

std::optional<record_header> header_at(std::string_view file, std::uint64_t generation,
                                       std::size_t offset) {
  if (offset + sizeof(record_header) > file.size())
    return std::nullopt;
  const auto header = number_at<record_header>(file, offset);
  if (header.own_checksum != checksum_of(header, generation, offset))
    return std::nullopt;
  return header;
}

std::string_view bytes_of(std::span<const capnp::word> words) noexcept {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

}  // namespace

std::string log_file_name(std::uint64_t generation) {
  return fmt::format("{}.log", generation);
}

std::optional<std::uint64_t> log_generation_of(std::string_view name) {
  std::uint64_t generation = 0;
  std::from_chars(name.data(), name.data() + name.size(), generation);
  return name == log_file_name(generation) ? std::optional{generation} : std::nullopt;
}

write_log::write_log(disk& storage, std::string directory, std::uint64_t generation)
    : storage_(storage), directory_(std::move(directory)), generation_(generation) {}

message<schema::LogRecord> write_log::append(
    std::size_t max_bytes, absl::FunctionRef<void(schema::LogRecord::Builder)> fill) {
  const auto words =
      std::make_shared<std::vector<capnp::word>>(header_words + max_bytes / word_size + 1);
  std::span<capnp::word> written;
  attempt([&] {
    std::vector<capnp::word>& record = *words;
    capnp::FlatMessageBuilder body{{record.data() + header_words, record.size() - header_words}};
    fill(body.initRoot<schema::LogRecord>());

    const std::lock_guard lock{append_mutex_};
    if (!file_) {
      file_ = storage_.create(directory_ + '/' + log_file_name(generation_));
      file_->append(file_header(log_format));
      size_ = file_header_size;
    }
    written = {record.data(), header_words + body.getSegmentsForOutput()[0].size()};
    write_record(written);
    has_unsynced_records_ = true;
  });
  return read_trusted<schema::LogRecord>(words, bytes_of(written.subspan(header_words)));
}

void write_log::sync() {
  const std::lock_guard lock{sync_mutex_};
  attempt([this] { sync_records(); });
}

std::uint64_t write_log::roll() {
  const std::lock_guard lock{sync_mutex_};
  attempt([this] {
    sync_records();
    if (!file_)
      return;
    file_->sync();  // Only the last generation may end in a torn record.
    file_.reset();
    size_ = synced_size_ = 0;
    ++generation_;
  });
  return generation_;
}

void write_log::attempt(absl::FunctionRef<void()> work) {
  std::unique_lock lock{failure_mutex_};
  if (failure_)
    std::rethrow_exception(failure_);
  lock.unlock();
  try {
    work();
  } catch (...) {
    lock.lock();
    failure_ = std::current_exception();
    throw;
  }
}

void write_log::write_record(std::span<capnp::word> record) {
  const std::string_view body = bytes_of(record.subspan(header_words));
  record_header header{body.size(), synced_size_, checksum(body, 0), 0};
  header.own_checksum = checksum_of(header, generation_, size_);
  std::memcpy(static_cast<void*>(record.data()), &header, sizeof header);
  file_->append(bytes_of(record));
  size_ += record.size_bytes();
}

void write_log::sync_records() {
  std::unique_lock lock{append_mutex_};
  if (!std::exchange(has_unsynced_records_, false))
    return;
  const std::uint64_t size = size_;
  lock.unlock();
  file_->sync();
  if (synced_size_ == 0)
    storage_.sync(directory_);
  lock.lock();
  synced_size_ = size;
  std::array<capnp::word, header_words> proof_of_sync{};
  write_record(proof_of_sync);
}

log_reader::log_reader(disk& storage, std::string directory, std::uint64_t first_generation)
    : storage_(storage),
      directory_(std::move(directory)),
      next_generation_(first_generation),
      end_generation_(first_generation) {
  for (const std::string& name : storage_.list(directory_))
    if (const auto generation = log_generation_of(name))
      end_generation_ = std::max(end_generation_, *generation + 1);
}

std::optional<message<schema::LogRecord>> log_reader::next() {
  while (offset_ < bytes_.size() || next_generation_ < end_generation_) {
    if (offset_ == bytes_.size()) {
      open_next_file();
      continue;
    }
    const auto header = header_at(bytes_, next_generation_ - 1, offset_);
    const std::string_view body =
        header ? bytes_.substr(offset_ + sizeof(record_header), header->body_size) : "";
    if (!header || checksum(body, 0) != header->body_checksum) {
      drop_torn_tail();
      continue;
    }
    offset_ += sizeof(record_header) + body.size();
    if (!body.empty())
      return read_trusted<schema::LogRecord>(file_, body);
  }
  return std::nullopt;
}

void log_reader::open_next_file() {
  path_ = directory_ + '/' + log_file_name(next_generation_++);
  if (!storage_.exists(path_))
    throw damaged_file(path_, "it is missing, though a later generation of the log is not");
  file_ = storage_.map(path_);
  bytes_ = file_->bytes();
  offset_ = 0;
  try {
    check_file_header(bytes_, log_format, path_);
    offset_ = file_header_size;
  } catch (const error& failure) {
    if (!failure.is(errors::corrupt_index))
      throw;
    drop_torn_tail();
  }
}

void log_reader::drop_torn_tail() {
  bool was_synced = next_generation_ < end_generation_;
  for (std::size_t later = offset_; !was_synced && later < bytes_.size(); later += word_size) {
    const auto header = header_at(bytes_, next_generation_ - 1, later);
    was_synced = header && header->synced_size > offset_;
  }
  if (was_synced)
    throw damaged_file(path_, fmt::format("the synced bytes at offset {} are not valid", offset_));
  offset_ = bytes_.size();
}

}  // namespace troupe
