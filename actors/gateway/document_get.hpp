#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/gateway/request.hpp"
#include "actors/gateway/services.hpp"
#include "engine/index/store/shard_store.hpp"
#include "engine/mapping/source_filter.hpp"

namespace troupe {

class local_shard;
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
  std::optional<std::vector<std::int64_t>> allowed_shards;
  bool realtime = true;
};

/// The documents of an `_mget`. Throws if the body is malformed or one of them is not valid.
[[nodiscard]] std::vector<document_get> parse_multi_get(const json_value& body,
                                                        const document_get& defaults);

/// A get that has found its shard.
class routed_get {
public:
  /// `asked` must be valid. Throws if its index cannot be read.
  routed_get(const services& node, const cluster_state& state, document_get asked);

  [[nodiscard]] const std::shared_ptr<local_shard>& shard() const noexcept { return shard_; }
  /// Whether the shard must be refreshed before it is read.
  [[nodiscard]] bool needs_refresh(bool refresh_asked) const;

  /// Writes the answer's object, and returns whether the document was found.
  bool write(std::string& json) const;
  /// Throws a 404 if there is none.
  [[nodiscard]] std::string source() const;

private:
  bool read(shard_store::document_reader reader) const;
  void write_found(json_writer& out, const stored_document& document,
                   const write_stamp& stamp) const;
  void write_stored_fields(json_writer& out, std::string_view stored) const;
  [[nodiscard]] bool lists(std::string_view stored_field) const;

  document_get asked_;
  std::string id_;
  index_ptr index_;
  std::uint32_t number_;
  std::shared_ptr<local_shard> shard_;
};

}  // namespace troupe
