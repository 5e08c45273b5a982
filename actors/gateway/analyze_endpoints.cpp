#include "actors/gateway/analysis_warnings.hpp"
#include "actors/gateway/endpoints.hpp"
#include "engine/analysis/word_files.hpp"
#include "engine/mapping/analyze_request.hpp"

namespace troupe {
namespace {

constexpr std::int64_t default_max_tokens = 10'000;

/// `index` is null if the request names none.
std::string answer(const request& in, const index_ptr& index, const node_context& context) {
  const std::int64_t max_tokens =
      index ? index->settings.integer("index.analyze.max_token_count", default_max_tokens)
            : default_max_tokens;
  return answer_analyze_request(in.json_body().root(), index ? index->mapping.get() : nullptr,
                                word_folder{context.storage, context.data_path},
                                static_cast<std::size_t>(max_tokens));
}

void analyze(const services& node, const request& in, const responder& out) {
  std::ignore = in.required_body();
  index_ptr index;
  if (const auto name = in.find("index"))
    index = resolve_for_read(*node.cluster.state(), *name).index;
  warn_of_chinese_plugins(out);
  node.context.jobs.submit(job_kind::search, [&node, index = std::move(index), out] {
    if (auto reply = attempt([&] { return answer(out.asked(), index, node.context); }); reply.ok())
      out.send(200, std::move(reply.value()));
    else
      out.fail(reply.failure());
  });
}

}  // namespace

void add_analyze_routes(router& routes) {
  routes.add("GET POST", "/_analyze /{index}/_analyze", analyze, {"index"});
}

}  // namespace troupe
