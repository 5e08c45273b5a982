#include "engine/index/store/shard_writer.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/index/store/log_records.hpp"
#include "engine/index/store/shard_store.hpp"
#include "engine/index/store/source_merge.hpp"
#include "engine/index/store/versioning.hpp"
#include "engine/mapping/document_parser.hpp"

namespace troupe {
namespace {

using operation_reader = schema::WriteOperation::Reader;
using outcome = schema::WriteOutcome;

constexpr error_kind document_missing{"document_missing_exception", 404};
constexpr error_kind source_missing{"document_source_missing_exception", 400};

constexpr std::size_t max_buffer_source_bytes = std::size_t{32} << 20;
/// Leaves room under `no_doc` for what is still buffered.
constexpr doc_id max_documents = 2'000'000'000;
constexpr unsigned prefetch_distance = 4;

std::int64_t to_millis(std::chrono::nanoseconds time) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(time).count();
}

}  // namespace

/// One turn of one batch under the writer's lock.
class shard_writer::batch_ordering {
public:
  batch_ordering(shard_writer& writer, write_batch& batch)
      : writer_(writer),
        batch_(batch),
        state_(writer.contents_.state()),
        now_millis_(to_millis(writer.context_.environment.now())) {
    writer_.expire_tombstones(now_millis_);
    applied_.reserve(batch.items.size() - batch.next);
  }

  std::optional<std::string> run() {
    while (!batch_.is_done() && !blocked_source_ && merged_bytes_ < max_buffer_source_bytes) {
      if (const unsigned ahead = batch_.next + prefetch_distance;
          ahead < batch_.items.size() && !batch_.operations[ahead].getGeneratedId())
        state_->prefetch(batch_.items[ahead].id);
      order_next();
    }
    log_applied();
    // Even a refusal is void if the writes that caused it are lost with this primary.
    if (writer_.context_.is_replicated())
      batch_.last_seq_no = writer_.last_seq_no_;
    return std::move(blocked_source_);
  }

private:
  /// What an operation finds under its id.
  struct current {
    std::optional<document_location> location;
    write_stamp stamp;
  };

  void order_next() {
    const operation_reader operation = batch_.operations[batch_.next];
    auto& document = batch_.items[batch_.next].document;
    if (std::holds_alternative<write_batch::unmapped>(document)) {
      blocked_source_ = as_view(operation.getSource());
    } else if (const auto* failure = std::get_if<error>(&document)) {
      fail(operation, *failure);
    } else {
      try {
        if (operation.getKind() == schema::WriteKind::UPDATE)
          update(operation, look_up(operation));
        else
          write(operation, look_up(operation), std::move(std::get<parsed_document>(document)));
      } catch (const error& refusal) {
        fail(operation, refusal);
      }
    }
  }

  [[nodiscard]] const hashed_id& id() const noexcept { return batch_.items[batch_.next].id; }

  [[nodiscard]] current look_up(operation_reader operation) const {
    if (state_->published->doc_count() >= max_documents &&
        operation.getKind() != schema::WriteKind::DELETE)
      throw error{errors::illegal_argument, "a shard cannot hold more than [{}] documents",
                  max_documents};
    const auto location = operation.getGeneratedId() ? std::nullopt : state_->find(id());
    return {location, location ? location->stamp() : write_stamp{}};
  }

  [[nodiscard]] std::int64_t version_for(operation_reader operation, const current& found) const {
    return found.location ? next_version(operation, &found.stamp, nullptr)
                          : next_version(operation, nullptr, writer_.tombstones_.find(id().text));
  }

  void write(operation_reader operation, const current& found, parsed_document parsed) {
    const bool is_delete = operation.getKind() == schema::WriteKind::DELETE;
    const std::int64_t version = version_for(operation, found);
    apply(found, version, as_view(operation.getRouting()),
          is_delete ? std::string_view{} : as_view(operation.getSource()), std::move(parsed));
  }

