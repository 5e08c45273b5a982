#include "engine/aggregate/metrics/distinct_sketch.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <string_view>

namespace troupe::aggregate {
namespace {

constexpr unsigned least_sketch_precision = 10;
constexpr unsigned greatest_sketch_precision = 18;

/// As in Elasticsearch.
constexpr std::uint32_t most_exact_hashes(unsigned precision) noexcept {
  return (std::uint32_t{3} << precision) / 16;
}

/// Ertl's σ ("New cardinality estimation algorithms for HyperLogLog sketches"): what the empty
/// registers weigh. It takes the place of tables of bias. `share` is below 1.
double weight_of_empty_registers(double share) noexcept {
  double weight = share;
  double before = -1;
  double factor = 1;
  while (weight != before) {
    before = weight;
    share *= share;
    weight += share * factor;
    factor *= 2;
  }
  return weight;
}

}  // namespace

unsigned distinct_sketch::precision_for(std::int64_t threshold) noexcept {
  unsigned precision = least_sketch_precision;
  while (precision < greatest_sketch_precision && most_exact_hashes(precision) <= threshold)
    ++precision;
  return precision;
}

void distinct_sketch::add(std::span<const std::uint64_t> hashes) {
  std::size_t place = 0;
  for (; place < hashes.size() && registers_.empty(); ++place)
    add_to_set(hashes[place]);
  std::uint8_t* registers = registers_.data();
  const unsigned precision = precision_;
  for (const std::uint64_t hash : hashes.subspan(place))
    raise(registers, precision, hash);
}

void distinct_sketch::add(partial_reader& in) {
  for (std::size_t left = in.count(); left > 0; --left)
    add(static_cast<std::uint64_t>(in.integer()));
  const std::string_view theirs = in.bytes();
  if (theirs.empty())
    return;
  partial_reader::expect(theirs.size() == std::size_t{1} << precision_);
  if (registers_.empty())
    change_to_registers();
  std::ranges::transform(registers_, theirs, registers_.begin(), [](std::uint8_t own, char other) {
    return std::max(own, static_cast<std::uint8_t>(other));
  });
}

void distinct_sketch::write(partial_writer& out) const {
  out.integer(set_size_);
  for (const std::uint64_t hash : slots_) {
    if (hash != 0)
      out.integer(static_cast<std::int64_t>(hash));
  }
  out.bytes({reinterpret_cast<const char*>(registers_.data()), registers_.size()});
}

std::int64_t distinct_sketch::count() const {
  if (registers_.empty())
    return set_size_;
  std::array<std::uint32_t, 256> having{};
  for (const std::uint8_t rank : registers_)
    ++having[rank];
  if (having[0] == registers_.size())
    return 0;
  const auto size = static_cast<double>(registers_.size());
  double weight = 0;
  for (std::size_t rank = having.size() - 1; rank > 0; --rank)
    weight = (weight + having[rank]) / 2;
  weight += size * weight_of_empty_registers(having[0] / size);
  const double estimate = size * size / (2 * std::numbers::ln2 * weight);
  return std::llround(std::clamp(estimate, most_exact_hashes(precision_) + 1.0, 0x1p62));
}

void distinct_sketch::add_to_set(std::uint64_t hash) {
  hash = std::max<std::uint64_t>(hash, 1);
  if (std::size_t{set_size_} * 2 >= slots_.size())
    grow_set();
  std::uint64_t& slot = slot_of(hash);
  if (slot == hash)
    return;
  slot = hash;
  if (++set_size_ > most_exact_hashes(precision_))
    change_to_registers();
}

std::uint64_t& distinct_sketch::slot_of(std::uint64_t hash) noexcept {
  const std::size_t mask = slots_.size() - 1;
  std::size_t place = hash & mask;
  while (slots_[place] != hash && slots_[place] != 0)
    place = (place + 1) & mask;
  return slots_[place];
}

void distinct_sketch::grow_set() {
  counted_vector<std::uint64_t> old(std::max<std::size_t>(slots_.size() * 2, 4), 0,
                                    slots_.get_allocator());
  old.swap(slots_);
  for (const std::uint64_t hash : old) {
    if (hash != 0)
      slot_of(hash) = hash;
  }
}

void distinct_sketch::change_to_registers() {
  registers_.resize(std::size_t{1} << precision_);
  counted_vector<std::uint64_t> old{slots_.get_allocator()};
  old.swap(slots_);
  set_size_ = 0;
  for (const std::uint64_t hash : old) {
    if (hash != 0)
      raise(registers_.data(), precision_, hash);
  }
}

}  // namespace troupe::aggregate
