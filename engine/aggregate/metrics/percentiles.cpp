#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "engine/aggregate/metrics/distribution.hpp"
#include "engine/aggregate/metrics/hdr_histogram.hpp"
#include "engine/aggregate/metrics/t_digest.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

// `percentiles` and its inverse, `percentile_ranks`.
namespace troupe::aggregate {
namespace {

constexpr std::size_t max_percentile_keys = 10'000;

std::optional<double> percentile_key_of(std::string_view property) {
  double key = 0;
  const char* end = property.data() + property.size();
  const auto [stop, failure] = std::from_chars(property.data(), end, key);
  if (failure != std::errc{} || stop != end || !std::isfinite(key))
    return std::nullopt;
  return key;
}

class percentiles_metric final : public field_metric {
public:
  percentiles_metric(const definition& given, bool ranks)
      : field_metric(shape::metric), ranks(ranks) {
    if (!ranks)
      keys = {1, 5, 25, 50, 75, 95, 99};
    for (const json_value& option : given.body.as_object()) {
      if (option.key() == (ranks ? "values" : "percents"))
        read_keys(option, given.name);
      else if (option.key() == "keyed")
        keyed = option.as_bool();
      else if (option.key() == "tdigest")
        read_digest(option, given);
      else if (option.key() == "hdr")
        read_hdr(option, given);
      else if (!values.read(option))
        given.refuse(option);
    }
    if (hdr_digits && given.body.find("tdigest") != nullptr)
      throw error{errors::malformed_json, "Only one percentiles method should be declared."};
    if (keys.empty())
      throw error{errors::illegal_argument, "Required [values]"};
    values.require_field();
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    if (hdr_digits) {
      return std::make_unique<distribution_collector<hdr_histogram>>(
          *this, hdr_histogram{shard.memory, *hdr_digits}, shard);
    }
    return std::make_unique<distribution_collector<t_digest>>(
        *this, t_digest{shard.memory, compression}, shard);
  }
  std::unique_ptr<merger> make_merger(merge_scope& scope) const override;
  bool has_number(std::string_view property) const override {
    const std::optional<double> key = percentile_key_of(property);
    return key && std::ranges::binary_search(keys, *key);
  }
  bool is_bulky() const noexcept override { return true; }

  bool ranks;
  /// Percents, or the values to be ranked. Ascending.
  std::vector<double> keys;
  bool keyed = true;
  double compression = 100;
  std::optional<unsigned> hdr_digits;

private:
  void read_keys(const json_value& option, std::string_view own_name) {
    keys.clear();
    if (option.is(json_kind::array)) {
      for (const json_value& key : option)
        keys.push_back(key.as_double());
    } else {
      keys.push_back(option.as_double());
    }
    if (keys.empty()) {
      throw error{errors::illegal_argument, "[{}] must not be {}: [{}]", option.key(),
                  ranks ? "an empty array" : "empty", own_name};
    }
    if (keys.size() > max_percentile_keys) {
      throw error{errors::illegal_argument, "[{}] must not have more than [{}] entries: [{}]",
                  option.key(), max_percentile_keys, own_name};
    }
    for (const double key : keys) {
      if (std::isnan(key) || (!ranks && (key < 0 || key > 100))) {
        throw error{errors::malformed_json, "percent must be in [0,100], got [{}]: [{}]",
                    java_spelling(key), own_name};
      }
    }
    std::ranges::sort(keys);
    if (const auto twice = std::ranges::adjacent_find(keys); twice != keys.end() && !ranks) {
      throw error{errors::malformed_json, "percent [{}] has been specified more than once: [{}]",
                  java_spelling(*twice), own_name};
    }
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  }

  void read_digest(const json_value& options, const definition& given) {
    for (const json_value& option : options.as_object()) {
      if (option.key() == "compression")
        compression = option.as_double();
      else if (option.key() == "execution_hint")
        check_digest_hint(option.as_text());
      else
        given.refuse(option);
    }
    if (compression < 0 || std::isnan(compression)) {
      throw error{errors::illegal_argument,
                  "[compression] must be greater than or equal to 0. Found [{}] in [{}]",
                  java_spelling(compression), given.name};
    }
  }

  void read_hdr(const json_value& options, const definition& given) {
    std::int64_t digits = 3;
    for (const json_value& option : options.as_object()) {
      if (option.key() != "number_of_significant_value_digits")
        given.refuse(option);
      digits = option.as_integer();
    }
    if (digits < 0 || digits > 5) {
      throw error{errors::illegal_argument,
                  "[numberOfSignificantValueDigits] must be between 0 and 5"};
    }
    hdr_digits = static_cast<unsigned>(digits);
  }
};

template <class Sketch>
class percentiles_merger final : public distribution_merger<Sketch> {
public:
  percentiles_merger(const percentiles_metric& metric, const Sketch& blank, merge_scope& scope)
      : distribution_merger<Sketch>(metric, blank, scope), metric_(metric), scope_(scope) {}

  double number(bucket_id owner, std::string_view property) override {
    const std::optional<double> key = percentile_key_of(property);
    return key ? answer(owner, *key) : std::numeric_limits<double>::quiet_NaN();
  }

private:
  double answer(bucket_id owner, double key) {
    Sketch& sketch = this->sketch_of(owner);
    return metric_.ranks ? 100 * sketch.share_below(key) : sketch.quantile(key / 100);
  }

  finished finish(bucket_id owner) override {
    constexpr std::size_t bytes_per_key = 64;
    scope_.memory.take(metric_.keys.size() * bytes_per_key);
    finished made;
    if (metric_.hdr_digits)
      made.type = metric_.ranks ? "hdr_percentile_ranks" : "hdr_percentiles";
    else
      made.type = metric_.ranks ? "tdigest_percentile_ranks" : "tdigest_percentiles";
    json_writer out{made.members};
    out.key("values");
    if (metric_.keyed) {
      out.begin_object();
      for (const double key : metric_.keys)
        write_answer(out, java_spelling(key), answer(owner, key));
      out.end_object();
      return made;
    }
    out.begin_array();
    for (const double key : metric_.keys) {
      out.begin_object().key("key").real(key);
      write_answer(out, "value", answer(owner, key));
      out.end_object();
    }
    out.end_array();
    return made;
  }

  void write_answer(json_writer& out, std::string_view name, double value) {
    if (std::isnan(value)) {
      out.key(name).null();
      return;
    }
    out.key(name).real(value);
    this->write_text(out, name, value);
  }

  const percentiles_metric& metric_;
  merge_scope& scope_;
};

std::unique_ptr<merger> percentiles_metric::make_merger(merge_scope& scope) const {
  if (hdr_digits) {
    return std::make_unique<percentiles_merger<hdr_histogram>>(
        *this, hdr_histogram{scope.memory, *hdr_digits}, scope);
  }
  return std::make_unique<percentiles_merger<t_digest>>(*this, t_digest{scope.memory, compression},
                                                        scope);
}

}  // namespace

std::unique_ptr<aggregation> read_percentiles(const definition& given) {
  return std::make_unique<percentiles_metric>(given, false);
}

std::unique_ptr<aggregation> read_percentile_ranks(const definition& given) {
  return std::make_unique<percentiles_metric>(given, true);
}

}  // namespace troupe::aggregate
