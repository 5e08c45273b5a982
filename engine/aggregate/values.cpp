#include "engine/aggregate/values.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "engine/aggregate/value_origin.hpp"
#include "engine/index/format/column_kernels.hpp"
#include "engine/index/format/field_reader.hpp"
#include "engine/index/segment.hpp"
#include "engine/mapping/number_key.hpp"

namespace troupe::aggregate {
namespace {

constexpr value_bounds bounds_of_nothing{.one_each = false};

value_bounds bounds_in_column(const column& values, doc_range docs) noexcept {
  value_bounds found;
  for (std::size_t doc = docs.from / block_size * block_size; doc < docs.to;) {
    const bool is_whole_zone = doc % zone_size == 0 && doc + zone_size <= docs.to;
    const column_header& header =
        is_whole_zone ? values.zones()[doc / zone_size] : values.blocks()[doc / block_size];
    found.include(header.bounds());
    doc += is_whole_zone ? zone_size : block_size;
  }
  return found;
}

/// Grows `buffer` to hold `size` elements and what a kernel spills.
template <class T>
T* room_for_values(counted_vector<T>& buffer, std::size_t size) {
  if (buffer.size() < size + kernels::column_spill) [[unlikely]]
    buffer.resize(std::max(size + kernels::column_spill, buffer.size() * 2));
  return buffer.data();
}

}  // namespace

struct value_reader::parts {
  parts(value_origin found, shard_scope& scope)
      : origin(std::move(found)),
        shard(scope),
        keys(scope.memory),
        rows(scope.memory),
        numbers(scope.memory) {}

  [[nodiscard]] const field_reader* field_in(const live_segment& segment) const noexcept {
    if (origin.field == nullptr || origin.constant)
      return nullptr;
    const field_reader* found = segment.data().field(origin.field->name);
    return found != nullptr && found->layout().column != column_kind::none ? found : nullptr;
  }

  [[nodiscard]] std::string_view prefix() const noexcept {
    return origin.field != nullptr ? origin.field->term_prefix : std::string_view{};
  }

  /// Moves `terms` to the first that is not below `wanted`.
  [[nodiscard]] std::uint32_t seek(std::string_view wanted) {
    if (!terms->seek(std::string{prefix()}.append(wanted)))
      return term_count;
    return std::min(terms->ordinal() - first_ordinal, term_count);
  }

  [[nodiscard]] std::string_view stored_term(std::uint32_t ordinal) {
    terms->seek_ordinal(first_ordinal + ordinal);
    return terms->term().substr(prefix().size());
  }

  void open_terms(const field_reader* field) {
    terms.reset();
    first_ordinal = 0;
    term_count = origin.constant ? 1 : 0;
    if (field != nullptr) {
      term_count = terms.emplace(field->terms()).term_count();
      if (!prefix().empty()) {
        first_ordinal = seek("");
        std::string past{prefix()};
        ++past.back();
        term_count = (terms->seek(past) ? terms->ordinal() : term_count) - first_ordinal;
      }
    }
    if (origin.constant) {
      filler = 0;
    } else if (origin.missing_term) {
      const std::uint32_t place = terms ? seek(*origin.missing_term) : term_count;
      const bool is_held = place < term_count && stored_term(place) == *origin.missing_term;
      filler = is_held ? place : term_count;
    }
  }

  /// Whether the column's numbers are keys as they stand.
  [[nodiscard]] bool is_direct() const noexcept { return !origin.stored_kind && prefix().empty(); }

  /// Nothing for a value of another key of a flattened field.
  [[nodiscard]] std::optional<std::int64_t> key_of(std::int64_t stored) const noexcept {
    if (origin.stored_kind)
      return double_key(origin.stored_kind->number_of(stored));
    const std::int64_t ordinal = stored - first_ordinal;
    return ordinal >= 0 && ordinal < term_count ? std::optional{ordinal} : std::nullopt;
  }

