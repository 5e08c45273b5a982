#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/aggregate/pipelines/bucket_path.hpp"
#include "engine/aggregate/pipelines/pipeline.hpp"
#include "engine/aggregate/value_kind.hpp"

namespace troupe::aggregate {

/// A pipeline that reads one `buckets_path` and gives numbers.
class path_pipeline : public pipeline {
public:
  /// Reads `buckets_path`, `gap_policy` and `format`, and gives the rest to `read_option`.
  void read(const definition& given);

  [[nodiscard]] std::vector<std::string_view> inputs() const final { return {path_->text()}; }

protected:
  /// False if the type has no such option.
  [[nodiscard]] virtual bool read_option(const json_value& /*option*/) { return false; }

  [[nodiscard]] const bucket_path& path() const noexcept { return *path_; }
  [[nodiscard]] gap_policy gaps() const noexcept { return gaps_; }
  [[nodiscard]] bool is_formatted() const noexcept { return printer_.has_value(); }

  /// Writes a member, which is null unless the number is finite.
  static void write_number(json_writer& out, std::string_view key, double number);
  /// Writes `key` and `_as_string`, if there is a format and the number is finite.
  void write_text(json_writer& out, std::string_view key, double number) const;
  /// Needs a format.
  [[nodiscard]] std::string text_of(double number) const { return printer_->text_of(number); }
  /// Adds a member to `result` with its text, and lets paths find it.
  void add_number(finished& result, std::string_view key, double number) const;
  /// Names `result`, counts its memory and adds it to `results`.
  void deliver(finished result, std::vector<finished>& results, merge_scope& scope) const;

private:
  std::optional<bucket_path> path_;
  gap_policy gaps_ = gap_policy::skip;
  value_request format_;
  std::optional<value_printer> printer_;
};

/// Each is null for a type of another family.
[[nodiscard]] std::shared_ptr<path_pipeline> make_bucket_metric(std::string_view type);
[[nodiscard]] std::shared_ptr<path_pipeline> make_series_pipeline(std::string_view type);

[[nodiscard]] std::shared_ptr<pipeline> read_bucket_sort(const definition& given);

}  // namespace troupe::aggregate
