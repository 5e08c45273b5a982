#include "engine/base/error.hpp"

#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

void write_own_members(json_writer& out, const error& failure) {
  out.key("type").string(failure.type()).key("reason").string(failure.reason());
  for (const auto& [key, value] : failure.details())
    out.key(key).string(value);
}

}  // namespace

error error::from(const std::exception& exception) {
  if (const auto* known = dynamic_cast<const error*>(&exception))
    return *known;
  return {errors::internal, exception.what()};
}

error error::with(std::string key, std::string value) && {
  details_.emplace_back(std::move(key), std::move(value));
  return std::move(*this);
}

error error::caused_by(error cause) && {
  cause_ = std::make_shared<const error>(std::move(cause));
  return std::move(*this);
}

error validation_failure(std::string_view why) {
  return {errors::validation, "Validation Failed: 1: {};", why};
}

void write_root_cause(json_writer& out, const error& failure) {
  write_own_members(out.begin_object(), failure);
  out.end_object();
}

void write_error_members(json_writer& out, const error& failure) {
  write_own_members(out, failure);
  if (const error* cause = failure.cause()) {
    write_error_members(out.key("caused_by").begin_object(), *cause);
    out.end_object();
  }
}

}  // namespace troupe
