#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "engine/mapping/field_mapping.hpp"

namespace troupe {

class mapping;

/// The fields that stand for those keys of a mapping's `flattened` fields that were asked for.
/// Queries point at them, so none is dropped: see `mapping_for_request`. Any thread may call.
class flattened_keys {
public:
  static constexpr std::size_t renewal_bytes = std::size_t{4} << 20;
  static constexpr std::size_t max_bytes = std::size_t{64} << 20;

  /// Past `max_bytes`, the result is a field that cannot be searched.
  [[nodiscard]] const field_mapping& find(const field_mapping& whole, std::string_view key);

  /// `owner`, whose keys these are, or else an equal mapping that has room for more.
  [[nodiscard]] std::shared_ptr<const mapping> roomy(std::shared_ptr<const mapping> owner);

private:
  std::mutex mutex_;
  std::map<std::string, field_mapping, std::less<>> by_name_;
  std::atomic<std::size_t> bytes_ = 0;
  std::shared_ptr<const mapping> successor_;
};

}  // namespace troupe
