#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "actors/cluster/resolve.hpp"
#include "engine/base/json.hpp"

namespace troupe {

/// A REST request as an endpoint sees it. It lives as long as any copy of its `responder`.
class request {
public:
  using parameter_list = std::vector<std::pair<std::string, std::string>>;

  request() = default;
  request(std::string method, parameter_list parameters, std::string body);

  /// Such as `GET`.
  [[nodiscard]] std::string_view method() const noexcept { return method_; }

  // Parameters, decoded: those of the query string, and the `{parts}` of the route's path. A getter
  // returns `fallback` for an absent one, and throws a 400 that names one of the wrong form.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const noexcept;
  [[nodiscard]] bool has(std::string_view name) const noexcept { return find(name).has_value(); }
  [[nodiscard]] std::string_view text(std::string_view name,
                                      std::string_view fallback = {}) const noexcept;
  /// Split at commas.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  /// A parameter without a value is true.
  [[nodiscard]] bool boolean(std::string_view name, bool fallback) const;
  [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t fallback) const;
  [[nodiscard]] double real(std::string_view name, double fallback) const;
  [[nodiscard]] std::chrono::nanoseconds duration(std::string_view name,
                                                  std::chrono::nanoseconds fallback) const;
  /// `defaults`, changed by `ignore_unavailable`, `allow_no_indices` and `expand_wildcards`.
  [[nodiscard]] resolve_options index_options(resolve_options defaults = {}) const;

  /// Inflated, or taken from the `source` parameter. Empty if none.
  [[nodiscard]] std::string_view body() const noexcept { return body_; }
  /// Throws Elasticsearch's 400 if there is none.
  [[nodiscard]] std::string_view required_body() const;
  /// The body, parsed; `{}` if there is none. Throws unless it is an object.
  [[nodiscard]] json_document json_body() const;

private:
  std::string method_;
  parameter_list parameters_;
  std::string body_;
};

}  // namespace troupe
