#include <algorithm>
#include <functional>
#include <limits>
#include <string>
#include <utility>

#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/terms/owned_terms.hpp"
#include "engine/aggregate/terms/term_key.hpp"
#include "engine/aggregate/terms/term_printer.hpp"
#include "engine/aggregate/terms/terms.hpp"
#include "engine/base/json_writer.hpp"

// The most frequent terms are proven as in Cao and Wang's three-phase uniform threshold algorithm.
// The counts so far give a *bar* that the last winner is sure to reach. Each step is left out if it
// has nothing to ask:
//
//   1. If a term that nobody has sent could reach the bar, shards send all above their share of it.
//   2. Terms that could still reach it are looked up on the shards that have not sent them.
//   3. The winners' sub-aggregations are fetched from the shards that sent only counts.
namespace troupe::aggregate {
namespace {

/// No shard has so many values, and no sum of such counts overflows.
constexpr std::int64_t max_sent_term_count = std::int64_t{1} << 40U;

class terms_merger final : public merger {
public:
  terms_merger(const terms_aggregation& request, merge_scope& scope)
      : request_(request),
        scope_(scope),
        terms_(scope.memory),
        totals_(scope.memory),
        owners_(scope.memory),
        senders_(scope.memory),
        marks_(scope.memory) {
    for (const value_request& field : request.fields)
      printers_.emplace_back(field, request);
  }

  void begin(partial_reader& in) override {
    for (term_printer& printer : printers_)
      printer.add_kind(in);
  }

  void add(bucket_id owner, partial_reader& in) override {
    const bool is_refinement = in.integer() != 0;
    sender& from = is_refinement ? known_sender(owner, in) : new_sender(owner, in);
    add_count(owners_[owner].doc_count, in.integer());
    const std::int64_t bound = in.integer();
    partial_reader::expect(bound >= -1 && bound <= max_sent_term_count);
    if (bound >= 0)
      from.bound = bound;
    for (std::size_t left = in.count(); left > 0; --left) {
      const bucket_id term = terms_.add(owner, in.bytes());
      add_count(totals_[term].doc_count, in.integer());
      const bool is_whole = in.integer() != 0;
      if (is_whole)
        in.bucket(term);
      from.sent.push_back({term, is_whole || children.empty()});
    }
  }

  void seek_proof(std::span<const bucket_id> owners, demands& out) override {
    std::vector<bucket_id> shown;
    for (const bucket_id owner : owners)
      if (owner != empty_owner && !asks(owner, out) && !children.empty())
        for (const ranked_bucket& each : winners(owner))
          shown.push_back(each.bucket);
    if (!shown.empty())
      seek_proof_in(shown, out);
  }

private:
  static constexpr std::uint32_t no_sender = std::numeric_limits<std::uint32_t>::max();

  enum class step : std::uint8_t { thresholds, counts, children, done };
  /// What one sender has sent of a term.
  enum class mark : std::uint8_t { nothing, count, all };

  struct sent_term {
    bucket_id term;
    bool is_whole;
  };
  /// One owner on one shard.
  struct sender {
    std::uint32_t shard;
    bucket_id owner_on_shard;
    /// The one before it that adds to the same owner.
    std::uint32_t previous;
    counted_vector<sent_term> sent;
    /// No term that it has not sent has a greater count.
    std::int64_t bound = 0;
  };
  struct term_total {
    std::int64_t doc_count = 0;
    /// How much more it may have on the shards that have not sent it.
    std::int64_t doubt = 0;
  };
  struct owner_state {
    std::int64_t doc_count = 0;
    std::uint32_t latest_sender = no_sender;
    step next = step::thresholds;
    /// Whether a shard could not be asked.
    bool is_unproven = false;
  };

  static void add_count(std::int64_t& sum, std::int64_t count) {
    partial_reader::expect(count >= 0 && count <= max_sent_term_count &&
                           sum <= std::numeric_limits<std::int64_t>::max() / 4);
    sum += count;
  }

  sender& new_sender(bucket_id owner, const partial_reader& in) {
    std::uint32_t& latest = owners_[owner].latest_sender;
    senders_.push_back(
        {in.shard(), in.owner_on_shard(), latest, counted_vector<sent_term>(scope_.memory)});
    latest = static_cast<std::uint32_t>(senders_.size() - 1);
    return senders_.back();
  }

  sender& known_sender(bucket_id owner, const partial_reader& in) {
    for (std::uint32_t at = owners_.of(owner).latest_sender;; at = senders_[at].previous) {
      partial_reader::expect(at != no_sender);
      if (senders_[at].shard == in.shard() && senders_[at].owner_on_shard == in.owner_on_shard())
        return senders_[at];
    }
  }

