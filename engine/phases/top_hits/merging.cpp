#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/fetch/hit_writer.hpp"
#include "engine/mapping/number_key.hpp"
#include "engine/phases/hit_merger.hpp"
#include "engine/phases/hits_request.hpp"
#include "engine/phases/top_hits/parts.hpp"
#include "engine/phases/untrusted.hpp"

namespace troupe::aggregate {
namespace {

/// A `long double` holds any integer and any double exactly.
using comparable_value = std::variant<std::monostate, long double, std::string>;

comparable_value read_comparable(partial_reader& in) {
  switch (static_cast<top_hit_value>(in.integer())) {
    case top_hit_value::missing:
      return {};
    case top_hit_value::integer:
      return static_cast<long double>(in.integer());
    case top_hit_value::unsigned_key:
      return static_cast<long double>(unsigned_of_key(in.integer()));
    case top_hit_value::term:
      return std::string{in.bytes()};
    case top_hit_value::real: {
      const double real = in.real();
      return static_cast<long double>(std::isnan(real) ? HUGE_VAL : real);
    }
  }
  partial_reader::expect(false);
  return {};
}

class top_hits_merger final : public merger {
public:
  top_hits_merger(const hits_request& wanted, merge_scope& scope)
      : wanted_(wanted),
        scope_(scope),
        owners_(scope.memory, {.hits = counted_vector<shard_hit>{scope.memory}}) {
    for (const sort_request& key : wanted.sort)
      keys_.push_back({.descending = key.descending, .missing_first = key.missing_first});
    if (keys_.empty())
      keys_.push_back({.descending = true, .missing_first = false});
  }

  void add(bucket_id owner, partial_reader& in) override {
    merged_owner& own = owners_[owner];
    const std::int64_t total = in.integer();
    partial_reader::expect(total >= 0 && total <= std::numeric_limits<std::uint32_t>::max());
    own.total += total;
    own.max_score = std::fmax(own.max_score, static_cast<float>(in.real()));
    const std::size_t count = in.count();
    partial_reader::expect(count <= wanted_.window());
    for (std::size_t rank = 0; rank < count; ++rank)
      own.hits.push_back(read_hit(in));
    std::sort(own.hits.begin(), own.hits.end(),
              [this](const shard_hit& left, const shard_hit& right) {
                return sorts_before(left, right);
              });
    for (; own.hits.size() > wanted_.window(); own.hits.pop_back())
      scope_.memory.give_back(own.hits.back().bytes);
  }

private:
  struct key_order {
    bool descending;
    bool missing_first;
    bool has_numbers = false;
    bool has_terms = false;
  };

  struct shard_hit {
    std::uint32_t shard;
    std::int64_t doc;
    std::string json{};
    std::vector<comparable_value> values{};
    /// What has been counted for it.
    std::size_t bytes = 0;
  };

  struct merged_owner {
    std::int64_t total = 0;
    float max_score = std::numeric_limits<float>::quiet_NaN();
    counted_vector<shard_hit> hits;
  };

  finished finish(bucket_id owner) override {
    const merged_owner& own = owners_.of(owner);
    finished result;
    json_writer out{result.members};
    out.key("hits").begin_object().key("total");
    if (scope_.total_as_integer)
      out.integer(own.total);
    else
      out.begin_object().key("value").integer(own.total).key("relation").string("eq").end_object();
    write_score(out.key("max_score"), own.max_score);
    out.key("hits").begin_array();
    for (std::size_t rank = wanted_.from; rank < own.hits.size(); ++rank) {
      const std::string& json = own.hits[rank].json;
      scope_.memory.take(json.size());
      check_hit(json, parsed_);
      out.raw(json);
    }
    out.end_array().end_object();
    return result;
  }

  shard_hit read_hit(partial_reader& in) {
    shard_hit hit{.shard = in.shard(), .doc = in.integer()};
    const std::string_view json = in.bytes();
    hit.bytes = json.size() + keys_.size() * sizeof(comparable_value);
    for (std::size_t key = 0; key < keys_.size(); ++key) {
      const comparable_value& value = hit.values.emplace_back(read_comparable(in));
      note_kind(key, value);
      if (const auto* term = std::get_if<std::string>(&value))
        hit.bytes += term->size();
    }
    scope_.memory.take(hit.bytes);
    hit.json = json;
    return hit;
  }

  void note_kind(std::size_t key, const comparable_value& value) {
    key_order& order = keys_[key];
    (std::holds_alternative<long double>(value) ? order.has_numbers : order.has_terms) = true;
    if (!order.has_numbers || !order.has_terms)
      return;
    partial_reader::expect(key < wanted_.sort.size());
    throw incompatible_sort(wanted_.sort[key].field);
  }

  [[nodiscard]] bool sorts_before(const shard_hit& left, const shard_hit& right) const {
    for (std::size_t key = 0; key < keys_.size(); ++key) {
      const comparable_value& ours = left.values[key];
      const comparable_value& theirs = right.values[key];
      if (ours.index() != theirs.index())
        return std::holds_alternative<std::monostate>(ours) == keys_[key].missing_first;
      if (ours != theirs)
        return (ours < theirs) != keys_[key].descending;
    }
    return std::tie(left.shard, left.doc) < std::tie(right.shard, right.doc);
  }

  const hits_request& wanted_;
  merge_scope& scope_;
  std::vector<key_order> keys_;
  bucket_array<merged_owner> owners_;
  json_document parsed_;
};

}  // namespace

std::unique_ptr<merger> make_top_hits_merger(const hits_request& wanted, merge_scope& scope) {
  return std::make_unique<top_hits_merger>(wanted, scope);
}

}  // namespace troupe::aggregate
