#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "actors/gateway/request.hpp"
#include "actors/gateway/services.hpp"
#include "actors/search/get/get_service.hpp"
#include "schema/write.capnp.h"

namespace troupe {

class json_writer;
class validation;

/// A read by id, as its client asked for it.
struct document_get {
  /// What the URL says, which is also what each document of an `_mget` begins with.
  [[nodiscard]] static document_get from_url(const request& in);

  void validate(validation& problems) const;

  std::optional<std::string> index;
  std::optional<std::string> id;
  std::string routing;
  std::optional<std::int64_t> version;
  schema::VersionType version_type = schema::VersionType::INTERNAL;
  std::optional<std::vector<std::string>> stored_fields;
  std::optional<source_filter> source;
};

/// False unless the member says which document is meant, or which version.
[[nodiscard]] bool read_address(const json_value& member, document_get& get);

/// Writes an element of `docs` for a document that could not be read.
void write_failed_document(json_writer& out, std::string_view index, std::string_view id,
                           const error& failure);

/// The documents of an `_mget`. Throws if the body is malformed or one of them is not valid.
[[nodiscard]] std::vector<document_get> parse_multi_get(const json_value& body,
                                                        const document_get& defaults);

[[nodiscard]] get_options get_options_from(const request& in);

/// Finds the shard of a valid get. Throws if its index cannot be read.
[[nodiscard]] routed_get route_get(const node_context& node, const cluster_state& state,
                                   document_get asked, const read_preference& preference);

}  // namespace troupe
