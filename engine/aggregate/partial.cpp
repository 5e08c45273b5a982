#include "engine/aggregate/partial.hpp"

#include "engine/base/error.hpp"
#include "engine/base/message.hpp"

namespace troupe::aggregate {
namespace {

/// Cap'n Proto's lists have fewer than 2^29 elements, and its segments fewer than 2^29 words.
constexpr std::size_t max_list_size = std::size_t{1} << 28;

unsigned list_size(std::size_t size) {
  if (size > max_list_size)
    throw error{errors::circuit_breaking,
                "[request] Data too large, a shard's result for one aggregation would hold more "
                "than [{}] numbers or bytes",
                max_list_size};
  return static_cast<unsigned>(size);
}

template <class List, class Value>
void fill_list(List out, const counted_vector<Value>& values) {
  for (unsigned place = 0; place < values.size(); ++place)
    out.set(place, values[place]);
}

}  // namespace

partial_writer::partial_writer(memory_account& account)
    : integers_(account),
      reals_(account),
      bytes_(account),
      byte_ends_(account),
      buckets_(account) {}

void partial_writer::bytes(std::string_view value) {
  byte_ends_.push_back(list_size(bytes_.size() + value.size()));
  bytes_.insert(bytes_.end(), value.begin(), value.end());
}

void partial_writer::copy_to(schema::Partial::Builder out) const {
  // The message is not this writer's, so its share is given back only with the account.
  integers_.get_allocator().account().take(std::span{integers_}.size_bytes() +
                                           std::span{reals_}.size_bytes() + bytes_.size() +
                                           std::span{byte_ends_}.size_bytes());
  fill_list(out.initIntegers(list_size(integers_.size())), integers_);
  fill_list(out.initReals(list_size(reals_.size())), reals_);
  fill_list(out.initByteEnds(list_size(byte_ends_.size())), byte_ends_);
  if (!bytes_.empty())
    out.setBytes(as_data({bytes_.data(), bytes_.size()}));
}

partial_reader::partial_reader(schema::Partial::Reader source, std::uint32_t shard)
    : integers_(source.getIntegers()),
      reals_(source.getReals()),
      bytes_(source.getBytes()),
      byte_ends_(source.getByteEnds()),
      shard_(shard) {}

std::int64_t partial_reader::integer() {
  expect(next_integer_ < integers_.size());
  return integers_[next_integer_++];
}

std::size_t partial_reader::count() {
  const auto claimed = static_cast<std::uint64_t>(integer());
  const std::size_t bytes_read = next_bytes_ == 0 ? 0 : byte_ends_[next_bytes_ - 1];
  expect(claimed <= std::uint64_t{integers_.size() - next_integer_} + (reals_.size() - next_real_) +
                        (byte_ends_.size() - next_bytes_) + (bytes_.size() - bytes_read));
  return claimed;
}

double partial_reader::real() {
  expect(next_real_ < reals_.size());
  return reals_[next_real_++];
}

std::string_view partial_reader::bytes() {
  expect(next_bytes_ < byte_ends_.size());
  const std::uint32_t from = next_bytes_ == 0 ? 0 : byte_ends_[next_bytes_ - 1];
  const std::uint32_t to = byte_ends_[next_bytes_++];
  expect(from <= to && to <= bytes_.size());
  return as_view(bytes_).substr(from, to - from);
}

void partial_reader::expect(bool holds) {
  if (!holds) [[unlikely]]
    throw error{errors::internal, "received a malformed partial result of an aggregation"};
}

}  // namespace troupe::aggregate
