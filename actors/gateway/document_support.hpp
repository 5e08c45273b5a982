#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "actors/gateway/router.hpp"
#include "engine/fetch/hit_writer.hpp"
#include "engine/mapping/source_filter.hpp"

// What the endpoints that write and get documents share.
namespace troupe {

/// For `router::add`: the parameters that `source_parameters` reads.
inline constexpr std::string_view source_parameter_names =
    "_source _source_includes _source_excludes";

/// None if the URL says nothing of `_source`.
[[nodiscard]] std::optional<source_filter> source_parameters(const request& in);

/// Runs `work` here if it is quick, and else in a job. What it throws becomes the answer.
template <class Work>
void run_for(const responder& out, executor& jobs, job_kind kind, bool is_quick, Work work) {
  auto guarded = [out, work = std::move(work)]() mutable {
    if (const auto result = attempt(work); !result.ok())
      out.fail(result.failure());
  };
  if (is_quick)
    guarded();
  else
    jobs.submit(kind, std::move(guarded));
}

}  // namespace troupe
