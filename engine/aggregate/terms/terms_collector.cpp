#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <capnp/message.h>

#include "engine/aggregate/collector.hpp"
#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/terms/owned_terms.hpp"
#include "engine/aggregate/terms/term_source.hpp"
#include "engine/aggregate/terms/term_tallies.hpp"
#include "engine/aggregate/terms/terms.hpp"
#include "engine/base/error.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::size_t all_terms = std::numeric_limits<std::size_t>::max();
/// An array by code has at most so many cells, and so many for each row that it has to serve.
constexpr std::uint64_t max_term_cells = std::uint64_t{1} << 24U;
constexpr std::uint64_t term_cells_per_row = 64;
/// How many terms a shard sends for an order that needs them all.
constexpr std::size_t max_unranked_terms = 1'000'000;
/// Up to so many terms, neither holding children back nor ranking by them here pays.
constexpr std::size_t few_terms = 256;

/// How many of an owner's terms a shard sends at first.
struct first_round {
  first_round(const terms_aggregation& request, const shard_scope& shard) {
    const std::size_t usual = request.size + request.size / 2 + 10;
    bool is_alone = shard.shard_count == 1;
    // These join buckets on the coordinator.
    for (const aggregation* above = request.parent; above != nullptr; above = above->parent)
      if (above->type == "auto_date_histogram" || above->type == "variable_width_histogram")
        is_alone = false;
    const bool drops_rare = request.min_doc_count > 1;
    if (request.shard_size) {
      counted = whole = std::max(*request.shard_size, request.size);
    } else if (request.wants_most_frequent() && is_alone) {
      counted = whole = drops_rare ? usual : request.size;
    } else if (request.wants_most_frequent()) {
      counted = request.parent == nullptr ? 3 * request.size + 100 : 2 * request.size + 20;
      whole = usual;
      may_be_asked = true;
    } else if (!drops_rare && (is_alone || request.order.first().by == bucket_order::basis::key)) {
      counted = whole = request.size;
    } else if (!request.order.has_paths()) {
      whole = usual;
      may_be_asked = true;
    }
  }

  std::size_t counted = all_terms;
  /// Those that come with their sub-aggregations.
  std::size_t whole = all_terms;
  bool may_be_asked = false;
};

bool has_bulky_part(const aggregation& node) {
  return std::ranges::any_of(
      node.children, [](const auto& child) { return child->is_bulky() || has_bulky_part(*child); });
}

class terms_collector final : public bucket_collector {
public:
  terms_collector(const terms_aggregation& request, shard_scope& shard)
      : bucket_collector(shard),
        request_(request),
        round_(request, shard),
        source_(request.fields, request, shard),
        selection_(request.selection, request.fields.front(), source_.kind(), request,
                   shard.context.now),
        terms_(shard.memory),
        tallies_(source_, shard),
        cells_(shard.memory),
        scattered_(scattered_map::allocator_type{shard.memory}),
        sent_(shard.memory, sent::nothing),
        shard_terms_(shard.memory),
        shard_order_(shard.memory) {
    if (has_bulky_part(request) && !request.order.has_paths() && has_many_terms())
      hold_children_back();
  }

  void begin_segment(std::size_t index) override {
    bucket_collector::begin_segment(index);
    source_.open(index);
    open_segment_ = index;
    rows_seen_ = 0;
    cells_.clear();
    scattered_.clear();
    // A number's span says nothing of how many there are.
    const std::uint64_t most_cells = source_.has_ordinals()
                                         ? max_term_cells
                                         : shard_.documents.segments()[index].data().doc_count();
    only_counts_ = request_.parent == nullptr && children.empty() && source_.span() <= most_cells;
  }

  void collect(const doc_rows& rows) override {
    const row_values<std::int64_t> codes = source_.codes(rows);
    if (codes.values.empty())
      return;
    if (only_counts_) {
      tally(codes.values);
      return;
    }
    rows_seen_ += rows.size();
    const std::uint64_t span = source_.span();
    const std::uint64_t most_cells =
        std::min(max_term_cells, (rows_seen_ + 64) * term_cells_per_row);
    if (span > most_cells / rows.owner_end) {
      place(rows, codes, [this](bucket_id owner, std::int64_t code) -> bucket_id& {
        return scattered_.try_emplace({owner, code}, unseen).first->second;
      });
      return;
    }
    if (cells_.size() < span * rows.owner_end)
      cells_.resize(span * rows.owner_end, unseen);
    place(rows, codes,
          [cells = cells_.data(), span, least = source_.least()](bucket_id owner,
                                                                 std::int64_t code) -> bucket_id& {
            return cells[owner * span + static_cast<std::uint64_t>(code - least)];
          });
  }

