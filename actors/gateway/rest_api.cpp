#include "actors/gateway/rest_api.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actors/cluster/dated_names.hpp"
#include "actors/gateway/content.hpp"
#include "actors/gateway/exchange.hpp"
#include "actors/gateway/url.hpp"

namespace troupe {
namespace {

void check_parameters(const url& target, const router::route& route) {
  std::vector<std::string_view> unknown;
  for (const auto& parameter : target.parameters) {
    if (std::ranges::find(route.parameters, parameter.first) == route.parameters.end())
      unknown.emplace_back(parameter.first);
  }
  std::sort(unknown.begin(), unknown.end());
  if (!unknown.empty())
    throw error(errors::illegal_argument, "request [{}] contains unrecognized parameter{}: [{}]",
                target.path, unknown.size() > 1 ? "s" : "", fmt::join(unknown, "], ["));
}

void add_path_parts(url& target, const router::route& route, const node_context& context) {
  for (std::size_t i = 0; i < route.segments.size(); ++i) {
    const std::string_view name = route.segments[i];
    if (name == "{index}")
      resolve_dated_names(target.segments[i], context);
    if (name.starts_with('{'))
      target.parameters.emplace_back(name.substr(1, name.size() - 2),
                                     std::move(target.segments[i]));
  }
}

void take_body_from_source(const url& target, http_request& incoming) {
  const auto find = [&](std::string_view name) {
    return std::ranges::find(target.parameters, name, &request::parameter_list::value_type::first);
  };
  const auto source = find("source");
  if (source == target.parameters.end())
    return;
  const auto type = find("source_content_type");
  if (type == target.parameters.end())
    throw error(errors::illegal_argument, "source and source_content_type parameters are required");
  if (!incoming.body.empty())
    throw error(errors::illegal_argument, "a request may have a body or [source], but not both");
  incoming.body = source->second;
  incoming.content_type = type->second;
}

void refuse_path(exchange& answer, const http_request& incoming,
                 const std::vector<std::string_view>& allowed) {
  if (allowed.empty()) {
    answer.refuse(400, fmt::format("no handler found for uri [{}] and method [{}]", incoming.target,
                                   incoming.method));
    return;
  }
  answer.add_header("Allow", fmt::format("{}", fmt::join(allowed, ",")));
  if (incoming.method == "OPTIONS")
    answer.send(200, {});
  else
    answer.refuse(405,
                  fmt::format("Incorrect HTTP method for uri [{}] and method [{}], allowed: [{}]",
                              incoming.target, incoming.method, fmt::join(allowed, ", ")));
}

bool is_packed(const http_request& incoming) {
  return !incoming.body.empty() && !incoming.content_encoding.empty() &&
         incoming.content_encoding != "identity";
}

void dispatch(const services& node, const router& routes, http_request& incoming,
              const std::shared_ptr<exchange>& answer) {
  url target{incoming.target};
  const router::match match = routes.find(incoming.method, target.segments);
  if (match.found == nullptr) {
    refuse_path(*answer, incoming, match.allowed_methods);
    return;
  }
  check_parameters(target, *match.found);
  if (is_packed(incoming))
    incoming.body =
        inflate_body(incoming.body, incoming.content_encoding, max_body_bytes, incoming.memory);
  take_body_from_source(target, incoming);
  // This also keeps out the forms that a web page can post to any address.
  if (!incoming.body.empty() && !is_json_media_type(incoming.content_type)) {
    answer->refuse(
        406, incoming.content_type.empty()
                 ? "Content-Type header is missing"
                 : fmt::format("Content-Type header [{}] is not supported", incoming.content_type));
    return;
  }
  add_path_parts(target, *match.found, node.context);
  answer->adopt(
      {std::move(incoming.method), std::move(target.parameters), std::move(incoming.body)},
      std::move(incoming.memory), incoming.accept, target.path.starts_with("/_cat"));
  match.found->handler(node, answer->asked(), responder{answer});
}

}  // namespace

std::weak_ptr<pending_request> rest_api::handle(
    http_request incoming, absl::AnyInvocable<void(http_response)> deliver) const {
  const auto answer = std::make_shared<exchange>(std::move(deliver));
  if (!incoming.opaque_id.empty())
    answer->add_header("X-Opaque-Id", incoming.opaque_id);
  // Inflating multiplies a size by a thousand at most, so a small body cannot stall a loop.
  constexpr std::size_t max_packed_on_loop = 1024;
  const bool is_slow = is_packed(incoming) && incoming.body.size() > max_packed_on_loop;
  auto run = [this, answer, incoming = std::move(incoming)]() mutable {
    if (const auto step = attempt([&] { dispatch(node_, routes_, incoming, answer); }); !step.ok())
      answer->fail(step.failure());
  };
  if (is_slow)
    node_.context.jobs.submit(job_kind::write, std::move(run));
  else
    run();
  return answer;
}

}  // namespace troupe
