#include <algorithm>
#include <limits>

#include <optional>
#include <utility>

#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/token_edits.hpp"

namespace troupe {
namespace {

/// Tokens are the edges of a graph whose nodes are positions. Each node moves to the length of the
/// longest path to it, so the side paths of a synonym come to lie on top of each other. Nodes that
/// land on one position share the narrowest of their offsets.
class graph_flattener {
public:
  explicit graph_flattener(token_list& list) : list_(list), out_(list) {
    std::size_t last = 0;
    for (const token& each : out_.input())
      last = std::max<std::size_t>(last, target_of(each));
    nodes_.resize(last + 1);
    places_.resize(last + 2);
    nodes_[0].place = 0;
  }

  void run() {
    const std::vector<token>& input = out_.input();
    for (std::size_t index = 0; index < input.size(); ++index)
      measure(input[index], out_.step_of(index));
    std::vector<token> flat = input;
    std::ranges::stable_sort(flat, {}, [&](const token& each) {
      return std::pair{*nodes_[each.position].place, nodes_[each.position].arrival};
    });
    std::uint32_t last_start = 0;
    for (token& each : flat) {
      const std::uint32_t from = *nodes_[each.position].place;
      const std::uint32_t to = std::max(from + 1, *nodes_[target_of(each)].place);
      each.position = from;
      each.position_length = static_cast<std::uint16_t>(to - from);
      each.start = last_start = std::max(last_start, places_[from].start);
      each.end = std::max(each.start, places_[to].end.value_or(each.end));
    }
    list_.tokens = std::move(flat);
    out_.finish();
  }

private:
  struct node {
    std::optional<std::uint32_t> place;
    /// Orders the nodes of one place.
    std::size_t arrival = 0;
    /// The nearest node that an edge leads to from here.
    std::uint32_t nearest = std::numeric_limits<std::uint32_t>::max();
  };
  struct place_offsets {
    std::uint32_t start = 0;
    std::optional<std::uint32_t> end;
  };

  [[nodiscard]] static std::uint32_t target_of(const token& each) noexcept {
    return each.position + each.position_length;
  }

  void move(node& moved, std::uint32_t place) {
    moved.place = place;
    moved.arrival = ++arrivals_;
    last_place_ = std::max(last_place_, place);
    places_.resize(std::max<std::size_t>(places_.size(), place + 2));
  }

  /// A dropped token cuts a path. What follows is put one empty position after what came before.
  void bridge_hole(const token& edge, std::uint32_t step) {
    node& from = nodes_[edge.position];
    if (step > edge.position) {
      if (!from.place)
        move(from, 1);
      return;
    }
    const node& before = nodes_[edge.position - step];
    const bool is_cut = step > 1 && before.nearest != edge.position;
    if (from.place && !(is_cut && *from.place <= *before.place + 1))
      return;
    const std::optional<std::uint32_t> end = from.place ? places_[*from.place].end : std::nullopt;
    move(from, before.nearest < edge.position ? *nodes_[before.nearest].place + 1 : last_place_);
    if (end)
      places_[*from.place].end = end;
  }

  void measure(const token& edge, std::uint32_t step) {
    bridge_hole(edge, step);
    node& from = nodes_[edge.position];
    node& to = nodes_[target_of(edge)];
    from.nearest = std::min(from.nearest, target_of(edge));
    if (!to.place || *to.place <= *from.place)
      move(to, *from.place + 1);
    place_offsets& leaving = places_[*from.place];
    place_offsets& arriving = places_[*to.place];
    leaving.start = std::max(leaving.start, edge.start);
    arriving.end = std::min(arriving.end.value_or(edge.end), edge.end);
  }

  token_list& list_;
  token_writer out_;
  std::vector<node> nodes_;
  std::vector<place_offsets> places_;
  std::size_t arrivals_ = 0;
  std::uint32_t last_place_ = 0;
};

}  // namespace

token_filter flatten_graph_filter() {
  return {{}, [](token_list& list) { graph_flattener{list}.run(); }};
}

}  // namespace troupe