  void update(operation_reader operation, const current& found) {
    if (!found.location && operation.getUpsert().size() == 0)
      throw error{document_missing, "[{}]: document missing", id().text};
    const std::int64_t version = version_for(operation, found);
    std::string routing{as_view(operation.getRouting())};
    merged_source merged;
    if (found.location) {
      const stored_document stored = found.location->load(loaded_);
      if (stored.source.empty())
        throw error{source_missing, "[{}]: document source missing", id().text};
      merged = merge_sources(source_.parse(stored.source),
                             changes_.parse(as_view(operation.getSource())));
      if (routing.empty())
        routing = stored.routing;
    } else {
      merged = {std::string{as_view(operation.getUpsert())}, true};
    }

    const bool is_noop = !merged.changed && operation.getDetectNoop();
    auto parsed = is_noop
                      ? parsed_document{}
                      : parser_.parse(*batch_.config->fields, {id().text, routing, merged.json});
    if (std::holds_alternative<mapping_update>(parsed)) {
      blocked_source_ = std::move(merged.json);
      return;
    }
    if (operation.getReturnSource())
      batch_.results[batch_.next].setSource(as_data(merged.json));
    unused_bytes_ += operation.getSource().size() + operation.getUpsert().size();
    if (is_noop) {
      ++writer_.context_.counters[shard_stat::noop_updates];
      return succeed(outcome::NOOP, found.stamp);
    }
    merged_bytes_ += merged.json.size();
    write_buffer& buffer = open_buffer();
    apply(found, version, routing.empty() ? std::string_view{} : buffer.keep(std::move(routing)),
          buffer.keep(std::move(merged.json)), std::move(std::get<parsed_document>(parsed)));
  }

  write_buffer& open_buffer() {
    write_buffer& buffer = writer_.open_buffer();
    if (applied_.empty()) {
      buffer.keep(batch_.request.owner());
      buffer.keep_mapping(batch_.config->fields);
      state_ = writer_.contents_.state();  // The buffer may be new.
    }
    return buffer;
  }

  void apply(const current& found, std::int64_t version, std::string_view routing,
             std::string_view source, parsed_document parsed) {
    const bool existed = found.location.has_value();
    const write_stamp stamp{writer_.last_seq_no_ + 1, batch_.config->primary_term, version};
    open_buffer();
    applied_.push_back(
        {&writer_.buffer({id(), routing, source, stamp, std::move(parsed), existed}, now_millis_),
         batch_.next});
    if (source.empty()) {
      ++deletes_;
      succeed(existed ? outcome::DELETED : outcome::NOT_FOUND, stamp);
    } else {
      succeed(existed ? outcome::UPDATED : outcome::CREATED, stamp);
    }
  }

  void succeed(outcome what, const write_stamp& stamp) {
    batch_.last_seq_no = std::max(batch_.last_seq_no, stamp.seq_no);
    auto result = batch_.results[batch_.next++];
    result.setOutcome(what);
    result.setVersion(stamp.version);
    result.setSeqNo(stamp.seq_no);
    result.setPrimaryTerm(stamp.primary_term);
  }

  void fail(operation_reader operation, const error& failure) {
    unused_bytes_ += operation.getSource().size() + operation.getUpsert().size();
    if (operation.getKind() != schema::WriteKind::DELETE)
      ++writer_.context_.counters[shard_stat::index_failures];
    batch_.fail_next(failure);
  }

  void log_applied() {
    if (applied_.empty())
      return;
    if (std::exchange(writer_.ordering_fields_, batch_.config->fields) != batch_.config->fields)
      writer_.ordering_record_ = mapping_record(*batch_.config);
    writer_.log_mapping(writer_.ordering_record_);
    log_writes(*writer_.log_, applied_, batch_, now_millis_, [this](auto record) {
      log_entry entry{writer_.ordering_record_, std::move(record)};
      writer_.note_logged(entry);
      if (writer_.context_.is_replicated())
        writer_.context_.environment.on_logged(std::move(entry));
    });
    batch_.response->setLoggedAny(true);
    shard_counters& counters = writer_.context_.counters;
    counters[shard_stat::indexed] += static_cast<std::int64_t>(applied_.size()) - deletes_;
    counters[shard_stat::deletes] += deletes_;
    writer_.settle(unused_bytes_);
  }

