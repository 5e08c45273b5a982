#include "engine/aggregate/pipelines/path_pipeline.hpp"

#include <cmath>
#include <string>
#include <utility>

#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {

void path_pipeline::read(const definition& given) {
  for (const json_value& option : given.body.as_object()) {
    if (option.key() == "buckets_path") {
      const bool is_list = option.is(json_kind::array);
      if (is_list && option.size() != 1)
        throw validation_failure(
            fmt::format("buckets_path must contain a single entry for aggregation [{}]", name));
      path_.emplace((is_list ? *option.begin() : option).as_text());
    } else if (option.key() == "gap_policy" && type != "cumulative_sum") {
      gaps_ = read_gap_policy(option);
    } else if (option.key() == "format") {
      format_.format = option.as_text();
      printer_.emplace(format_, value_kind{.family = value_family::number,
                                           .type = field_type::float64,
                                           .has_values = true,
                                           .is_mapped = true});
    } else if (!read_option(option)) {
      given.refuse(option);
    }
  }
  if (!path_)
    throw error{errors::parsing, "Missing required field [buckets_path] for aggregation [{}]",
                name};
}

void path_pipeline::write_number(json_writer& out, std::string_view key, double number) {
  if (std::isfinite(number))
    out.key(key).real(number);
  else
    out.key(key).null();
}

void path_pipeline::write_text(json_writer& out, std::string_view key, double number) const {
  if (is_formatted() && std::isfinite(number))
    out.key(fmt::format("{}_as_string", key)).string(text_of(number));
}

void path_pipeline::add_number(finished& result, std::string_view key, double number) const {
  if (!result.members.empty())
    result.members += ',';
  json_writer out{result.members};
  write_number(out, key, number);
  write_text(out, key, number);
  result.numbers.emplace_back(key, number);
}

void path_pipeline::deliver(finished result, std::vector<finished>& results,
                            merge_scope& scope) const {
  scope.memory.take(sizeof(finished) + name.size() + result.members.size() +
                    result.numbers.size() * sizeof(decltype(result.numbers)::value_type));
  if (result.type.empty())
    result.type = type;
  result.name = name;
  result.meta = meta;
  results.push_back(std::move(result));
}

}  // namespace troupe::aggregate
