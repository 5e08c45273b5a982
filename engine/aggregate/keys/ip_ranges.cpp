#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "engine/aggregate/keys/ranges.hpp"
#include "engine/base/ip_address.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {
namespace {

/// The bytes of two addresses. An open end is empty.
struct address_range {
  std::size_t place = 0;
  std::string from{};
  std::string to{};
};

/// Empty after the last address.
std::string next_address(std::string address) {
  for (auto byte = address.rbegin(); byte != address.rend(); ++byte) {
    *byte = static_cast<char>(static_cast<unsigned char>(*byte) + 1);
    if (*byte != 0)
      return address;
  }
  return {};
}

address_range resolve_addresses(const written_range& written, std::size_t place) {
  address_range range{.place = place};
  if (written.mask != nullptr) {
    const ip_range block = parse_cidr(written.mask->text());
    if (block.first.bytes() != ip_address{}.bytes())
      range.from = block.first.bytes();
    range.to = next_address(std::string{block.last.bytes()});
    return range;
  }
  if (written.from != nullptr)
    range.from = ip_address::parse(written.from->text()).bytes();
  if (written.to != nullptr)
    range.to = ip_address::parse(written.to->text()).bytes();
  return range;
}

class address_ranges final : public ranges_aggregation {
public:
  explicit address_ranges(const definition& given) {
    for (const json_value& option : given.body.as_object())
      read_option(given, option);
    require_options(given);
    for (const written_range& range : ranges)
      addresses.push_back(resolve_addresses(range, addresses.size()));
  }

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override;

  [[nodiscard]] std::vector<shown_range> show(const value_kind& /*kind*/,
                                              std::int64_t /*now*/) const override {
    std::vector<address_range> sorted = addresses;
    std::ranges::stable_sort(sorted, {}, [](const address_range& range) {
      return std::tuple{std::string_view{range.from}, range.to.empty(), std::string_view{range.to}};
    });
    std::vector<shown_range> shown;
    for (const address_range& range : sorted) {
      std::string bounds;
      json_writer out{bounds};
      const auto write = [&](std::string_view side, std::string_view address) -> std::string {
        if (address.empty())
          return "*";
        std::string text = ip_address::from_bytes(address).text();
        out.key(side).string(text);
        return text;
      };
      std::string key = write("from", range.from) + '-';
      key += write("to", range.to);
      const written_range& written = ranges[range.place];
      if (written.key || written.mask != nullptr)
        key = written.key ? *written.key : written.mask->text();
      shown.push_back({range.place, std::move(key), std::move(bounds)});
    }
    return shown;
  }

  std::vector<address_range> addresses;
};

class address_ranges_collector final : public ranges_collector {
public:
  address_ranges_collector(const address_ranges& node, shard_scope& shard)
      : ranges_collector(node, std::array{value_family::ip}, shard) {
    for (const address_range& range : node.addresses)
      for (const std::string* bound : {&range.from, &range.to})
        if (!bound->empty())
          cuts_.emplace_back(*bound);
    std::ranges::sort(cuts_);
    cuts_.erase(std::unique(cuts_.begin(), cuts_.end()), cuts_.end());
    const auto slot_count = static_cast<std::uint32_t>(cuts_.size() + 1);
    std::vector<slot_span> spans;
    for (const address_range& range : node.addresses)
      spans.push_back({slot_of(range.from), range.to.empty() ? slot_count : slot_of(range.to)});
    set_ranges(spans, cuts_.size());
  }

  void begin_segment(std::size_t index) override {
    ranges_collector::begin_segment(index);
    cut_ordinals_.clear();
    for (const std::string_view cut : cuts_)
      cut_ordinals_.push_back(reader_.lower_bound(cut));
    if (const auto missing = reader_.missing_key())
      missing_slot_ = slot_of(reader_.term(static_cast<std::uint32_t>(*missing)));
  }

private:
  [[nodiscard]] std::uint32_t slot_of(std::string_view address) const {
    return static_cast<std::uint32_t>(std::ranges::upper_bound(cuts_, address) - cuts_.begin());
  }

  row_values<std::uint32_t> slots(const doc_rows& rows) override {
    const row_values<std::int64_t> found = reader_.keys(rows);
    const std::span<std::uint32_t> placed = place<std::int64_t>(found.values, cut_ordinals_);
    // The ordinal of `missing` need not be in order.
    if (const auto missing = reader_.missing_key())
      for (std::size_t at = 0; at < placed.size(); ++at)
        if (found.values[at] == *missing)
          placed[at] = missing_slot_;
    return {placed, found.rows};
  }

  std::vector<std::string_view> cuts_;
  std::vector<std::int64_t> cut_ordinals_;
  std::uint32_t missing_slot_ = 0;
};

std::unique_ptr<collector> address_ranges::make_collector(shard_scope& shard) const {
  return std::make_unique<address_ranges_collector>(*this, shard);
}

}  // namespace

std::unique_ptr<aggregation> read_ip_range(const definition& given) {
  return std::make_unique<address_ranges>(given);
}

}  // namespace troupe::aggregate