  shard_writer& writer_;
  write_batch& batch_;
  std::shared_ptr<const shard_state> state_;
  std::int64_t now_millis_;
  std::vector<logged_write> applied_;
  std::int64_t deletes_ = 0;
  /// What the buffer keeps of the request without using it.
  std::size_t unused_bytes_ = 0;
  /// Small updates of large documents can make far more than the request holds.
  std::size_t merged_bytes_ = 0;
  std::optional<std::string> blocked_source_;

  std::string loaded_;
  json_document source_;
  json_document changes_;
  document_parser parser_;
};

shard_writer::shard_writer(shard_context& context, shard_contents& contents)
    : context_(context),
      contents_(contents),
      sync_(context, job_kind::sync,
            [this] {
              const std::int64_t logged = logged_seq_no_;
              log_->sync();
              context_.durable.advance(logged);
            }),
      seal_for_budget_(context, job_kind::write, [this] {
        in_burst_ = true;
        seal();
      }) {}

void shard_writer::restore(schema::CommitPoint::Reader commit, std::uint64_t log_generation) {
  const std::lock_guard lock{mutex_};
  log_ =
      std::make_unique<write_log>(context_.environment.storage, context_.directory, log_generation);
  tombstones_.restore(commit);
  requests_.restore(commit);
  position_ = {commit.getTerms(), commit.getMaxSeqNo()};
  logged_seq_no_ = last_seq_no_ = commit.getMaxSeqNo();
}

void shard_writer::replay(const log_entry& entry, std::vector<buffered_write> writes,
                          const std::shared_ptr<const mapping>& fields) {
  const std::lock_guard lock{mutex_};
  buffer_entry(entry, std::move(writes), fields);
}

void shard_writer::append(const log_entry& entry, std::vector<buffered_write> writes,
                          const std::shared_ptr<const mapping>& fields) {
  std::unique_lock lock{mutex_};
  check_open();
  if (entry.first_seq_no() != last_seq_no_ + 1)
    throw error{errors::internal, "write {} came after {}", entry.first_seq_no(), last_seq_no_};
  const auto deletes = std::ranges::count_if(writes, &buffered_write::is_delete);
  context_.counters[shard_stat::indexed] += std::ssize(writes) - deletes;
  context_.counters[shard_stat::deletes] += deletes;
  change(lock, [&] {
    expire_tombstones(entry.writes().getTimeMillis());
    log_mapping(entry.mapping);
    log_copy(*log_, *entry.record);
    buffer_entry(entry, std::move(writes), fields);
  });
}

std::optional<std::string> shard_writer::order(write_batch& batch) {
  std::unique_lock lock{mutex_};
  check_open();
  const std::int64_t term = context_.config()->primary_term;
  const std::int64_t addressed = batch.request->getPrimaryTerm();
  if (term == 0 || term != batch.config->primary_term || (addressed != 0 && addressed != term))
    throw error{errors::not_primary, "this copy is no longer the primary"};
  if (batch.next == 0)
    recall(batch);
  std::optional<std::string> blocked;
  change(lock, [&] { blocked = batch_ordering{*this, batch}.run(); });
  return blocked;
}

std::int64_t shard_writer::seal() {
  const std::lock_guard lock{mutex_};
  seal_buffer();
  return last_seq_no_;
}

shard_writer::cut shard_writer::seal_and_roll() {
  const std::lock_guard lock{mutex_};
  seal_buffer();
  logged_mapping_.reset();
  return {last_seq_no_, log_->roll()};
}