  [[nodiscard]] std::vector<const sender*> senders_of(bucket_id owner) const {
    std::vector<const sender*> found;
    for (std::uint32_t at = owners_.of(owner).latest_sender; at != no_sender;
         at = senders_[at].previous)
      found.push_back(&senders_[at]);
    return found;
  }

  /// Calls `use` while `marks_` tells what `from` has sent.
  void with_marks(const sender& from, absl::FunctionRef<void()> use) {
    for (const sent_term& each : from.sent)
      marks_[each.term] = std::max(marks_[each.term], each.is_whole ? mark::all : mark::count);
    use();
    for (const sent_term& each : from.sent)
      marks_[each.term] = mark::nothing;
  }

  /// Sets each term's `doubt`, and returns that of a term that nobody has sent.
  std::int64_t weigh_doubts(bucket_id owner) {
    const std::vector<const sender*> senders = senders_of(owner);
    std::int64_t all = 0;
    for (const sender* from : senders)
      all += from->bound;
    for (const bucket_id term : terms_.terms_of(owner))
      totals_[term].doubt = all;
    for (const sender* from : senders) {
      with_marks(*from, [&] {
        for (const sent_term& each : from->sent)
          if (std::exchange(marks_[each.term], mark::nothing) != mark::nothing)
            totals_[each.term].doubt -= from->bound;
      });
    }
    return all;
  }

  [[nodiscard]] std::vector<ranked_bucket> winners(bucket_id owner) const {
    std::vector<ranked_bucket> eligible;
    for (const bucket_id term : terms_.terms_of(owner))
      if (totals_.of(term).doc_count >= request_.min_doc_count)
        eligible.push_back({term, totals_.of(term).doc_count});
    const auto key_is_less = [&](std::uint32_t left, std::uint32_t right) {
      return terms_.key(eligible[left].bucket) < terms_.key(eligible[right].bucket);
    };
    std::vector<ranked_bucket> best;
    for (const std::uint32_t place :
         request_.order.rank(eligible, request_.size, key_is_less, children))
      best.push_back(eligible[place]);
    return best;
  }

  /// Whether a lone sender's order is the answer's, so that nothing that it left out can win.
  [[nodiscard]] bool has_one_sender(bucket_id owner) const {
    const std::uint32_t latest = owners_.of(owner).latest_sender;
    return latest == no_sender || senders_[latest].previous == no_sender;
  }

  /// Takes the next step that has anything to ask. False if there is none.
  bool asks(bucket_id owner, demands& out) {
    if (request_.shard_size || request_.order.has_paths())
      return false;
    if (!request_.wants_most_frequent() || has_one_sender(owner))
      owners_[owner].next = std::max(owners_[owner].next, step::children);
    bool asked = false;
    while (!asked && owners_[owner].next != step::done) {
      step& next = owners_[owner].next;
      if (next == step::thresholds) {
        next = step::counts;
        asked = ask_above_thresholds(owner, out);
      } else if (next == step::counts) {
        next = step::children;
        asked = ask_for_counts(owner, out);
      } else {
        next = step::done;
        asked = !children.empty() && ask_for_children(owner, out);
      }
    }
    return asked;
  }

  [[nodiscard]] std::int64_t bar_of(bucket_id owner) const {
    const std::vector<ranked_bucket> best = winners(owner);
    return std::max<std::int64_t>(
        best.size() == request_.size ? best.back().doc_count : request_.min_doc_count, 1);
  }

  bool demand(bucket_id owner, const sender& from, std::int64_t least, bool with_children,
              std::span<const bucket_id> terms, demands& out) {
    if (least == 0 && terms.empty())
      return false;
    if (!out.can_ask(from.shard)) {
      owners_[owner].is_unproven = true;
      return false;
    }
    partial_writer& question = out.ask(*this, from.shard, from.owner_on_shard, owner);
    question.integer(least);
    question.integer(with_children ? 1 : 0);
    question.integer(static_cast<std::int64_t>(terms.size()));
    for (const bucket_id term : terms)
      question.bytes(terms_.key(term));
    return true;
  }

  bool ask_above_thresholds(bucket_id owner, demands& out) {
    std::vector<const sender*> senders = senders_of(owner);
    std::ranges::sort(senders, {}, &sender::bound);
    if (senders.back()->bound == 0)
      return false;
    // What the lesser bounds leave of their shares goes to the others.
    std::int64_t allowance = bar_of(owner) - 1;
    auto left = static_cast<std::int64_t>(senders.size());
    bool asked = false;
    for (const sender* from : senders) {
      const std::int64_t share = allowance / left--;
      allowance -= std::min(share, from->bound);
      if (from->bound > share && demand(owner, *from, share + 1, false, {}, out))
        asked = true;
    }
    return asked;
  }

