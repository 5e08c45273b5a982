#include "engine/index/store/write_batch.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "engine/index/store/source_merge.hpp"
#include "engine/mapping/document_parser.hpp"

namespace troupe {
namespace {

using operation_reader = schema::WriteOperation::Reader;

constexpr std::size_t operations_per_task = 256;
constexpr std::size_t bytes_per_result = 56;

source_document document_of(operation_reader operation, std::string_view source) {
  return {as_view(operation.getId()), as_view(operation.getRouting()), source};
}

bool carries_document(operation_reader operation) {
  return operation.getKind() == schema::WriteKind::INDEX ||
         operation.getKind() == schema::WriteKind::CREATE;
}

write_batch::parse_result parse_document(document_parser& parser, const mapping& fields,
                                         operation_reader operation) {
  try {
    auto parsed = parser.parse(fields, document_of(operation, as_view(operation.getSource())));
    if (auto* document = std::get_if<parsed_document>(&parsed))
      return std::move(*document);
    return write_batch::unmapped{};
  } catch (const error& failure) {
    return failure;
  }
}

/// Grows a private copy of a mapping by one document after another.
class mapping_plan {
public:
  explicit mapping_plan(std::shared_ptr<const mapping> fields) : fields_(std::move(fields)) {}

  /// Throws, and adds nothing, if the document would fail.
  void add(const source_document& document) {
    const auto parsed = parser_.parse(*fields_, document);
    const auto* needed = std::get_if<mapping_update>(&parsed);
    if (needed == nullptr)
      return;
    std::shared_ptr<const mapping> grown = fields_->merge(needed->json);
    std::ignore = parser_.parse(*grown, document);
    fields_ = std::move(grown);
    update_ = merge_sources(json_document{update_}.root(), json_document{needed->json}.root()).json;
  }

  [[nodiscard]] const std::string& update() const noexcept { return update_; }

private:
  std::shared_ptr<const mapping> fields_;
  document_parser parser_;
  std::string update_ = "{}";
};

}  // namespace

write_batch::write_batch(message<schema::WriteRequest> request)
    : request(std::move(request)),
      operations(this->request->getOperations()),
      response((operations.size() + std::size_t{1}) * bytes_per_result),
      results(response->initResults(operations.size())) {
  items.reserve(operations.size());
  for (const operation_reader operation : operations)
    items.push_back({hashed_id{as_view(operation.getId())}, {}});
}

void write_batch::parse(std::shared_ptr<const shard_config> latest, executor& jobs) {
  config = std::move(latest);
  const std::size_t tasks = (items.size() - next + operations_per_task - 1) / operations_per_task;
  parallel_for(jobs, job_kind::write, tasks, [this](std::size_t task) {
    document_parser parser;
    const std::size_t begin = next + task * operations_per_task;
    for (std::size_t i = begin; i < std::min(begin + operations_per_task, items.size()); ++i) {
      const operation_reader operation = operations[static_cast<unsigned>(i)];
      if (carries_document(operation))
        items[i].document = parse_document(parser, *config->fields, operation);
    }
  });
}

std::string write_batch::plan_mapping_update(std::string_view blocked_source,
                                             const shard_state& state) const {
  if (mapping_refusal)
    throw error{*mapping_refusal};
  mapping_plan plan{config->fields};
  plan.add(document_of(operations[next], blocked_source));
  absl::flat_hash_map<std::string_view, bool> will_exist{{items[next].id.text, true}};
  for (unsigned i = next + 1; i < items.size(); ++i) {
    const operation_reader operation = operations[i];
    const item& later = items[i];
    try {
      if (operation.getKind() == schema::WriteKind::UPDATE) {
        const auto known = will_exist.find(later.id.text);
        const bool exists =
            known != will_exist.end() ? known->second : state.find(later.id).has_value();
        plan.add(document_of(operation,
                             as_view(exists ? operation.getSource() : operation.getUpsert())));
      } else if (std::holds_alternative<unmapped>(later.document)) {
        plan.add(document_of(operation, as_view(operation.getSource())));
      }
    } catch (const error&) {
      continue;  // It will fail in its turn.
    }
    if (!std::holds_alternative<error>(later.document))
      will_exist[later.id.text] = operation.getKind() != schema::WriteKind::DELETE;
  }
  return plan.update();
}

void write_batch::fail_next(const error& failure) {
  write_failure(results[next++].initFailure(), failure);
}

}  // namespace troupe
