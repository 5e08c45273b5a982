#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace troupe {

class json_value;

/// Appends JSON to a string, placing the commas. The caller keeps brackets and keys in order.
class json_writer {
public:
  explicit json_writer(std::string& out) noexcept : out_(out) {}

  json_writer& begin_object() { return open('{'); }
  json_writer& end_object() { return close('}'); }
  json_writer& begin_array() { return open('['); }
  json_writer& end_array() { return close(']'); }
  json_writer& key(std::string_view name);

  /// Bytes that are not UTF-8 become U+FFFD.
  json_writer& string(std::string_view text);
  json_writer& integer(std::int64_t number);
  /// Spelled as Java spells it (`1.0`, `1.0E10`), and as a string if it is not finite.
  json_writer& real(double number);
  json_writer& real(float number);
  json_writer& boolean(bool truth) { return raw(truth ? "true" : "false"); }
  json_writer& null() { return raw("null"); }

  /// Copies text that is already a JSON value.
  json_writer& raw(std::string_view json) {
    separate();
    out_ += json;
    return *this;
  }

  /// Copies `value` without its white space.
  json_writer& compact(const json_value& value);

private:
  void separate() {
    if (after_value_)
      out_ += ',';
    after_value_ = true;
  }
  json_writer& open(char bracket) {
    separate();
    out_ += bracket;
    after_value_ = false;
    return *this;
  }
  json_writer& close(char bracket) {
    out_ += bracket;
    after_value_ = true;
    return *this;
  }

  std::string& out_;
  bool after_value_ = false;
};

/// What Java's `toString` gives, which is how Elasticsearch prints a number.
[[nodiscard]] std::string java_spelling(double number);
[[nodiscard]] std::string java_spelling(float number);

}  // namespace troupe
