#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/aggregate/memory.hpp"
#include "schema/aggregate.capnp.h"

namespace troupe::aggregate {

/// Gathers one `schema::Partial`.
class partial_writer {
public:
  explicit partial_writer(memory_account& account);

  void integer(std::int64_t value) { integers_.push_back(value); }
  void real(double value) { reals_.push_back(value); }
  void bytes(std::string_view value);
  /// Has the sub-aggregations of this bucket written too. No bucket is named twice in a search.
  void bucket(bucket_id own) { buckets_.push_back(own); }
  /// Says that something was left out that a refinement may ask for.
  void mark_incomplete() noexcept { is_complete_ = false; }

  // For the driver.
  [[nodiscard]] std::span<const bucket_id> buckets() const noexcept { return buckets_; }
  [[nodiscard]] bool is_complete() const noexcept { return is_complete_; }
  /// All but `owners` and `children`.
  void copy_to(schema::Partial::Builder out) const;

private:
  counted_vector<std::int64_t> integers_;
  counted_vector<double> reals_;
  counted_vector<char> bytes_;
  counted_vector<std::uint32_t> byte_ends_;
  counted_vector<bucket_id> buckets_;
  bool is_complete_ = true;
};

/// Reads what a `partial_writer` was given. It may come from another cluster, so reading past the
/// end throws, and so should any value that would index or size something unchecked.
class partial_reader {
public:
  partial_reader(schema::Partial::Reader source, std::uint32_t shard);

  [[nodiscard]] std::int64_t integer();
  /// An integer that says how many things follow. Throws if the rest could not hold so many.
  [[nodiscard]] std::size_t count();
  [[nodiscard]] double real();
  /// Valid while the shard's answer is being added.
  [[nodiscard]] std::string_view bytes();
  /// Answers `partial_writer::bucket`: its sub-aggregations are to be added to those of `merged`.
  void bucket(bucket_id merged) { buckets_.push_back(merged); }
  /// Throws unless `holds`.
  static void expect(bool holds);

  /// The shard's place in the search, which breaks ties.
  [[nodiscard]] std::uint32_t shard() const noexcept { return shard_; }
  /// The shard's own number for the owner that is being read, by which a refinement names it.
  [[nodiscard]] bucket_id owner_on_shard() const noexcept { return owner_on_shard_; }

  // For the driver.
  void begin_owner(bucket_id on_shard) noexcept { owner_on_shard_ = on_shard; }
  [[nodiscard]] std::span<const bucket_id> buckets() const noexcept { return buckets_; }

private:
  capnp::List<std::int64_t>::Reader integers_;
  capnp::List<double>::Reader reals_;
  capnp::Data::Reader bytes_;
  capnp::List<std::uint32_t>::Reader byte_ends_;
  unsigned next_integer_ = 0;
  unsigned next_real_ = 0;
  unsigned next_bytes_ = 0;
  std::uint32_t shard_;
  bucket_id owner_on_shard_ = 0;
  std::vector<bucket_id> buckets_;
};

}  // namespace troupe::aggregate
