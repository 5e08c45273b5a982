#include "engine/aggregate/metrics/field_metric.hpp"

#include <limits>
#include <string>

#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {

void field_metric_merger::write_text(json_writer& out, std::string_view name, double value) {
  if (is_formatted())
    out.key(std::string{name} + "_as_string").string(kind_.printer().text_of(value));
}

finished field_metric_merger::one_value(double value, bool exists) {
  finished made;
  json_writer out{made.members};
  if (exists) {
    out.key("value").real(value);
    write_text(out, "value", value);
  } else {
    out.key("value").null();
  }
  return made;
}

finished one_count(std::int64_t count) {
  finished made;
  json_writer{made.members}.key("value").integer(count);
  return made;
}

std::int64_t add_value_count(std::int64_t so_far, partial_reader& in) {
  const std::int64_t more = in.integer();
  partial_reader::expect(more >= 0 && more <= std::numeric_limits<std::int64_t>::max() - so_far);
  return so_far + more;
}

}  // namespace troupe::aggregate
