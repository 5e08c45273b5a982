#pragma once

#include <cstddef>
#include <utility>
#include <variant>

#include "actors/gateway/document_support.hpp"
#include "actors/gateway/router.hpp"
#include "actors/search/search_service.hpp"

// What the endpoints that run a search share.
namespace troupe {

/// Has a job read a long body, so that the loop's other connections do not wait for it.
template <endpoint Handler>
void off_loop_if_long(const services& node, const request& in, const responder& out) {
  constexpr std::size_t max_inline_body_bytes = 256 << 10;
  run_for(out, node.context.jobs, job_kind::search, in.body().size() <= max_inline_body_bytes,
          [&node, &in, out] { Handler(node, in, out); });
}

/// What goes with a body: the time, a seed, and what the URL and the cluster's settings say.
[[nodiscard]] search_text common_search_text(const services& node, const request& in);

/// Throws a 400 unless the body has no member but `query`. Returns whether it has that.
bool check_only_query(const request& in);

/// Writes a search's reply, or its error, into the object that `out` has open.
void write_outcome(json_writer& out, const search_outcome& outcome, const parsed_search& search);
void send_outcome(const responder& out, const search_outcome& outcome, const parsed_search& search);

/// Runs a search that ends if the client hangs up, then calls `next(search_outcome&)`.
template <class Next>
void run_search(const services& node, search_call call, const responder& out, Next next) {
  out.on_hang_up(node.search.search(
      std::move(call),
      or_fail(out, [next = std::move(next)](search_outcome outcome) { next(outcome); })));
}

/// The same with `next(const search_result&)`. A failure is the answer.
template <class Next>
void run_for_result(const services& node, search_call call, const responder& out, Next next) {
  auto on_outcome = [out, search = call.search, next = std::move(next)](search_outcome& outcome) {
    if (const auto* result = std::get_if<search_result>(&outcome))
      next(*result);
    else
      send_outcome(out, outcome, search);
  };
  run_search(node, std::move(call), out, std::move(on_outcome));
}

}  // namespace troupe
