#include "engine/index/store/versioning.hpp"

#include <limits>

#include "engine/base/message.hpp"
#include "engine/index/store/shard_store.hpp"

namespace troupe {
namespace {

[[noreturn]] void conflict(schema::WriteOperation::Reader operation, std::string_view cause) {
  throw error{errors::version_conflict, "[{}]: version conflict, {}", as_view(operation.getId()),
              cause};
}

void check_sequence_number(schema::WriteOperation::Reader operation, const write_stamp* live) {
  const std::int64_t seq_no = operation.getIfSeqNo();
  const std::int64_t term = operation.getIfPrimaryTerm();
  if (term == 0 || (live != nullptr && live->seq_no == seq_no && live->primary_term == term))
    return;
  conflict(operation,
           fmt::format("required seqNo [{}], primary term [{}]. {}", seq_no, term,
                       live == nullptr
                           ? "but no document was found"
                           : fmt::format("current document has seqNo [{}] and primary term [{}]",
                                         live->seq_no, live->primary_term)));
}

}  // namespace

std::int64_t next_version(schema::WriteOperation::Reader operation, const write_stamp* live,
                          const write_stamp* deleted) {
  check_sequence_number(operation, live);
  if (live != nullptr && operation.getKind() == schema::WriteKind::CREATE)
    conflict(operation,
             fmt::format("document already exists (current version [{}])", live->version));

  const write_stamp* last = live != nullptr ? live : deleted;
  const schema::VersionType type = operation.getVersionType();
  if (type == schema::VersionType::INTERNAL) {
    if (last != nullptr && last->version == std::numeric_limits<std::int64_t>::max())
      conflict(operation, fmt::format("no version is higher than [{}]", last->version));
    return last != nullptr ? last->version + 1 : 1;
  }
  const std::int64_t given = operation.getVersion();
  const bool may_equal = type == schema::VersionType::EXTERNAL_GTE;
  if (last != nullptr && (may_equal ? last->version > given : last->version >= given))
    conflict(operation, fmt::format("current version [{}] is higher {} the one provided [{}]",
                                    last->version, may_equal ? "than" : "or equal to", given));
  return given;
}

}  // namespace troupe