  bool ask_for_counts(bucket_id owner, demands& out) {
    if (weigh_doubts(owner) == 0)
      return false;
    const std::int64_t bar = bar_of(owner);
    std::vector<bucket_id> open = terms_.terms_of(owner);
    std::erase_if(
        open, [&](bucket_id term) { return totals_[term].doc_count + totals_[term].doubt < bar; });
    // With few terms left, their sub-aggregations come along and save a round.
    const bool with_children = open.size() <= 2 * request_.size;
    bool asked = false;
    for (const sender* from : senders_of(owner))
      if (demand(owner, *from, 0, with_children,
                 lacking(*from, open, from->bound > 0, with_children), out))
        asked = true;
    return asked;
  }

  bool ask_for_children(bucket_id owner, demands& out) {
    std::vector<bucket_id> best;
    for (const ranked_bucket& each : winners(owner))
      best.push_back(each.bucket);
    bool asked = false;
    for (const sender* from : senders_of(owner))
      if (demand(owner, *from, 0, true, lacking(*from, best, false, true), out))
        asked = true;
    return asked;
  }

  /// Those of `terms` that `from` has not sent, if `unsent`, or only counted, if `counted`.
  std::vector<bucket_id> lacking(const sender& from, std::span<const bucket_id> terms, bool unsent,
                                 bool counted) {
    std::vector<bucket_id> found;
    with_marks(from, [&] {
      for (const bucket_id term : terms)
        if ((unsent && marks_.of(term) == mark::nothing) ||
            (counted && marks_.of(term) == mark::count))
          found.push_back(term);
    });
    return found;
  }

  void write_key(std::string_view key, json_writer& out, finished_bucket& bucket) {
    if (printers_.size() == 1) {
      printers_.front().write_members(key, out, bucket);
      return;
    }
    const std::vector<std::string> parts = key_parts(key);
    partial_reader::expect(parts.size() == printers_.size());
    out.key("key").begin_array();
    for (std::size_t index = 0; index < parts.size(); ++index) {
      if (index > 0)
        bucket.label += '|';
      bucket.label += printers_[index].write_element(parts[index], out);
    }
    out.end_array().key("key_as_string").string(bucket.label);
  }

  finished finish(bucket_id owner) override {
    const std::vector<ranked_bucket> best = winners(owner);
    scope_.count_buckets(best.size());
    const bool is_approximate =
        (request_.shard_size || owners_.of(owner).is_unproven) && !has_one_sender(owner);
    const std::int64_t doubt = is_approximate ? weigh_doubts(owner) : 0;
    const auto error_of = [this](std::int64_t bound) {
      return bound == 0 || request_.wants_most_frequent() ? bound : -1;
    };

    finished made{.type = printers_.size() == 1 ? printers_.front().type() : std::string_view{},
                  .listed = finished::listing::array};
    std::int64_t others = owners_.of(owner).doc_count;
    for (const bucket_id term : terms_.terms_of(owner))
      if (totals_.of(term).doc_count < request_.min_doc_count)
        others -= totals_.of(term).doc_count;
    for (const ranked_bucket& each : best) {
      finished_bucket& bucket = made.buckets.emplace_back();
      json_writer out{bucket.members};
      write_key(terms_.key(each.bucket), out, bucket);
      if (request_.shows_errors)
        out.key("doc_count_error_upper_bound")
            .integer(is_approximate ? error_of(totals_.of(each.bucket).doubt) : 0);
      bucket.doc_count = each.doc_count;
      bucket.children = results_in(each.bucket);
      others -= each.doc_count;
    }
    json_writer out{made.members};
    out.key("doc_count_error_upper_bound").integer(error_of(doubt));
    out.key("sum_other_doc_count").integer(others);
    return made;
  }

  const terms_aggregation& request_;
  merge_scope& scope_;
  std::vector<term_printer> printers_;
  /// The buckets.
  owned_terms terms_;
  bucket_array<term_total> totals_;
  bucket_array<owner_state> owners_;
  counted_vector<sender> senders_;
  bucket_array<mark> marks_;
};

}  // namespace

std::unique_ptr<merger> terms_aggregation::make_merger(merge_scope& scope) const {
  return std::make_unique<terms_merger>(*this, scope);
}

}  // namespace troupe::aggregate
