#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actors/cluster/metadata_store.hpp"

namespace troupe {

namespace errors {
/// etcd does not have the lease or the revision that a request named.
inline constexpr error_kind gone_from_etcd{"gone_from_etcd", 503};
}  // namespace errors

struct etcd_request {
  std::string_view path;
  std::string body;
};

struct etcd_page {
  std::vector<store_entry> entries;
  /// How far all of etcd had come.
  std::uint64_t revision = 0;
  bool has_more = false;
};

struct etcd_events {
  std::vector<store_entry> entries;
  /// That of the last of them, or 0.
  std::uint64_t revision = 0;
};

/// The JSON of etcd's gateway, for the keys under one prefix. A revision of 0 means the latest. The
/// readers throw what etcd complains of: `errors::gone_from_etcd` or
/// `errors::metadata_unavailable`.
class etcd_messages {
public:
  explicit etcd_messages(std::string_view cluster_name);

  [[nodiscard]] etcd_request get(std::string_view key, std::uint64_t revision) const;
  /// The first keys that follow `after`.
  [[nodiscard]] etcd_request page(std::string_view after, std::uint64_t revision) const;
  [[nodiscard]] etcd_page read_page(std::string_view answer) const;

  [[nodiscard]] etcd_request watch(std::uint64_t from_revision) const;
  [[nodiscard]] etcd_events read_events(std::string_view line) const;

  /// Throws a 400 if etcd would refuse it for its size.
  [[nodiscard]] etcd_request transaction(const store_commit& changes, std::int64_t lease) const;
  /// The revision, if the conditions held.
  [[nodiscard]] static std::optional<std::uint64_t> read_transaction(std::string_view answer);

  [[nodiscard]] static etcd_request grant(std::int64_t seconds);
  [[nodiscard]] static std::int64_t read_grant(std::string_view answer);
  [[nodiscard]] static etcd_request renew(std::int64_t lease);
  [[nodiscard]] static etcd_request revoke(std::int64_t lease);
  [[nodiscard]] static etcd_request compact(std::uint64_t revision);

private:
  std::string prefix_;
};

}  // namespace troupe
