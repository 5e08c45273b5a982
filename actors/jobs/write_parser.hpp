#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "actors/jobs/bulk.hpp"
#include "engine/base/json.hpp"

// Reads writes as clients spell them. The writes borrow the text that they were read from.
namespace troupe {

/// Gathers what is wrong with a request, to report it all at once as Elasticsearch does.
class validation {
public:
  void add(std::string_view problem);
  /// Throws `errors::validation` if anything was added.
  void check() const;

private:
  std::string problems_;
  std::size_t count_ = 0;
};

[[nodiscard]] schema::VersionType parse_version_type(std::string_view text);
/// The complaint about a `version` that its type does not allow.
[[nodiscard]] std::string illegal_version(std::int64_t version, schema::VersionType type);
/// `index` or `create`.
[[nodiscard]] schema::WriteKind parse_op_type(std::string_view text);
/// Takes an option that a URL and a bulk's action line share. False if `name` is not one.
bool set_write_option(document_write& write, std::string_view name, std::string_view value);
/// Throws unless there is no pipeline to run.
void check_pipeline(std::string_view name);

/// Takes the line, or the body, that holds a write's document or describes its update.
void set_write_body(document_write& write, std::string_view body, json_document& scratch);

void validate_write(const document_write& write, validation& problems);
/// Unlike the rest, a bad id fails only its own item of a bulk.
void validate_id(const document_write& write, validation& problems);

/// Adds the writes of an NDJSON body to `work`, each beginning as a copy of `defaults`. Throws if
/// an action line is malformed or invalid; any other fault fails its write alone.
void parse_bulk(std::string_view body, const document_write& defaults,
                std::string_view default_pipeline, bulk& work);

}  // namespace troupe
