#include "actors/shard/replica_role.hpp"

#include "actors/runtime/log.hpp"
#include "engine/storage/checksum.hpp"

namespace troupe {
namespace {

using stage = recovery_record::stage;

error out_of_turn() {
  return {errors::shard_unavailable, "the replica expected something else of its primary"};
}

void write_part(std::optional<image_writer>& image, schema::FileRequest::Reader part) {
  if (!image)
    throw out_of_turn();
  if (part.isCommit())
    return image->commit(part.getCommit());
  const auto chunk = part.getChunk();
  const std::string_view bytes = as_view(chunk.getBytes());
  if (checksum(bytes, chunk.getOffset()) != chunk.getChecksum())
    throw error{errors::corrupt_index, "a part of segment {} was damaged on its way",
                chunk.getSegmentNumber()};
  image->append(chunk.getSegmentNumber(), chunk.getOffset(), bytes, chunk.getIsLast());
}

}  // namespace

replica_role::replica_role(copy_context& context, kept_copy& copy)
    : context_(context),
      copy_(copy),
      term_(context.placement().primary_term),
      assignment_(context.own_copy().assignment) {}

bool replica_role::is_current() const {
  return term_ == context_.placement().primary_term &&
         assignment_ == context_.own_copy().assignment;
}

void replica_role::follow(const wire<schema::FollowRequest>& request, const follow_reply& out) {
  recovery_record& recovery = context_.recovery;
  if (!context_.is_started() &&
      (recovery.from != recovery_record::source::peer || recovery.reached != stage::index))
    context_.begin_recovery(recovery_record::source::peer, request->getPrimaryNode());
  copy_.locate(while_alive(this, [this, request, out](outcome<std::optional<copy_position>> found) {
    if (!found.ok() || !found.value())
      return ask_for_files(found.ok() ? nullptr : &found.failure(), out);
    const copy_position& own = *found.value();
    const std::int64_t shared =
        own.log.last_shared_with({request->getTerms(), request->getMaxSeqNo()});
    if (shared < own.committed_seq_no || shared < request->getKeptAfter())
      return ask_for_files(nullptr, out);
    if (context_.recovery.reached != stage::done) {
      context_.recovery.reached = stage::translog;
      context_.recovery.operations = static_cast<std::uint64_t>(request->getMaxSeqNo() - shared);
      context_.show_recovery();
    }
    if (shared < own.log.max_seq_no) {
      log_info(fmt::format("shard {} drops {} writes that its new primary lacks", context_.name(),
                           own.log.max_seq_no - shared));
      copy_.close(false, [](const outcome<done>& /*closed*/) {});
    }
    copy_.open(shared, false, while_alive(this, [this, shared, out](const outcome<done>& opened) {
                 opened.ok() ? resume_after(shared, out) : ask_for_files(&opened.failure(), out);
               }));
  }));
}

void replica_role::replicate(const wire<schema::ReplicateRequest>& request,
                             const reply<done>& out) {
  if (seq_no_ != request->getAfterSeqNo())
    throw out_of_turn();
  shard_store& store = copy_.store();
  std::vector<log_entry> entries;
  for (const auto record : request->getRecords()) {
    if (record.isMapping()) {
      // A copy, so that each mapping has an owner of its own and keeps no writes alive.
      message_builder<schema::LogRecord> mapping;
      mapping->setMapping(record.getMapping());
      mapping_ = std::move(mapping).finish();
    } else {
      entries.push_back({mapping_, {request.owner(), record}});
      seq_no_ = entries.back().last_seq_no();
    }
  }
  if (recovery_record& recovery = context_.recovery; recovery.reached == stage::translog) {
    recovery.operations_recovered +=
        static_cast<std::uint64_t>(*seq_no_ - request->getAfterSeqNo());
    recovery.operations = std::max(recovery.operations, recovery.operations_recovered);
    context_.show_recovery();
  }
  context_.keep_after = std::max(context_.keep_after, request->getKeepAfter());
  store.set_checkpoint(request->getGlobalCheckpoint(), {context_.keep_after});
  store.apply(std::move(entries), with_outcome(out));
}

void replica_role::receive(const wire<schema::FileRequest>& request, const reply<done>& out) {
  if (!image_ || context_.own_copy().state != copy_state::recovering)
    throw out_of_turn();
  recovery_record& recovery = context_.recovery;
  if (request->isBegin()) {
    context_.begin_recovery(recovery_record::source::peer, context_.placement().primary);
    recovery.reached = stage::index;
    recovery.files = request->getBegin().getFiles();
    recovery.bytes = request->getBegin().getBytes();
    copy_.close(false, [](const outcome<done>& /*closed*/) {});
    copy_.on_disk([image = image_, &storage = context_.node.context.storage,
                   directory = context_.address.directory] { image->emplace(storage, directory); },
                  out);
  } else {
    if (request->isChunk()) {
      recovery.files_recovered += request->getChunk().getIsLast() ? 1U : 0U;
      recovery.bytes_recovered += request->getChunk().getBytes().size();
    }
    copy_.on_disk([image = image_, request] { write_part(*image, *request); }, out);
  }
  context_.show_recovery();
}

void replica_role::resume_after(std::int64_t seq_no, const follow_reply& out) {
  if (!copy_.shard() || copy_.shard()->store().max_seq_no() != seq_no)
    return out.fail(out_of_turn());
  seq_no_ = seq_no;
  copy_.shard()->skip_refresh();  // It may have missed being told to expose a write.
  message_builder<schema::FollowResponse> answer;
  answer->setMaxSeqNo(seq_no);
  answer->setRun(context_.own_tenure().run);
  answer->setOpening(context_.own_tenure().opening);
  out.deliver(std::move(answer).finish());
}

/// Files mend a copy that is missing, damaged or too far behind, but not a disk that fails.
void replica_role::ask_for_files(const error* cause, const follow_reply& out) {
  if (cause != nullptr) {
    log_warning(fmt::format("shard {} cannot open: {}", context_.name(), cause->reason()));
    // A file that is missing is an I/O error too, so a copy that failed before is given up.
    if (!cause->is(errors::corrupt_index) && context_.own_copy().failures == 0)
      return out.fail(*cause);
  }
  image_ = std::make_shared<std::optional<image_writer>>();
  message_builder<schema::FollowResponse> answer;
  answer->setNeedsFiles(true);
  out.deliver(std::move(answer).finish());
}

}  // namespace troupe