  [[nodiscard]] value_bounds bounds_of_keys(value_bounds stored) const noexcept {
    if (stored.empty())
      return filler ? value_bounds{*filler, *filler, true} : bounds_of_nothing;
    if (!is_direct()) {
      const auto least = key_of(stored.min);
      const auto greatest = key_of(stored.max);
      if (!least && !greatest &&
          (term_count == 0 || stored.max < first_ordinal || stored.min >= first_ordinal))
        return bounds_of_keys(bounds_of_nothing);
      stored = {least.value_or(0), greatest.value_or(std::int64_t{term_count} - 1),
                stored.one_each && least && greatest};
    }
    if (filler && !stored.one_each)
      stored.include({*filler, *filler, false});
    return stored;
  }

  [[nodiscard]] row_values<std::int64_t> only_filler(std::size_t count) {
    if (!filler)
      return {{}, room_for_values(rows, 0)};
    std::fill_n(room_for_values(keys, count), count, *filler);
    return {{keys.data(), count}};
  }

  /// For documents with any number of values. `values_of` gives those of a row.
  template <class ValuesOf>
  [[nodiscard]] row_values<std::int64_t> list(std::size_t count, ValuesOf values_of) {
    const bool direct = is_direct();
    std::size_t size = 0;
    bool one_each = true;
    for (std::uint32_t row = 0; row < count; ++row) {
      const auto held = values_of(row);
      std::int64_t* const key_at = room_for_values(keys, size + held.size() + 1);
      std::uint32_t* const row_at = room_for_values(rows, size + held.size() + 1);
      const std::size_t first = size;
      const auto add = [&](std::int64_t key) {
        key_at[size] = key;
        row_at[size++] = row;
      };
      for (std::size_t i = 0; i < held.size(); ++i) {
        if (direct)
          add(held[i]);
        else if (const auto key = key_of(held[i]))
          add(*key);
      }
      if (size == first && filler)
        add(*filler);
      one_each = one_each && size == first + 1;
    }
    return {{keys.data(), size}, one_each ? nullptr : rows.data()};
  }

  [[nodiscard]] row_values<std::int64_t> read(doc_range docs) {
    if (!values)
      return only_filler(docs.size());
    if (!is_direct() || !(whole.one_each || bounds_in_column(*values, docs).one_each))
      return list(docs.size(), [&](std::uint32_t row) { return (*values)[docs.from + row]; });
    kernels::unpack_values(*values, docs, room_for_values(keys, docs.size()));
    return {{keys.data(), docs.size()}};
  }

  [[nodiscard]] row_values<std::int64_t> read(std::span<const doc_id> docs) {
    if (!values)
      return only_filler(docs.size());
    const auto has_one = [blocks = values->blocks()](doc_id doc) {
      return blocks[doc / block_size].one_each != 0;
    };
    if (!is_direct() || !(whole.one_each || std::ranges::all_of(docs, has_one)))
      return list(docs.size(), [&](std::uint32_t row) { return (*values)[docs[row]]; });
    kernels::gather_values(*values, docs, room_for_values(keys, docs.size()));
    return {{keys.data(), docs.size()}};
  }

  value_origin origin;
  shard_scope& shard;

  // Of the open segment.
  std::optional<column> values;
  value_bounds whole = bounds_of_nothing;
  std::optional<term_cursor> terms;
  /// Where the terms of a flattened field's key begin.
  std::uint32_t first_ordinal = 0;
  std::uint32_t term_count = 0;
  /// The key of a document that has no other.
  std::optional<std::int64_t> filler = origin.missing_key;

