#include "engine/phases/scroll_cursor.hpp"

#include <algorithm>

#include "engine/base/json_writer.hpp"
#include "engine/phases/hit_selection.hpp"
#include "engine/phases/hits_request.hpp"
#include "engine/search/searcher.hpp"

namespace troupe {
namespace {

/// How many hits are ranked at once, unless a page is larger. It bounds an idle scroll's memory.
constexpr std::uint32_t max_ranked_ahead = 4096;

}  // namespace

scroll_cursor::scroll_cursor(ranking order)
    : order_(std::move(order)), page_size_(order_.size), shown_keys_(order_.sort.size()) {
  order_.count_up_to = ranking::count_all;
  if (order_.sort.empty())
    order_.sort.emplace_back();
  if (order_.sort.back().by != sort_key::source::doc) {
    sort_key& last = order_.sort.emplace_back();
    last.by = sort_key::source::doc;
    last.descending = false;
  }
}

const ranking* scroll_cursor::pending() const noexcept {
  return has_ranked_all_ || ahead_.hits.size() >= next_ + page_size_ ? nullptr : &order_;
}

ranked_hits scroll_cursor::next_page(const searcher& source,
                                     absl::FunctionRef<bool()> should_stop) {
  if (pending() != nullptr) {
    const ranked_hits more = source.rank(order_, should_stop);
    if (more.stopped) {
      ranked_hits nothing = without_hits(is_at_start_ ? more : ahead_);
      nothing.stopped = true;
      return nothing;
    }
    add(more);
  }
  ranked_hits page = without_hits(ahead_);
  page_start_ = next_;
  const std::size_t end = std::min(ahead_.hits.size(), next_ + page_size_);
  for (std::size_t rank = next_; rank < end; ++rank)
    append_hit(page, ahead_, rank, shown_keys_);
  return page;
}

void scroll_cursor::add(const ranked_hits& more) {
  const std::size_t keys = order_.sort.size();
  ranked_hits kept = without_hits(is_at_start_ ? more : ahead_);
  for (std::size_t rank = next_; rank < ahead_.hits.size(); ++rank)
    append_hit(kept, ahead_, rank, keys);
  for (std::size_t rank = 0; rank < more.hits.size(); ++rank)
    append_hit(kept, more, rank, keys);
  ahead_ = std::move(kept);
  next_ = 0;
  is_at_start_ = false;
  has_ranked_all_ = more.hits.size() < order_.size;
  if (!more.hits.empty())
    order_.after.assign(more.sort_values.end() - static_cast<std::ptrdiff_t>(keys),
                        more.sort_values.end());
  order_.count_up_to = 0;
  order_.size = std::max(page_size_, std::min(order_.size * 4, max_ranked_ahead));
}

std::string merge_outline(const hits_request& wanted) {
  std::string json;
  json_writer out{json};
  out.begin_object().key("size").integer(wanted.size).key("sort").begin_array();
  for (const sort_request& key : wanted.sort) {
    out.begin_object().key("key").begin_object();
    out.key("order").string(key.descending ? "desc" : "asc");
    if (key.missing_first)
      out.key("missing").string("_first");
    out.end_object().end_object();
  }
  out.end_array().end_object();
  return json;
}

}  // namespace troupe
