#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace troupe {

class json_value;
struct field_mapping;

/// The `contexts` of a completion suggester.
class wanted_contexts {
public:
  struct choice {
    float boost = 1;
    /// Whether it also stands for the longer contexts that begin with it.
    bool is_prefix = false;
  };
  /// By `context_key`.
  using choice_map = std::map<std::string, choice, std::less<>>;

  /// `given` may be null. Throws a 400 unless it has contexts if and only if the field does.
  wanted_contexts(const json_value* given, const field_mapping& field);

  [[nodiscard]] const choice_map& choices() const noexcept { return choices_; }
  /// That of the longest choice that `key` begins with.
  [[nodiscard]] float boost_of(std::string_view key) const noexcept;

private:
  choice_map choices_;
};

}  // namespace troupe
