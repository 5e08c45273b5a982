#include "tests/actors/search/aggregation/naive_aggregation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <variant>

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

namespace troupe {
namespace {

namespace json = boost::json;

using naive_key = std::variant<std::int64_t, std::string>;
using key_tuple = std::vector<naive_key>;
using key_groups = std::map<key_tuple, naive_documents>;

naive_key key_of(const json::value& value) {
  return value.is_string() ? naive_key{std::string{value.as_string()}} : value.as_int64();
}

json::value spelled(const naive_key& key) {
  return std::visit([](const auto& each) { return json::value(each); }, key);
}

json::array values_of(const json::object& document, const json::object& options) {
  const json::array& own = document.at(options.at("field").as_string()).as_array();
  if (!own.empty() || !options.contains("missing"))
    return own;
  return json::array(1, options.at("missing"));
}

/// With an `interval`, those of a histogram.
std::set<naive_key> keys_of(const json::object& document, const json::object& options) {
  std::set<naive_key> keys;
  for (const json::value& value : values_of(document, options)) {
    if (const json::value* interval = options.if_contains("interval")) {
      const auto step = interval->to_number<double>();
      keys.insert(static_cast<std::int64_t>(std::floor(value.to_number<double>() / step) * step));
    } else {
      keys.insert(key_of(value));
    }
  }
  return keys;
}

key_groups group_by(const std::vector<json::object>& sources, const naive_documents& documents) {
  key_groups groups;
  for (const json::object* document : documents) {
    std::vector<key_tuple> tuples(1);
    for (const json::object& source : sources) {
      for (const key_tuple& shorter : std::exchange(tuples, {}))
        for (const naive_key& key : keys_of(*document, source))
          tuples.emplace_back(shorter).push_back(key);
    }
    for (const key_tuple& tuple : tuples)
      groups[tuple].push_back(document);
  }
  return groups;
}

json::object between(double least, double most) {
  return {{"between", {least, most}}};
}

json::object metric(std::string_view type, const json::object& options,
                    const naive_documents& documents) {
  if (type == "cardinality") {
    const auto count = static_cast<double>(group_by({options}, documents).size());
    return {{"value", between(count * 0.98, count * 1.02)}};
  }
  std::vector<double> all;
  for (const json::object* document : documents)
    for (const json::value& value : values_of(*document, options))
      all.push_back(value.to_number<double>());
  std::ranges::sort(all);
  const double sum = std::accumulate(all.begin(), all.end(), 0.0);
  json::object stats{
      {"count", all.size()}, {"min", nullptr}, {"max", nullptr}, {"avg", nullptr}, {"sum", sum}};
  json::value median;
  if (!all.empty()) {
    stats["min"] = all.front();
    stats["max"] = all.back();
    stats["avg"] = sum / static_cast<double>(all.size());
    // Within 2% of the ranks, and one more either way.
    const std::size_t reach = all.size() / 50 + 1;
    const std::size_t middle = all.size() / 2;
    median = between(all[middle - std::min(middle, reach)],
                     all[std::min(middle + reach, all.size() - 1)]);
  }
  if (type == "percentiles")
    return {{"values", json::object{{"50.0", median}}}};
  if (type == "stats")
    return stats;
  return {{"value", stats.at(type == "value_count" ? "count" : type)}};
}

class bucketing {
public:
  bucketing(const json::object& options, const json::object& below,
            const naive_documents& documents)
      : options_(options), below_(below), documents_(documents) {}

