#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/mapping/source_filter.hpp"
#include "schema/get.capnp.h"

namespace troupe {

class shard_store;

/// Which document of a shard a get wants, and what of it.
struct document_read {
  [[nodiscard]] static document_read from(schema::GetRequest::Document::Reader in);
  void write(schema::GetRequest::Document::Builder out) const;

  std::string id{};
  std::optional<std::int64_t> version{};
  std::optional<std::vector<std::string>> stored_fields{};
  std::optional<source_filter> source{};
  bool only_source = false;
  /// If not empty, the document's terms are wanted, as this `term_vector_request` says.
  std::string term_vectors{};
};

struct document_answer {
  bool found = false;
  /// As the client will see it. With `only_source`, empty if there is none.
  std::string json{};
};

/// Throws if the document has another version than was asked for, or the store has stopped.
[[nodiscard]] document_answer read_document(const shard_store& store, std::string_view index_name,
                                            const document_read& wanted, bool realtime);

}  // namespace troupe
