#include "actors/cluster/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "actors/cluster/names.hpp"
#include "engine/base/wildcard.hpp"

namespace troupe {
namespace {

error index_closed(const index_state& index) {
  return error{errors::index_closed, "closed"}
      .with("index_uuid", index.uuid)
      .with("index", index.name);
}

void sort_unique(auto& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

/// Collects the ways in which an expression reaches indices.
class resolver {
public:
  resolver(const cluster_state& state, const resolve_options& options)
      : state_(state), options_(options) {}

  void read(std::string_view expression) {
    const auto items = split_list(expression);
    if (items.empty() || (items.size() == 1 && (items[0] == "_all" || items[0] == "*"))) {
      add_matching_indices("*");
      return;
    }
    bool after_pattern = false;
    for (const std::string_view item : items) {
      if (after_pattern && item.starts_with('-'))
        exclude(item.substr(1));
      else if (is_pattern(item))
        add_pattern(item);
      else
        add_name(item);
      after_pattern = after_pattern || is_pattern(item);
    }
  }

  std::vector<resolved_index> finish() {
    std::sort(ways_.begin(), ways_.end(),
              [](const way& a, const way& b) { return a.index->name < b.index->name; });
    std::vector<resolved_index> resolved;
    for (auto first = ways_.begin(); first != ways_.end();) {
      const auto last = std::find_if(first, ways_.end(),
                                     [&](const way& other) { return other.index != first->index; });
      if (!first->index->closed || !options_.forbid_closed)
        resolved.push_back(combine({first, last}));
      else if (!options_.ignore_unavailable)
        throw index_closed(*first->index);
      first = last;
    }
    return resolved;
  }

private:
  struct way {
    index_ptr index;
    const index_alias* alias;
  };

  static resolved_index combine(std::span<const way> ways) {
    const auto all_have = [&](std::string index_alias::*field) {
      return std::all_of(ways.begin(), ways.end(), [&](const way& each) {
        return each.alias != nullptr && !(each.alias->*field).empty();
      });
    };
    const bool filtered = all_have(&index_alias::filter);
    const bool routed = all_have(&index_alias::search_routing);
    resolved_index result{ways.front().index, {}, {}};
    for (const way& each : ways) {
      if (each.alias != nullptr)
        result.aliases.emplace_back(each.alias->name);
      if (filtered)
        result.filters.emplace_back(each.alias->filter);
      if (routed) {
        const auto routings = split_list(each.alias->search_routing);
        result.routings.insert(result.routings.end(), routings.begin(), routings.end());
      }
    }
    sort_unique(result.aliases);
    sort_unique(result.filters);
    sort_unique(result.routings);
    return result;
  }

  void add_name(std::string_view name) {
    if (name.starts_with('_'))
      throw invalid_index_name(name, "must not start with '_'.");
    if (index_ptr index = state_.find(name)) {
      ways_.push_back({std::move(index), nullptr});
      return;
    }
    const alias_group* const alias = state_.find_alias(name);
    if (alias != nullptr && !options_.forbid_aliases) {
      for (const std::string& member : alias->indices)
        ways_.push_back(through(*alias, member));
    } else if (!options_.ignore_unavailable) {
      if (alias == nullptr)
        throw no_such_index(name);
      throw error(errors::illegal_argument,
                  "The provided expression [{}] matches an alias, specify the corresponding "
                  "concrete indices instead.",
                  name);
    }
  }

  void add_pattern(std::string_view pattern) {
    const std::size_t known = ways_.size();
    add_matching_indices(pattern);
    if (!options_.forbid_aliases)
      add_matching_aliases(pattern);
    if (ways_.size() == known && !options_.allow_no_indices)
      throw no_such_index(pattern);
  }

  void add_matching_indices(std::string_view pattern) {
    for (const index_ptr& index : state_.indices()) {
      if (matches_wildcard(pattern, index->name) && expands_to(*index, index->hidden, pattern))
        ways_.push_back({index, nullptr});
    }
  }

  void add_matching_aliases(std::string_view pattern) {
    for (const auto& alias : state_.aliases()) {
      if (!matches_wildcard(pattern, alias->name))
        continue;
      for (const std::string& member : alias->indices) {
        way found = through(*alias, member);
        if (expands_to(*found.index, found.alias->is_hidden.value_or(false), pattern))
          ways_.push_back(std::move(found));
      }
    }
  }

  void exclude(std::string_view pattern) {
    std::erase_if(ways_, [&](const way& each) {
      return matches_wildcard(pattern, each.index->name) ||
             (each.alias != nullptr && matches_wildcard(pattern, each.alias->name));
    });
  }

  /// A pattern that begins with a dot asks for hidden names too.
  [[nodiscard]] bool expands_to(const index_state& index, bool hidden,
                                std::string_view pattern) const {
    return (index.closed ? options_.expand_closed : options_.expand_open) &&
           (!hidden || options_.expand_hidden || pattern.starts_with('.'));
  }

  [[nodiscard]] way through(const alias_group& alias, const std::string& member) const {
    const index_ptr index = state_.find(member);
    return {index, index->find_alias(alias.name)};
  }

  const cluster_state& state_;
  const resolve_options& options_;
  std::vector<way> ways_;
};

document_target open_target(index_ptr index, std::string_view alias) {
  if (index->closed)
    throw index_closed(*index);
  const index_alias* const found = index->find_alias(alias);
  return {std::move(index), found};
}

}  // namespace

void resolve_options::set_expand_wildcards(std::string_view states) {
  expand_open = expand_closed = expand_hidden = false;
  for (const std::string_view state : split_list(states)) {
    if (state == "open")
      expand_open = true;
    else if (state == "closed")
      expand_closed = true;
    else if (state == "hidden")
      expand_hidden = true;
    else if (state == "all" || state == "none")
      expand_open = expand_closed = expand_hidden = state == "all";
    else
      throw error(errors::illegal_argument, "No valid expand wildcard value [{}]", state);
  }
}

std::vector<std::uint32_t> resolved_index::shards(std::string_view routing) const {
  if (routing.empty())
    return index->routing.shards_of(routings);
  std::vector<std::string> chosen;
  for (const std::string_view each : split_list(routing)) {
    if (routings.empty() || std::binary_search(routings.begin(), routings.end(), each))
      chosen.emplace_back(each);
  }
  return index->routing.shards_of(chosen);
}

std::vector<resolved_index> resolve_indices(const cluster_state& state, std::string_view expression,
                                            const resolve_options& options) {
  std::vector<resolved_index> resolved;
  if (index_ptr index = state.find(expression); index && !index->closed) {
    resolved.push_back({std::move(index), {}, {}});
    return resolved;
  }
  resolver names{state, options};
  names.read(expression);
  resolved = names.finish();
  if (resolved.empty() && !options.allow_no_indices)
    throw no_such_index(expression.empty() ? "_all" : expression);
  return resolved;
}

std::string_view document_target::routing(std::string_view requested) const {
  if (alias == nullptr || alias->index_routing.empty())
    return requested;
  if (!requested.empty() && requested != alias->index_routing)
    throw error(errors::illegal_argument,
                "Alias [{}] has index routing associated with it [{}], and was provided with "
                "routing value [{}], rejecting operation",
                alias->name, alias->index_routing, requested);
  return alias->index_routing;
}

document_target resolve_for_read(const cluster_state& state, std::string_view name) {
  if (index_ptr index = state.find(name))
    return open_target(std::move(index), {});
  const alias_group* const alias = state.find_alias(name);
  if (alias == nullptr)
    throw no_such_index(name);
  if (alias->indices.size() > 1)
    throw error(errors::illegal_argument,
                "alias [{}] has more than one index associated with it [{}], can't execute a "
                "single index op",
                name, fmt::join(alias->indices, ", "));
  return open_target(state.find(alias->indices.front()), name);
}

document_target resolve_for_write(const cluster_state& state, std::string_view name) {
  if (index_ptr index = state.find(name))
    return open_target(std::move(index), {});
  const alias_group* const alias = state.find_alias(name);
  if (alias == nullptr)
    return {};
  for (const std::string& member : alias->indices) {
    index_ptr index = state.find(member);
    if (index->find_alias(name)->is_write_index.value_or(alias->indices.size() == 1))
      return open_target(std::move(index), name);
  }
  throw error(errors::illegal_argument,
              "no write index is defined for alias [{}]. The write index may be explicitly "
              "disabled using is_write_index=false or the alias points to multiple indices without "
              "one being designated as a write index",
              name);
}

error no_such_index(std::string_view name) {
  return error(errors::index_not_found, "no such index [{}]", name)
      .with("resource.type", "index_or_alias")
      .with("resource.id", std::string{name})
      .with("index_uuid", "_na_")
      .with("index", std::string{name});
}

}  // namespace troupe