  [[nodiscard]] json::object terms(const std::vector<json::object>& sources) const {
    const auto& order = *options_.at("order").as_object().begin();
    const double sign = order.value() == "asc" ? 1 : -1;
    std::vector<std::pair<double, json::object>> ranked;
    for (const auto& [key, members] : group_by(sources, documents_)) {
      json::object made = bucket(members);
      json::array parts;
      for (const naive_key& part : key)
        parts.push_back(spelled(part));
      made["key"] = parts.size() == 1 ? parts[0] : json::value(parts);
      auto rank = static_cast<double>(order.key() == "_key" ? ranked.size() : members.size());
      if (const json::value* by = made.if_contains(order.key()))
        rank = by->at("value").to_number<double>();
      ranked.emplace_back(sign * rank, std::move(made));
    }
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](const auto& left, const auto& right) { return left.first < right.first; });
    json::array top;
    std::uint64_t others = 0;
    for (const auto& [rank, made] : ranked) {
      if (top.size() < options_.at("size").to_number<std::size_t>())
        top.push_back(made);
      else
        others += made.at("doc_count").to_number<std::uint64_t>();
    }
    return {{"buckets", top}, {"sum_other_doc_count", others}, {"doc_count_error_upper_bound", 0}};
  }

  [[nodiscard]] json::object histogram() const {
    key_groups groups = group_by({options_}, documents_);
    json::array buckets;
    if (!groups.empty()) {
      const std::int64_t last = std::get<std::int64_t>(groups.rbegin()->first[0]);
      for (std::int64_t key = std::get<std::int64_t>(groups.begin()->first[0]); key <= last;
           key += options_.at("interval").as_int64())
        buckets.emplace_back(bucket(groups[{key}])).as_object()["key"] = key;
    }
    return {{"buckets", buckets}};
  }

  [[nodiscard]] json::object composite() const {
    std::vector<json::object> sources;
    std::vector<std::string> names;
    for (const json::value& source : options_.at("sources").as_array()) {
      names.emplace_back(source.as_object().begin()->key());
      sources.push_back(source.at(names.back()).as_object().begin()->value().as_object());
    }
    json::array buckets;
    for (const auto& [key, members] : group_by(sources, documents_)) {
      if (buckets.size() == options_.at("size").to_number<std::size_t>())
        break;
      json::object& named =
          buckets.emplace_back(bucket(members)).as_object()["key"].emplace_object();
      for (std::size_t part = 0; part < key.size(); ++part)
        named[names[part]] = spelled(key[part]);
    }
    return {{"buckets", buckets}};
  }

  [[nodiscard]] json::object ranges() const {
    json::array buckets;
    for (const json::value& range : options_.at("ranges").as_array()) {
      buckets.push_back(bucket_where([&](const json::array& values) {
        return std::any_of(values.begin(), values.end(), [&](const json::value& value) {
          return value.as_int64() >= range.at("from").as_int64() &&
                 value.as_int64() < range.at("to").as_int64();
        });
      }));
    }
    return {{"buckets", buckets}};
  }

  [[nodiscard]] json::object missing() const {
    return bucket_where([](const json::array& values) { return values.empty(); });
  }

private:
  [[nodiscard]] json::object bucket(const naive_documents& members) const {
    json::object made = aggregate_naively(below_, members);
    made["doc_count"] = members.size();
    return made;
  }

  template <class Wanted>
  [[nodiscard]] json::object bucket_where(Wanted wanted) const {
    naive_documents members;
    for (const json::object* document : documents_)
      if (wanted(values_of(*document, options_)))
        members.push_back(document);
    return bucket(members);
  }

  const json::object& options_;
  const json::object& below_;
  const naive_documents& documents_;
};

json::object evaluate(const json::object& definition, const naive_documents& documents) {
  const std::string_view type = definition.begin()->key();
  const json::object& options = definition.begin()->value().as_object();
  if (!definition.contains("aggs"))
    return metric(type, options, documents);
  const bucketing buckets{options, definition.at("aggs").as_object(), documents};
  if (type == "terms")
    return buckets.terms({options});
  if (type == "multi_terms")
    return buckets.terms(
        {options.at("terms").at(0).as_object(), options.at("terms").at(1).as_object()});
  if (type == "histogram")
    return buckets.histogram();
  if (type == "composite")
    return buckets.composite();
  return type == "range" ? buckets.ranges() : buckets.missing();
}

}  // namespace

json::object aggregate_naively(const json::object& aggregations, const naive_documents& documents) {
  json::object results;
  for (const auto& named : aggregations)
    results[named.key()] = evaluate(named.value().as_object(), documents);
  return results;
}

}  // namespace troupe
