#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "engine/aggregate/memory.hpp"
#include "engine/aggregate/values.hpp"

namespace troupe::aggregate {

/// Turns keys into what they are grouped by, such as their cells or the starts of their days.
class derived_values {
public:
  explicit derived_values(memory_account& memory) : values_(memory), rows_(memory) {}

  /// `derive` may return nothing for a key. A row's results ascend, each once. They are valid until
  /// the next call.
  template <class Derive>
  [[nodiscard]] row_values<std::int64_t> of(row_values<std::int64_t> keys, Derive derive) {
    // Never empty, because null rows would say that each row has a value.
    values_.resize(std::max(values_.size(), keys.values.size() + 1));
    rows_.resize(values_.size());
    std::int64_t* const values = values_.data();
    std::size_t size = 0;
    for (std::size_t at = 0; at < keys.values.size();) {
      const std::size_t row = keys.row(at);
      const std::size_t first = size;
      for (; at < keys.values.size() && keys.row(at) == row; ++at)
        if (const std::optional<std::int64_t> value = derive(keys.values[at])) {
          rows_[size] = static_cast<std::uint32_t>(row);
          values[size++] = *value;
        }
      if (size > first + 1) {
        std::sort(values + first, values + size);
        size = static_cast<std::size_t>(std::unique(values + first, values + size) - values);
      }
    }
    const bool one_each = keys.rows == nullptr && size == keys.values.size();
    return {{values, size}, one_each ? nullptr : rows_.data()};
  }

private:
  counted_vector<std::int64_t> values_;
  counted_vector<std::uint32_t> rows_;
};

}  // namespace troupe::aggregate
