#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/cluster/cluster_state.hpp"
#include "engine/base/error.hpp"

// From the names in a request to indices, by Elasticsearch's rules and with its errors.
namespace troupe {

/// The defaults are those of a search.
struct resolve_options {
  bool ignore_unavailable = false;
  bool allow_no_indices = true;
  bool expand_open = true;
  bool expand_closed = false;
  bool expand_hidden = false;
  /// Whether a closed index counts as unavailable.
  bool forbid_closed = true;
  /// Whether only indices, not aliases, may be named.
  bool forbid_aliases = false;

  /// Takes an `expand_wildcards` value: `open`, `closed`, `hidden`, `all` and `none`, with commas.
  void set_expand_wildcards(std::string_view states);
};

struct resolved_index {
  index_ptr index;
  /// The filters (JSON, owned by `index`) of the aliases that led here. A document must match
  /// one of them. Empty if there is a way here without a filter.
  std::vector<std::string_view> filters;
  /// The search routings of those aliases. Empty if there is a way here without any.
  std::vector<std::string> routings;
  /// The names (owned by `index`) of all the aliases that led here, in order.
  std::vector<std::string_view> aliases{};

  /// The shards to search, ascending, given the request's own `routing` (with commas, or empty).
  [[nodiscard]] std::vector<std::uint32_t> shards(std::string_view routing) const;
};

/// Resolves names, aliases, patterns and `-exclusions`, with commas between them. An empty
/// expression and `_all` mean every index. The result is ordered by name.
[[nodiscard]] std::vector<resolved_index> resolve_indices(const cluster_state& state,
                                                          std::string_view expression,
                                                          const resolve_options& options);

/// The open index that holds, or is to hold, a document.
struct document_target {
  index_ptr index;
  /// The alias that was named, if one was. Owned by `index`.
  const index_alias* alias = nullptr;

  /// The routing to use, given the request's (or empty). Throws if the alias has another.
  [[nodiscard]] std::string_view routing(std::string_view requested) const;
};

/// For reads by id: an index, or an alias of exactly one.
[[nodiscard]] document_target resolve_for_read(const cluster_state& state, std::string_view name);
/// An index, or an alias's write index. `index` is null if nothing has that name.
[[nodiscard]] document_target resolve_for_write(const cluster_state& state, std::string_view name);

[[nodiscard]] error no_such_index(std::string_view name);

}  // namespace troupe
