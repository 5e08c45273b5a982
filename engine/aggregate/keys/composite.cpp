#include "engine/aggregate/keys/composite.hpp"

#include <algorithm>
#include <limits>

#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::size_t max_composite_sources = 256;

class composite_merger final : public merger {
public:
  composite_merger(const composite_aggregation& request, merge_scope& scope)
      : request_(request),
        scope_(scope),
        first_(request.size, scope.memory),
        counts_(scope.memory) {
    kinds_.reserve(request.sources.size());
    for (const composite_source& source : request.sources)
      kinds_.emplace_back(source.values);
  }

  void begin(partial_reader& in) override {
    for (std::size_t place = 0; place < kinds_.size(); ++place) {
      const composite_source& source = request_.sources[place];
      const part_type known = source.type_for(kinds_[place].kind());
      const part_type added = source.type_for(kinds_[place].add(in));
      if (known != added && known != part_type::unmapped && added != part_type::unmapped)
        throw error{errors::illegal_argument,
                    "Can't merge the source [{}] of [{}], because the field [{}] has different "
                    "types in different indices",
                    source.name, request_.name, source.values.field};
    }
  }

  void add(bucket_id /*owner*/, partial_reader& in) override {
    for (std::size_t left = in.count(); left > 0; --left) {
      const std::optional<bucket_id> kept = first_.offer(in.bytes());
      const bucket_id bucket = kept ? *kept : first_.spare_bucket();
      const std::int64_t count = in.integer();
      partial_reader::expect(std::in_range<std::uint32_t>(count));
      counts_[bucket] += count;
      in.bucket(bucket);
    }
  }

  void seek_proof(std::span<const bucket_id> owners, demands& out) override {
    if (owners.empty() || children.empty())
      return;
    counted_vector<bucket_id> shown{scope_.memory};
    for (const auto& [key, bucket] : first_.keys())
      shown.push_back(bucket);
    seek_proof_in(shown, out);
  }

private:
  [[nodiscard]] std::string json_of(std::string_view key) {
    std::string text;
    json_writer out{text};
    out.begin_object();
    for (std::size_t place = 0; place < kinds_.size(); ++place) {
      const composite_source& source = request_.sources[place];
      const key_part part = source.take(source.type_for(kinds_[place].kind()), key);
      source.print(part, kinds_[place], out.key(source.name));
    }
    out.end_object();
    return text;
  }

  finished finish(bucket_id owner) override {
    finished made{.listed = finished::listing::array};
    if (owner == empty_owner || first_.keys().empty())
      return made;
    scope_.count_buckets(first_.keys().size());
    for (const auto& [key, bucket] : first_.keys()) {
      finished_bucket& one = made.buckets.emplace_back();
      one.label = json_of(key);
      json_writer{one.members}.key("key").raw(one.label);
      one.doc_count = counts_.of(bucket);
      one.children = results_in(bucket);
    }
    json_writer{made.members}.key("after_key").raw(made.buckets.back().label);
    return made;
  }

  const composite_aggregation& request_;
  merge_scope& scope_;
  std::vector<merged_kind> kinds_;
  first_keys first_;
  bucket_array<std::int64_t> counts_;
};

}  // namespace

composite_aggregation::composite_aggregation(const definition& given)
    : aggregation(shape::buckets) {
  for (const json_value& option : given.body.as_object()) {
    if (option.key() == "sources") {
      read_sources(given, option);
    } else if (option.key() == "size") {
      const std::int64_t count = option.as_integer();
      if (count <= 0 || count > std::numeric_limits<std::int32_t>::max())
        throw error{errors::illegal_argument, "[size] must be greater than 0. Found [{}] in [{}]",
                    count, given.name};
      size = static_cast<std::size_t>(count);
    } else if (option.key() == "after") {
      after = option.is(json_kind::null) ? nullptr : &option.as_object();
    } else {
      given.refuse(option);
    }
  }
  if (sources.empty())
    throw error{errors::illegal_argument, "Required [sources]"};
  if (after != nullptr)
    check_after();
}

void composite_aggregation::read_sources(const definition& given, const json_value& list) {
  if (list.size() > max_composite_sources)
    throw error{errors::illegal_argument, "Composite takes at most [{}] sources",
                max_composite_sources};
  const auto add = [&](const json_value& element) {
    if (element.as_object().size() != 1)
      throw error{errors::malformed_json, "Each of the [sources] must have exactly one name"};
    const json_value& named = *element.begin();
    if (std::ranges::count(sources, named.key(), &composite_source::name) != 0)
      throw error{errors::illegal_argument,
                  "Composite source names must be unique, found duplicates: [{}]", named.key()};
    sources.emplace_back(given, named);
  };
  if (list.is(json_kind::object))
    add(list);
  else
    std::ranges::for_each(list.as_array(), add);
  if (sources.empty())
    throw error{errors::illegal_argument, "Composite [sources] cannot be null or empty"};
}

void composite_aggregation::check_after() const {
  if (after->size() != sources.size())
    throw error{errors::illegal_argument, "[after] has {} value(s) but [sources] has {}",
                after->size(), sources.size()};
  for (const composite_source& source : sources)
    if (after->find(source.name) == nullptr)
      throw error{errors::illegal_argument, "Missing value for [after.{}]", source.name};
}

void composite_aggregation::check() const {
  for (const aggregation* above = parent; above != nullptr; above = above->parent)
    if (above->type != "nested" && above->type != "reverse_nested" && above->type != "filter")
      throw error{errors::illegal_argument,
                  "[composite] aggregation cannot be used with a parent aggregation of type: [{}]",
                  above->type};
}

std::unique_ptr<merger> composite_aggregation::make_merger(merge_scope& scope) const {
  return std::make_unique<composite_merger>(*this, scope);
}

std::unique_ptr<aggregation> read_composite(const definition& given) {
  return std::make_unique<composite_aggregation>(given);
}

}  // namespace troupe::aggregate
