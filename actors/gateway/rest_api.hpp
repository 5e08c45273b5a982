#pragma once

#include <absl/functional/any_invocable.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "actors/gateway/body_budget.hpp"
#include "actors/gateway/router.hpp"
#include "actors/gateway/services.hpp"

namespace troupe {

/// The largest body of a request, before and after inflating.
inline constexpr std::size_t max_body_bytes = std::size_t{100} << 20;

/// What the REST API needs of an HTTP request. An empty header is an absent one.
struct http_request {
  std::string method;
  /// The path and query, still encoded.
  std::string target;
  std::string content_type;
  std::string content_encoding;
  std::string accept;
  std::string opaque_id;
  std::string body;
  /// Stands for the body's memory until the request is over.
  body_budget::share memory;
};

struct http_response {
  std::uint16_t status = 200;
  /// Whole lines, `Content-Type` among them, but not the length.
  std::string headers;
  /// Present even for HEAD, which sends only its length.
  std::string body;
};

/// A transport's hold on a request that is under way.
class pending_request {
public:
  virtual ~pending_request() = default;

  /// Tells the endpoint that nobody waits for the answer. It is still delivered.
  virtual void hang_up() = 0;
};

/// The REST API without its sockets. Any thread may call.
class rest_api {
public:
  rest_api(const services& node, router routes) : node_(node), routes_(std::move(routes)) {}

  /// Calls `deliver` exactly once, on any thread, and perhaps before returning.
  std::weak_ptr<pending_request> handle(http_request incoming,
                                        absl::AnyInvocable<void(http_response)> deliver) const;

private:
  const services& node_;
  router routes_;
};

/// The answer to a request that never reached the API.
[[nodiscard]] http_response error_response(const error& failure);

}  // namespace troupe