  void collect_run(doc_range docs, bucket_id owner) override {
    if (!only_counts_ || request_.fields.size() > 1) {
      bucket_collector::collect_run(docs, owner);
      return;
    }
    while (!docs.empty()) {
      const doc_id to = docs.from + std::min<doc_id>(docs.size(), max_rows);
      shard_.pace->step();
      tally(source_.codes(doc_range{docs.from, to}).values);
      docs.from = to;
    }
  }

  void end_segment() override {
    bucket_collector::end_segment();
    if (std::exchange(is_tallying_, false))
      tallies_.end();
    // Tuples' codes may not outlast their segment.
    if (!source_.has_ordinals())
      tallies_.release_all(add_count_);
  }

  void describe(partial_writer& out) override { source_.describe(out); }

  void write(bucket_id owner, partial_writer& out) override {
    // A search that ran out of time may not have ended its segment.
    if (std::exchange(is_tallying_, false))
      tallies_.end();
    if (source_.has_ordinals() && request_.wants_most_frequent() && selection_.accepts_all() &&
        request_.min_doc_count > 0 && terms_.size() == 0)
      tallies_.release_best(round_.counted, request_.order.keys_ascend(), add_count_);
    else
      tallies_.release_all(add_count_);
    if (request_.min_doc_count == 0)
      add_unmatched_terms(owner);

    std::uint64_t total = tallies_.total();
    std::vector<ranked_bucket> buckets;
    for (const bucket_id bucket : terms_.terms_of(owner)) {
      total += counts_.of(bucket);
      if (counts_.of(bucket) >= request_.shard_min_doc_count)
        buckets.push_back({bucket, counts_.of(bucket)});
    }
    const std::size_t found = buckets.size();
    const std::size_t whole = keep_best(buckets);
    const bool is_cut = buckets.size() < found || tallies_.total() != 0;
    const bool is_by_key = request_.order.first().by == bucket_order::basis::key;
    const std::int64_t bound =
        is_cut && !is_by_key && !buckets.empty() ? buckets.back().doc_count : 0;
    if (round_.may_be_asked && (bound > 0 || (whole < buckets.size() && !children.empty())))
      out.mark_incomplete();
    out.integer(0);
    out.integer(static_cast<std::int64_t>(total));
    // In any other order the count of the last term bounds nothing.
    out.integer(is_cut && !is_by_key && !request_.wants_most_frequent()
                    ? static_cast<std::int64_t>(total)
                    : bound);
    out.integer(static_cast<std::int64_t>(buckets.size()));
    for (std::size_t place = 0; place < buckets.size(); ++place)
      send(buckets[place].bucket, place < whole, out);
  }

  void refine(bucket_id owner, partial_reader& demand, partial_writer& out) override {
    const std::int64_t least = demand.integer();
    const bool with_children = demand.integer() != 0;
    partial_reader::expect(least >= 0);
    std::vector<std::string> keys(demand.count());
    for (std::string& key : keys)
      key = demand.bytes();
    std::vector<bucket_id> buckets;
    if (least > 0) {
      tallies_.release_from(static_cast<std::uint64_t>(least), add_count_);
      for (const bucket_id bucket : terms_.terms_of(owner))
        if (sent_.of(bucket) == sent::nothing && counts_.of(bucket) >= least)
          buckets.push_back(bucket);
    }
    tallies_.release(keys, add_count_);
    for (const std::string& key : keys)
      if (const auto bucket = terms_.find(owner, key))
        buckets.push_back(*bucket);
    std::erase_if(buckets, [&](bucket_id bucket) {
      return counts_.of(bucket) < request_.shard_min_doc_count;
    });
    out.mark_incomplete();
    out.integer(1);
    out.integer(0);
    out.integer(least - 1);
    out.integer(static_cast<std::int64_t>(buckets.size()));
    for (const bucket_id bucket : buckets)
      send(bucket, with_children, out);
  }

private:
  enum class sent : std::uint8_t { nothing, count, all };

