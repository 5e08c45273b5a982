#include "actors/search/failures.hpp"

#include "actors/protocol/reader.hpp"
#include "actors/runtime/links.hpp"
#include "engine/index/store/shard_store.hpp"

namespace troupe {

bool is_clients_error(const error& failure) noexcept {
  return failure.status() < 500 && !failure.is(errors::rejected) &&
         !failure.is(errors::context_missing) && !failure.is(errors::cancelled);
}

bool is_passing(const error& failure) noexcept {
  // A reader that ends with its link cancels its work, and a client that has hung up hears nothing.
  return failure.is(errors::not_linked) || failure.is(errors::link_lost) ||
         failure.is(errors::unanswered) || failure.is(errors::shard_unavailable) ||
         failure.is(errors::context_missing) || failure.is(errors::cancelled);
}

error distrusted(const error& failure) {
  if (failure.status() >= 400 && failure.status() < 600)
    return failure;
  return error{errors::internal, "another cluster failed with the status [{}]", failure.status()}
      .caused_by(failure);
}

}  // namespace troupe
