#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace troupe {

/// What clients branch on: Elasticsearch's `error.type` and the HTTP status.
struct error_kind {
  std::string_view type;
  std::uint16_t status;
};

/// The kinds that several folders raise. A kind with one user is declared beside it.
namespace errors {
inline constexpr error_kind illegal_argument{"illegal_argument_exception", 400};
inline constexpr error_kind validation{"action_request_validation_exception", 400};
inline constexpr error_kind parse{"parse_exception", 400};
inline constexpr error_kind parsing{"parsing_exception", 400};
inline constexpr error_kind malformed_json{"x_content_parse_exception", 400};
inline constexpr error_kind mapper_parsing{"mapper_parsing_exception", 400};
inline constexpr error_kind document_parsing{"document_parsing_exception", 400};
inline constexpr error_kind query_shard{"query_shard_exception", 400};
inline constexpr error_kind cancelled{"task_cancelled_exception", 400};
inline constexpr error_kind index_closed{"index_closed_exception", 400};
inline constexpr error_kind too_many_clauses{"too_many_clauses", 400};
inline constexpr error_kind circuit_breaking{"circuit_breaking_exception", 429};
inline constexpr error_kind index_not_found{"index_not_found_exception", 404};
inline constexpr error_kind rejected{"es_rejected_execution_exception", 429};
inline constexpr error_kind corrupt_index{"corrupt_index_exception", 500};
inline constexpr error_kind io{"i_o_exception", 500};
inline constexpr error_kind internal{"exception", 500};
}  // namespace errors

/// A failure in Elasticsearch's terms. The engine throws it; actors pass it on as a value.
class error : public std::exception {
public:
  using detail = std::pair<std::string, std::string>;

  error(error_kind kind, std::string reason)
      : type_(kind.type), reason_(std::move(reason)), status_(kind.status) {}

  template <class First, class... Rest>
  error(error_kind kind, fmt::format_string<First, Rest...> reason, First&& first, Rest&&... rest)
      : error(kind, fmt::format(reason, std::forward<First>(first), std::forward<Rest>(rest)...)) {}

  /// Describes any exception. One that is not an `error` becomes `errors::internal`.
  [[nodiscard]] static error from(const std::exception& exception);

  /// Adds a member beside `type` and `reason`, such as `index`.
  [[nodiscard]] error with(std::string key, std::string value) &&;
  [[nodiscard]] error caused_by(error cause) &&;

  [[nodiscard]] const char* what() const noexcept override { return reason_.c_str(); }
  [[nodiscard]] const std::string& type() const noexcept { return type_; }
  [[nodiscard]] const std::string& reason() const noexcept { return reason_; }
  [[nodiscard]] std::uint16_t status() const noexcept { return status_; }
  [[nodiscard]] bool is(error_kind kind) const noexcept { return type_ == kind.type; }
  [[nodiscard]] const std::vector<detail>& details() const noexcept { return details_; }
  [[nodiscard]] const error* cause() const noexcept { return cause_.get(); }

private:
  std::string type_;
  std::string reason_;
  std::uint16_t status_;
  std::vector<detail> details_;
  std::shared_ptr<const error> cause_;
};

/// Elasticsearch's error for a request that is incomplete or contradicts itself.
[[nodiscard]] error validation_failure(std::string_view why);

class json_writer;

/// Writes `type`, `reason`, the details and `caused_by` into the object that `out` has open.
void write_error_members(json_writer& out, const error& failure);
/// Writes an element of `root_cause`: the error as an object, without its causes.
void write_root_cause(json_writer& out, const error& failure);

}  // namespace troupe