  using owned_code = std::pair<bucket_id, std::int64_t>;
  using scattered_map =
      absl::flat_hash_map<owned_code, bucket_id, absl::Hash<owned_code>, std::equal_to<>,
                          counted_allocator<std::pair<const owned_code, bucket_id>>>;

  // What a cell holds instead of a bucket.
  static constexpr bucket_id unseen = ~bucket_id{0};
  static constexpr bucket_id excluded = unseen - 1;

  bool has_many_terms() {
    for (std::size_t index = 0; index < shard_.documents.segments().size(); ++index) {
      source_.open(index);
      if (source_.span() > few_terms && source_.span() / 2 > round_.whole)
        return true;
    }
    return false;
  }

  void tally(std::span<const std::int64_t> codes) {
    if (!is_tallying_)
      tallies_.begin(open_segment_);
    is_tallying_ = true;
    tallies_.count(codes);
  }

  bucket_id bucket_for(bucket_id owner, std::int64_t code) {
    const std::string_view key = source_.key(code);
    if (!selection_.accepts(key))
      return excluded;
    const bucket_id bucket = terms_.add(owner, key);
    counts_.up_to(terms_.size());
    return bucket;
  }

  template <class CellOf>
  void place(const doc_rows& rows, row_values<std::int64_t> codes, CellOf cell_of) {
    const auto bucket_at = [&](std::size_t row, std::int64_t code) {
      const bucket_id owner = rows.owner(row);
      bucket_id& cell = cell_of(owner, code);
      if (cell == unseen) [[unlikely]]
        cell = bucket_for(owner, code);
      return cell;
    };
    if (codes.rows == nullptr && selection_.accepts_all()) {
      for (std::size_t row = 0; row < codes.values.size(); ++row)
        buckets_[row] = bucket_at(row, codes.values[row]);
      doc_rows placed = rows;
      placed.owners = buckets_.data();
      placed.owner_end = static_cast<bucket_id>(terms_.size());
      put(placed);
      return;
    }
    for (std::size_t at = 0; at < codes.values.size(); ++at)
      if (const bucket_id bucket = bucket_at(codes.row(at), codes.values[at]); bucket != excluded)
        put_row(rows, codes.row(at), bucket);
    flush(rows);
  }

  /// Gives the owner those of the shard's terms that may win without a document.
  void add_unmatched_terms(bucket_id owner) {
    if (!std::exchange(knows_shard_terms_, true))
      list_shard_terms();
    // Of terms without documents, the first by key win.
    std::size_t wanted = round_.counted;
    for (const bucket_id term : shard_order_) {
      if (wanted == 0)
        break;
      if (counts_.of(terms_.add(owner, shard_terms_.key(term))) == 0)
        --wanted;
    }
    shard_.pace->step();
  }

  void list_shard_terms() {
    const auto note = [this](std::int64_t code) {
      if (const std::string_view key = source_.key(code); selection_.accepts(key))
        std::ignore = shard_terms_.add(0, key);
    };
    std::vector<doc_id> docs;
    for (std::size_t index = 0; index < shard_.documents.segments().size(); ++index) {
      source_.open(index);
      const live_segment& segment = shard_.documents.segments()[index];
      const doc_id end =
          source_.has_ordinals() ? static_cast<doc_id>(source_.span()) : segment.data().doc_count();
      for (doc_id from = 0; from < end; from += max_rows) {
        shard_.pace->step();
        docs.resize(std::min<std::size_t>(max_rows, end - from));
        std::iota(docs.begin(), docs.end(), from);
        if (source_.has_ordinals())
          std::ranges::for_each(docs, note);
        else
          std::ranges::for_each(source_.codes({.docs = docs, .is_consecutive = true}).values, note);
      }
    }
    shard_order_.resize(shard_terms_.size());
    std::iota(shard_order_.begin(), shard_order_.end(), 0U);
    std::ranges::sort(shard_order_, {}, [this](bucket_id term) { return shard_terms_.key(term); });
    if (!request_.order.keys_ascend())
      std::ranges::reverse(shard_order_);
  }

  /// Whether the order's metrics can be worked out here, and that is worth it.
  [[nodiscard]] bool ranks_by_metrics(std::size_t count) const {
    return count > round_.counted && (request_.shard_size || count > few_terms) &&
           std::ranges::none_of(request_.children, [this](const auto& child) {
             return request_.order.uses(*child) && has_bulky_part(*child);
           });
  }

