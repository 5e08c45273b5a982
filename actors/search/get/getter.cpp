#include <atomic>

#include "actors/search/get/actors.hpp"
#include "actors/search/one_request.hpp"
#include "actors/shard/read_leases.hpp"
#include "actors/shard/shard_directory.hpp"

namespace troupe {
namespace {

/// An answer takes no more documents once it is this large.
constexpr std::size_t full_answer_bytes = std::size_t{16} << 20;

/// Readies each shard of a request, on whatever thread it has waited for, and then reads.
class pending_get : public std::enable_shared_from_this<pending_get> {
public:
  pending_get(const get_surroundings& around, wire<schema::GetRequest> request,
              reply<wire<schema::GetResult>> out)
      : around_(around), request_(std::move(request)), out_(std::move(out)) {}

  void start() {
    const auto shards = request_->getShards();
    for (const auto shard : shards) {
      copies_.push_back(attempt([&] {
        return around_.shards.at(as_view(shard.getId().getIndexUuid()), shard.getId().getNumber());
      }));
    }
    for (unsigned place = 0; place < shards.size(); ++place)
      if (copies_[place].ok())
        await_lease(place, shards[place].getId());
    const auto documents = request_->getDocuments();
    const bool analyzes = documents.size() > 0 && documents[0].hasTermVectors();
    end_wait(documents.size() <= max_inline_gets && !analyzes);
  }

private:
  void await_lease(unsigned place, schema::ShardId::Reader id) {
    if (around_.leases.covers(as_view(id.getIndexUuid()), id.getNumber()))
      return await_refresh(*copies_[place].value());
    ++waits_;
    around_.leases.confirm(as_view(id.getIndexUuid()), id.getNumber(),
                           [self = shared_from_this(), place](const outcome<done>& confirmed) {
                             if (confirmed.ok())
                               self->await_refresh(*self->copies_[place].value());
                             else
                               self->copies_[place] = confirmed.failure();
                             self->end_wait(false);
                           });
  }

  /// A copy that cannot be refreshed has stopped, and reading it will say why.
  void await_refresh(local_shard& copy) {
    if (!request_->getRefresh() && (request_->getRealtime() || !copy.begin_search()))
      return;
    ++waits_;
    copy.store().refresh(
        [self = shared_from_this()](const error* /*failure*/) { self->end_wait(false); });
  }

  void end_wait(bool may_read_here) {
    if (--waits_ > 0)
      return;
    auto answer = [self = shared_from_this()] {
      self->out_(attempt([&] { return self->read(); }));
    };
    if (may_read_here)
      answer();
    else
      around_.node.jobs.submit(job_kind::search, std::move(answer));
  }

  [[nodiscard]] wire<schema::GetResult> read() {
    document_answers answers;
    std::size_t bytes = 0;
    for (const auto document : request_->getDocuments()) {
      auto& answer = answers.emplace_back(attempt([&] {
        const shard_store& store = copies_.at(document.getShard()).value()->store();
        return read_document(store,
                             as_view(request_->getShards()[document.getShard()].getIndexName()),
                             document_read::from(document), request_->getRealtime());
      }));
      bytes += 64 + (answer.ok() ? answer.value().json.size() : answer.failure().reason().size());
      if (bytes >= full_answer_bytes)
        break;
    }
    message_builder<schema::GetResult> result{64 + bytes};
    auto documents = result->initDocuments(static_cast<unsigned>(answers.size()));
    for (unsigned i = 0; i < documents.size(); ++i) {
      if (!answers[i].ok()) {
        write_failure(documents[i].initFailure(), answers[i].failure());
        continue;
      }
      documents[i].setFound(answers[i].value().found);
      documents[i].setJson(as_data(answers[i].value().json));
    }
    return std::move(result).finish();
  }

  const get_surroundings& around_;
  wire<schema::GetRequest> request_;
  reply<wire<schema::GetResult>> out_;
  /// For each of the request's shards.
  std::vector<outcome<std::shared_ptr<local_shard>>> copies_;
  /// `start` counts as one.
  std::atomic<std::size_t> waits_ = 1;
};

}  // namespace

getter_actor spawn_getter(const get_surroundings& around) {
  return spawn_for_one_request<getter_actor, wire<schema::GetRequest>>(
      around.node, [&around](const auto& request, const auto& out) {
        std::make_shared<pending_get>(around, request, out)->start();
      });
}

}  // namespace troupe
