#include "actors/shard/copy_context.hpp"

namespace troupe {

bool copy_context::is_started() const {
  return own_copy().serves_during(own_tenure());
}

std::string copy_context::name() const {
  return fmt::format("[{}][{}]", address.index_name, address.number);
}

void copy_context::write_id(schema::ShardId::Builder out) const {
  out.setIndexUuid(address.index_uuid);
  out.setNumber(address.number);
}

void copy_context::report(copy_report::kind what, const shard_copy& copy, tenure during,
                          std::string failure, callback<done> next) const {
  node.cluster.report({what, address.index_uuid, address.number, placement().primary_term,
                       copy.node, copy.assignment, during, std::move(failure)},
                      in_context(self, std::move(next)));
}

void copy_context::begin_recovery(recovery_record::source from, std::string source_node) {
  recovery = {.index_uuid = address.index_uuid,
              .number = address.number,
              .from = from,
              .source_node = std::move(source_node),
              .start_millis = node.context.wall_millis()};
  show_recovery();
}

void feed_address::write(const copy_context& context, schema::Feed::Builder out) const {
  context.write_id(out.initShard());
  out.setPrimaryTerm(primary_term);
  out.setAssignment(assignment);
}

}  // namespace troupe