  /// Leaves the buckets to send, and returns how many of the first go with their children.
  std::size_t keep_best(std::vector<ranked_bucket>& buckets) {
    const bool has_paths = request_.order.has_paths();
    const bool keeps_all = has_paths && !ranks_by_metrics(buckets.size());
    if (keeps_all || round_.counted == all_terms) {
      unranked_terms_ += buckets.size();
      if (unranked_terms_ > max_unranked_terms)
        throw error{
            errors::illegal_argument,
            "To be exact, the order of aggregation [{}] needs more than [{}] terms from one "
            "shard. Set [shard_size] to accept an approximate answer.",
            request_.name, max_unranked_terms};
    }
    if (keeps_all)
      return buckets.size();

    merge_scope scope{shard_.memory, shard_.context.now, 1, shard_.max_buckets};
    std::vector<std::unique_ptr<merger>> metrics;
    std::vector<ranked_bucket> numbered = buckets;
    if (has_paths) {
      metrics = merge_metrics(buckets, scope);
      for (bucket_id place = 0; place < numbered.size(); ++place)
        numbered[place].bucket = place;
    }
    const auto key_is_less = [&](std::uint32_t left, std::uint32_t right) {
      return terms_.key(buckets[left].bucket) < terms_.key(buckets[right].bucket);
    };
    std::vector<ranked_bucket> best;
    for (const std::uint32_t place :
         request_.order.rank(numbered, round_.counted, key_is_less, metrics))
      best.push_back(buckets[place]);
    buckets = std::move(best);
    return round_.whole;
  }

  /// The mergers that the order needs, whose owners are the places in `buckets`.
  std::vector<std::unique_ptr<merger>> merge_metrics(std::span<const ranked_bucket> buckets,
                                                     merge_scope& scope) {
    std::vector<bucket_id> owners;
    for (const ranked_bucket& each : buckets)
      owners.push_back(each.bucket);
    std::vector<bucket_id> places(owners.size());
    std::iota(places.begin(), places.end(), 0U);
    std::vector<std::unique_ptr<merger>> metrics;
    for (std::size_t index = 0; index < children.size(); ++index) {
      if (!request_.order.uses(*request_.children[index]))
        continue;
      capnp::MallocMessageBuilder message;
      const auto partial = message.initRoot<schema::Partial>();
      write_partial(*children[index], owners, shard_, partial);
      metrics.push_back(make_mergers(*request_.children[index], scope));
      add_partial(*metrics.back(), partial.asReader(), 0, places);
    }
    return metrics;
  }

  void send(bucket_id bucket, bool with_children, partial_writer& out) {
    sent& before = sent_[bucket];
    const bool names = with_children && before != sent::all && !children.empty();
    out.bytes(terms_.key(bucket));
    out.integer(before == sent::nothing ? counts_.of(bucket) : 0);
    out.integer(names ? 1 : 0);
    if (names)
      out.bucket(bucket);
    before = std::max(before, names ? sent::all : sent::count);
  }

  const terms_aggregation& request_;
  first_round round_;
  term_source source_;
  term_selection selection_;
  /// The buckets.
  owned_terms terms_;

  /// Used at the top, where there are no children that need a document's bucket.
  term_tallies tallies_;
  std::function<void(std::string_view, std::uint32_t)> add_count_ = [this](std::string_view key,
                                                                           std::uint32_t count) {
    if (selection_.accepts(key))
      counts_[terms_.add(0, key)] += count;
  };
  bool only_counts_ = false;
  bool is_tallying_ = false;

  // The open segment's buckets by owner and code: in an array where that pays, or else hashed.
  std::size_t open_segment_ = 0;
  std::uint64_t rows_seen_ = 0;
  counted_vector<bucket_id> cells_;
  scattered_map scattered_;
  std::array<bucket_id, max_rows> buckets_;

  bucket_array<sent> sent_;
  std::size_t unranked_terms_ = 0;

  // For a `min_doc_count` of 0.
  bool knows_shard_terms_ = false;
  owned_terms shard_terms_;
  counted_vector<bucket_id> shard_order_;
};

}  // namespace

std::unique_ptr<collector> terms_aggregation::make_collector(shard_scope& shard) const {
  return std::make_unique<terms_collector>(*this, shard);
}

}  // namespace troupe::aggregate
