#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace troupe {

class json_value;

/// Settings under flat keys (`index.refresh_interval`), kept as the strings that users wrote.
/// A getter returns `fallback` for a key that is absent, and throws an error that names the key
/// for a value of the wrong form.
class settings {
public:
  /// `std::monostate` is JSON's null: in an update, "back to the default".
  using value = std::variant<std::monostate, std::string, std::vector<std::string>>;
  using entry_map = std::map<std::string, value, std::less<>>;

  settings() = default;
  explicit settings(entry_map entries) : entries_(std::move(entries)) {}

  /// Flattens nested objects into dotted keys.
  [[nodiscard]] static settings from_json(const json_value& object);

  [[nodiscard]] const entry_map& entries() const noexcept { return entries_; }
  [[nodiscard]] bool contains(std::string_view key) const;
  void set(std::string key, value new_value);
  void erase(std::string_view key);

  /// The entries whose key begins with `prefix`, without it.
  [[nodiscard]] settings under(std::string_view prefix) const;
  /// The distinct first parts of the keys.
  [[nodiscard]] std::vector<std::string> group_names() const;

  [[nodiscard]] std::string_view text(std::string_view key, std::string_view fallback = {}) const;
  /// A list, or a string split at its commas.
  [[nodiscard]] std::vector<std::string> list(std::string_view key) const;
  [[nodiscard]] bool boolean(std::string_view key, bool fallback) const;
  [[nodiscard]] std::int64_t integer(std::string_view key, std::int64_t fallback) const;
  [[nodiscard]] double real(std::string_view key, double fallback) const;
  [[nodiscard]] std::int64_t bytes(std::string_view key, std::int64_t fallback) const;
  [[nodiscard]] std::chrono::nanoseconds duration(std::string_view key,
                                                  std::chrono::nanoseconds fallback) const;

  bool operator==(const settings&) const = default;

private:
  entry_map entries_;
};

}  // namespace troupe
