#include "engine/aggregate/terms/term_printer.hpp"

#include <cstdint>

#include "engine/aggregate/terms/term_key.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {

void term_printer::add_kind(partial_reader& in) {
  const value_kind kind = kind_.add(in);
  if (!kind.has_values)
    return;
  const value_family family = kind.has_terms() ? kind.family : value_family::number;
  if (family_.value_or(family) != family)
    throw error{errors::illegal_argument,
                "Merging/Reducing the aggregations failed when computing the agg [{}] because the "
                "field you gave in the aggregation query existed as two different types in two "
                "different indices",
                reader_.name};
  family_ = family;
  is_fractional_ = is_fractional_ || kind.is_fractional();
}

std::string_view term_printer::type() const noexcept {
  if (family_ != value_family::number)
    return "sterms";
  return is_fractional_ ? "dterms" : "lterms";
}

std::string term_printer::text_of(std::string_view key) {
  if (family_ != value_family::number) {
    constexpr std::size_t address_size = 16;
    partial_reader::expect(family_ != value_family::ip || key.size() == address_size);
    return kind_.printer().text_of_term(key);
  }
  const term_number number = term_number::decode(key);
  if (is_fractional_)
    return kind_.printer().text_of(number.nearest);
  if (number.is_beyond_signed())
    return std::to_string(number.bits());
  return kind_.printer().text_of(static_cast<std::int64_t>(number.bits()));
}

void term_printer::write_number(std::string_view key, json_writer& out) const {
  const term_number number = term_number::decode(key);
  if (is_fractional_)
    out.real(number.nearest);
  else if (number.is_beyond_signed())
    out.raw(std::to_string(number.bits()));
  else
    out.integer(static_cast<std::int64_t>(number.bits()));
}

void term_printer::write_members(std::string_view key, json_writer& out, finished_bucket& bucket) {
  bucket.label = text_of(key);
  out.key("key");
  if (family_ != value_family::number) {
    out.string(bucket.label);
    return;
  }
  write_number(key, out);
  bucket.position = term_number::decode(key).nearest;
  if (kind_.printer().is_formatted())
    out.key("key_as_string").string(bucket.label);
}

std::string term_printer::write_element(std::string_view key, json_writer& out) {
  std::string text = text_of(key);
  if (family_ != value_family::number ||
      (kind_.printer().is_formatted() && kind_.kind().family != value_family::boolean))
    out.string(text);
  else if (kind_.kind().family == value_family::boolean)
    out.boolean(term_number::decode(key).nearest != 0);
  else
    write_number(key, out);
  return text;
}

}  // namespace troupe::aggregate