  counted_vector<std::int64_t> keys;
  counted_vector<std::uint32_t> rows;
  counted_vector<double> numbers;
};

value_reader::value_reader(const value_request& request, const aggregation& reader,
                           std::span<const value_family> accepted, shard_scope& shard)
    : parts_(std::make_unique<parts>(
          find_origin(request, reader.type, accepted, shard.fields, shard.context), shard)) {}

value_reader::~value_reader() = default;

const value_kind& value_reader::kind() const noexcept {
  return parts_->origin.kind;
}

const field_mapping* value_reader::field() const noexcept {
  return parts_->origin.field;
}

void value_reader::open(std::size_t segment) {
  parts& own = *parts_;
  const field_reader* found = own.field_in(own.shard.documents.segments()[segment]);
  own.values = found != nullptr ? std::optional{found->values()} : std::nullopt;
  own.whole = found != nullptr ? found->summary_of_values().bounds : bounds_of_nothing;
  if (kind().has_terms())
    own.open_terms(found);
}

row_values<std::int64_t> value_reader::keys(const doc_rows& rows) {
  if (rows.is_consecutive)
    return parts_->read(doc_range{rows.docs.front(), rows.docs.back() + 1});
  return parts_->read(rows.docs);
}

row_values<std::int64_t> value_reader::keys(doc_range docs) {
  return parts_->read(docs);
}

row_values<std::int64_t> value_reader::distinct_keys(const doc_rows& rows) {
  const row_values<std::int64_t> all = keys(rows);
  if (all.rows == nullptr || all.values.empty())
    return all;
  std::int64_t* const key_at = parts_->keys.data();
  std::uint32_t* const row_at = parts_->rows.data();
  std::size_t size = 1;
  for (std::size_t i = 1; i < all.values.size(); ++i) {
    const bool is_new = key_at[i] != key_at[size - 1] || row_at[i] != row_at[size - 1];
    key_at[size] = key_at[i];
    row_at[size] = row_at[i];
    size += is_new ? 1 : 0;
  }
  return {{key_at, size}, row_at};
}

row_values<double> value_reader::numbers(const doc_rows& rows) {
  const row_values<std::int64_t> found = keys(rows);
  double* const out = room_for_values(parts_->numbers, found.values.size());
  const value_kind& of = kind();
  if (of.type == field_type::float64)
    std::ranges::transform(found.values, out, [](std::int64_t key) { return double_of_key(key); });
  else if (is_real(of.type))
    kernels::widen_floats(found.values, out);
  else if (of.type == field_type::uint64 || of.type == field_type::date_nanos)
    std::ranges::transform(found.values, out, [&](std::int64_t key) { return of.number_of(key); });
  else
    kernels::widen_integers(found.values, 1 / of.scaling_factor, out);
  return {{out, found.values.size()}, found.rows};
}

value_bounds value_reader::bounds() const noexcept {
  return parts_->bounds_of_keys(parts_->whole);
}

value_bounds value_reader::bounds(doc_range docs) const noexcept {
  return parts_->values ? parts_->bounds_of_keys(bounds_in_column(*parts_->values, docs))
                        : bounds();
}

value_bounds value_reader::shard_bounds() const {
  value_bounds all;
  for (const live_segment& segment : parts_->shard.documents.segments()) {
    const field_reader* found = parts_->field_in(segment);
    all.include(parts_->bounds_of_keys(found != nullptr ? found->summary_of_values().bounds
                                                        : bounds_of_nothing));
  }
  return all;
}

std::uint32_t value_reader::ordinal_end() const noexcept {
  return parts_->term_count + (parts_->filler == parts_->term_count ? 1 : 0);
}

std::string_view value_reader::term(std::uint32_t ordinal) {
  const value_origin& origin = parts_->origin;
  if (origin.constant)
    return *origin.constant;
  if (ordinal < parts_->term_count)
    return parts_->stored_term(ordinal);
  return origin.missing_term ? *origin.missing_term : std::string_view{};
}

std::uint32_t value_reader::lower_bound(std::string_view wanted) {
  if (const auto& constant = parts_->origin.constant)
    return *constant < wanted ? 1 : 0;
  return parts_->terms ? parts_->seek(wanted) : 0;
}

std::optional<std::int64_t> value_reader::missing_key() const noexcept {
  return parts_->origin.constant ? std::nullopt : parts_->filler;
}

}  // namespace troupe::aggregate