void shard_writer::close(const error& reason) {
  const std::lock_guard lock{mutex_};
  seal_buffer();
  closed_ = reason;
}

void shard_writer::save(schema::CommitPoint::Builder commit) {
  const std::lock_guard lock{mutex_};
  const std::int64_t now_millis = to_millis(context_.environment.now());
  expire_tombstones(now_millis);
  requests_.expire(now_millis);
  tombstones_.save(commit);
  const log_position then = position_.at(commit.getMaxSeqNo());
  then.save_terms(commit.initTerms(static_cast<unsigned>(then.terms.size())));
  requests_.save(commit);
}

log_position shard_writer::position() {
  const std::lock_guard lock{mutex_};
  return position_;
}

void shard_writer::change(std::unique_lock<std::mutex>& lock, absl::FunctionRef<void()> work) {
  try {
    work();
  } catch (const std::exception& exception) {
    // The buffer must never be built, and no flush may count its writes as durable.
    closed_ = error::from(exception);
    last_seq_no_ = logged_seq_no_;
    buffer_.reset();
    lock.unlock();
    context_.fail(error::from(exception));
    throw;
  }
}

void shard_writer::check_open() const {
  context_.check_running();
  if (closed_)
    throw error{*closed_};
}

void shard_writer::recall(write_batch& batch) const {
  const request_memory::results* parts = requests_.recall(*batch.request);
  if (parts == nullptr)
    return;
  for (const request_memory::part& part : *parts)
    for (const auto result : part.record->getResults())
      batch.results.setWithCaveats(batch.next++, result);
  batch.first_unlogged = batch.next;
}

void shard_writer::log_mapping(const message<schema::LogRecord>& record) {
  if (std::exchange(logged_mapping_, record.owner()) != record.owner())
    log_copy(*log_, *record);
}

void shard_writer::note_logged(const log_entry& entry) {
  position_.advance(entry.writes().getPrimaryTerm(), entry.last_seq_no());
  requests_.remember(entry.writes(), entry.last_seq_no());
}

void shard_writer::buffer_entry(const log_entry& entry, std::vector<buffered_write> writes,
                                const std::shared_ptr<const mapping>& fields) {
  context_.adopt_mapping(fields, entry.mapping->getMapping().getVersion());
  open_buffer().keep(entry.record.owner());
  buffer_->keep_mapping(fields);
  for (buffered_write& write : writes)
    buffer(std::move(write), entry.writes().getTimeMillis());
  note_logged(entry);
  settle(0);
}

write_buffer& shard_writer::open_buffer() {
  if (!buffer_) {
    buffer_ = std::make_shared<write_buffer>(*context_.environment.budget,
                                             [this, alive = context_.weak_from_this()] {
                                               if (const auto held = alive.lock())
                                                 seal_for_budget_.request();
                                             });
    contents_.add_buffer(buffer_);
  }
  return *buffer_;
}

const buffered_write& shard_writer::buffer(buffered_write write, std::int64_t time_millis) {
  last_seq_no_ = write.stamp.seq_no;
  if (write.is_delete())
    tombstones_.add(write.id.text, write.stamp, time_millis);
  return buffer_->add(std::move(write));
}

void shard_writer::settle(std::size_t unused_bytes) {
  logged_seq_no_ = last_seq_no_;
  buffer_->settle(unused_bytes);
  if (buffer_->source_bytes() >= max_buffer_source_bytes ||
      buffer_->memory() >= context_.environment.budget->buffer_limit()) {
    in_burst_ = true;
    seal_buffer();
  }
}

void shard_writer::seal_buffer() {
  if (!buffer_)
    return;
  buffer_->seal();
  contents_.build(std::exchange(buffer_, nullptr));
}

void shard_writer::expire_tombstones(std::int64_t now_millis) {
  tombstones_.expire(now_millis - to_millis(context_.config()->gc_deletes));
}

}  // namespace troupe
