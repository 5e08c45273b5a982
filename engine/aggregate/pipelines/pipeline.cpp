#include "engine/aggregate/pipelines/pipeline.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <utility>

#include "engine/aggregate/pipelines/path_pipeline.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::array<std::string_view, 3> scripted_pipelines{"bucket_script", "bucket_selector",
                                                             "moving_fn"};

/// Puts the pipelines of one level after those that they read, and else as they were written.
class pipeline_sorter {
public:
  explicit pipeline_sorter(const pipeline::surroundings& around) : around_(around) {
    for (const auto& each : around.pipelines)
      entries_[each->name].node = each;
    for (const auto& each : around.pipelines)
      visit(entries_[each->name]);
  }

  [[nodiscard]] std::vector<std::shared_ptr<const pipeline>> take() { return std::move(sorted_); }

private:
  enum class progress : std::uint8_t { waiting, open, done };
  struct entry {
    std::shared_ptr<const pipeline> node;
    progress state = progress::waiting;
  };

  void visit(entry& at) {
    if (at.state == progress::open)
      throw error{errors::illegal_argument,
                  "Cyclical dependency found with pipeline aggregator [{}]", at.node->name};
    if (at.state == progress::done)
      return;
    at.state = progress::open;
    for (const std::string_view input : at.node->inputs()) {
      const bucket_path path{input};
      const std::string_view first = path.steps().front();
      if (const auto found = entries_.find(first); found != entries_.end())
        visit(found->second);
      else if (first != "_count" && first != "_key")
        check_reaches(path);
    }
    at.state = progress::done;
    sorted_.push_back(at.node);
  }

  /// Throws unless the aggregations that `path` names are in the request.
  void check_reaches(const bucket_path& path) const {
    std::span<const std::unique_ptr<aggregation>> level = around_.siblings;
    const aggregation* outer = nullptr;
    for (const std::string_view step : path.steps()) {
      if (outer != nullptr &&
          (is_bucket_key(step) || step == "_count" || step == "_key" || step == "_bucket_count"))
        continue;
      const auto is_named = [step](const auto& each) { return each->name == step; };
      const auto found = std::ranges::find_if(level, is_named);
      if (found == level.end()) {
        if (outer == nullptr)
          throw error{errors::illegal_argument, "No aggregation found for path [{}]", path.text()};
        if (std::ranges::any_of(outer->pipelines, is_named))
          return;
        throw error{errors::illegal_argument, "No aggregation [{}] found for path [{}]", step,
                    path.text()};
      }
      outer = found->get();
      if (outer->form < aggregation::shape::one_bucket)
        return;
      level = outer->children;
    }
  }

  const pipeline::surroundings& around_;
  std::map<std::string_view, entry> entries_;
  std::vector<std::shared_ptr<const pipeline>> sorted_;
};

}  // namespace

std::shared_ptr<const pipeline> read_pipeline(const definition& given) {
  const std::string_view type = given.body.key();
  if (std::ranges::find(scripted_pipelines, type) != scripted_pipelines.end())
    throw error{errors::illegal_argument,
                "[{}] aggregation [{}] needs a script, and scripts are not supported", type,
                given.name};
  if (type == "bucket_sort")
    return read_bucket_sort(given);
  std::shared_ptr<path_pipeline> made = make_bucket_metric(type);
  if (!made)
    made = make_series_pipeline(type);
  if (made) {
    made->name = given.name;
    made->type = type;
    made->read(given);
  }
  return made;
}

void arrange_pipelines(std::vector<std::shared_ptr<const pipeline>>& pipelines,
                       const aggregation* parent,
                       std::span<const std::unique_ptr<aggregation>> siblings) {
  const pipeline::surroundings around{parent, siblings, pipelines};
  for (const auto& each : pipelines)
    each->check(around);
  pipelines = pipeline_sorter{around}.take();
}

void run_sibling_pipelines(std::span<const std::shared_ptr<const pipeline>> pipelines,
                           std::vector<finished>& siblings, merge_scope& scope) {
  for (const auto& each : pipelines)
    each->run_beside(siblings, scope);
}

void run_parent_pipelines(std::span<const std::shared_ptr<const pipeline>> pipelines,
                          finished& parent, merge_scope& scope) {
  for (const auto& each : pipelines)
    each->run_within(parent, scope);
}

}  // namespace troupe::aggregate
