#include "engine/index/format/kernels.hpp"

#include <bit>

#include "engine/index/format/column_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/index/format/kernels.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace troupe::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using quad_tag = hn::FixedTag<std::uint32_t, 4>;
using quad = hn::Vec<quad_tag>;

/// Any number this narrow lies within four bytes.
constexpr unsigned widest_shuffled = 25;

/// How to bring eight numbers, which take a whole number of bytes, into two vectors.
struct unpack_recipe {
  std::array<std::uint32_t, 8> bytes;
  std::array<std::uint32_t, 8> shifts;
};

constexpr auto recipes = [] {
  std::array<unpack_recipe, widest_shuffled + 1> all{};
  for (unsigned bits = 0; bits < all.size(); ++bits) {
    for (unsigned lane = 0; lane < 8; ++lane) {
      const unsigned bit = lane * bits - (lane < 4 ? 0 : bits / 2 * 8);
      all[bits].bytes[lane] = bit / 8 * 0x01010101 + 0x03020100;
      all[bits].shifts[lane] = bit % 8;
    }
  }
  return all;
}();

/// For each byte, the places of its set bits.
constexpr auto bit_places = [] {
  std::array<std::array<std::uint8_t, 8>, 256> all{};
  for (unsigned byte = 0; byte < all.size(); ++byte)
    for (unsigned bit = 0, count = 0; bit < 8; ++bit)
      if ((byte >> bit & 1) != 0)
        all[byte][count++] = static_cast<std::uint8_t>(bit);
  return all;
}();

/// Calls `use(index, four numbers)` for `count` numbers, rounded up to a multiple of eight.
template <class Use>
HWY_INLINE void for_each_quad(packed_numbers numbers, std::size_t count, Use use) {
  const quad_tag tag;
  if (numbers.bits > widest_shuffled) {
    for (std::size_t i = 0; i < count; i += 4) {
      const std::array four{numbers[i], numbers[i + 1], numbers[i + 2], numbers[i + 3]};
      use(i, hn::LoadU(tag, four.data()));
    }
    return;
  }
  const unpack_recipe& recipe = recipes[numbers.bits];
  const quad mask = hn::Set(tag, (1U << numbers.bits) - 1);
  const quad low_bytes = hn::LoadU(tag, recipe.bytes.data());
  const quad low_shifts = hn::LoadU(tag, recipe.shifts.data());
  const quad high_bytes = hn::LoadU(tag, recipe.bytes.data() + 4);
  const quad high_shifts = hn::LoadU(tag, recipe.shifts.data() + 4);
  const hn::Repartition<std::uint8_t, quad_tag> byte_tag;
  const auto* at = array_at<std::uint8_t>(numbers.data);
  for (std::size_t i = 0; i < count; i += 8, at += numbers.bits) {
    const quad low = hn::BitCast(tag, hn::LoadU(byte_tag, at));
    const quad high = hn::BitCast(tag, hn::LoadU(byte_tag, at + numbers.bits / 2));
    use(i, hn::And(hn::TableLookupBytes(low, low_bytes) >> low_shifts, mask));
    use(i + 4, hn::And(hn::TableLookupBytes(high, high_bytes) >> high_shifts, mask));
  }
}

void unpack_docs(packed_numbers shortfalls, std::size_t count, doc_id first, doc_id* out) {
  const quad_tag tag;
  quad next = hn::Iota(tag, 0) + hn::Set(tag, first);
  for_each_quad(shortfalls, count, [&](std::size_t i, quad four) HWY_ATTR {
    hn::StoreU(next - four, tag, out + i);
    next += hn::Set(tag, 4);
  });
}

void unpack_frequencies(packed_numbers totals, std::size_t count, std::uint32_t* out) {
  const quad_tag tag;
  quad previous = hn::Zero(tag);
  for_each_quad(totals, count, [&](std::size_t i, quad four) HWY_ATTR {
    const quad before = hn::CombineShiftRightLanes<3>(tag, four, previous);
    hn::StoreU(four - before + hn::Set(tag, 1), tag, out + i);
    previous = four;
  });
}

void mark_between(packed_numbers numbers, std::size_t count, std::uint32_t min, std::uint32_t max,
                  std::uint64_t* out) {
  block_array<std::uint32_t> unpacked;
  for_each_quad(numbers, count, [&](std::size_t i, quad four) HWY_ATTR {
    hn::StoreU(four, quad_tag{}, unpacked.data() + i);
  });
  const hn::CappedTag<std::uint32_t, 8> tag;
  const auto least = hn::Set(tag, min);
  const auto greatest = hn::Set(tag, max);
  for (std::size_t first = 0; first < count; first += 64) {
    const std::size_t size = std::min<std::size_t>(count - first, 64);
    std::uint64_t word = 0;
    for (std::size_t i = 0; i < size; i += hn::Lanes(tag)) {
      const auto values = hn::LoadU(tag, unpacked.data() + first + i);
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(tag, hn::Min(hn::Max(values, least), greatest) == values, bits.data());
      word |= std::uint64_t{bits[0]} << i;
    }
    out[first / 64] |= word & low_bits(size);
  }
}

HWY_INLINE std::int64_t value_at(packed_numbers excess, std::size_t place, std::int64_t least) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(least) +
                                   (excess.from(place) & low_bits(excess.bits)));
}

HWY_INLINE void unpack_block(packed_numbers excess, std::size_t first, std::size_t count,
                             std::int64_t least, std::int64_t* out) {
  // Vectors begin at every eighth number, which begins at a byte.
  const std::size_t singly = excess.bits > widest_shuffled ? count : std::min(count, -first % 8);
  for (std::size_t i = 0; i < singly; ++i)
    *out++ = value_at(excess, first + i, least);
  const hn::CappedTag<std::uint64_t, 4> tag;
  const hn::Rebind<std::uint32_t, decltype(tag)> narrow_tag;
  const hn::RebindToSigned<decltype(tag)> signed_tag;
  const auto base = hn::Set(tag, static_cast<std::uint64_t>(least));
  excess.data += (first + singly) / 8 * excess.bits;
  for_each_quad(excess, count - singly, [&](std::size_t i, quad four) HWY_ATTR {
    std::array<std::uint32_t, 4> lanes;
    hn::StoreU(four, quad_tag{}, lanes.data());
    for (std::size_t lane = 0; lane < lanes.size(); lane += hn::Lanes(tag)) {
      const auto wide = hn::PromoteTo(tag, hn::LoadU(narrow_tag, lanes.data() + lane));
      hn::StoreU(hn::BitCast(signed_tag, wide + base), signed_tag, out + i + lane);
    }
  });
}

void unpack_values(const column& source, doc_range docs, std::int64_t* out) {
  while (!docs.empty()) {
    const column_header& block = source.blocks()[docs.from / block_size];
    const std::size_t first = docs.from % block_size;
    const std::size_t count = std::min<std::size_t>(block_size - first, docs.size());
    unpack_block(source.excess(block), first, count, block.min, out);
    out += count;
    docs.from += static_cast<doc_id>(count);
  }
}

void gather_values(const column& source, std::span<const doc_id> docs, std::int64_t* out) {
  const column local = source;  // Writing to `out` cannot change a copy.
  for (const doc_id doc : docs) {
    const column_header& block = local.blocks()[doc / block_size];
    *out++ = value_at(local.excess(block), doc % block_size, block.min);
  }
}

void widen_integers(std::span<const std::int64_t> keys, double factor, double* out) {
  const hn::CappedTag<double, column_spill> tag;
  const hn::RebindToSigned<decltype(tag)> key_tag;
  const auto scale = hn::Set(tag, factor);
  for (std::size_t i = 0; i < keys.size(); i += hn::Lanes(tag))
    hn::StoreU(hn::ConvertTo(tag, hn::LoadU(key_tag, keys.data() + i)) * scale, tag, out + i);
}

void widen_floats(std::span<const std::int64_t> keys, double* out) {
  const hn::CappedTag<double, column_spill> tag;
  const hn::RebindToSigned<decltype(tag)> key_tag;
  const hn::RebindToUnsigned<decltype(tag)> wide_tag;
  const hn::Rebind<std::uint32_t, decltype(tag)> narrow_tag;
  const hn::Rebind<float, decltype(tag)> float_tag;
  for (std::size_t i = 0; i < keys.size(); i += hn::Lanes(tag)) {
    // A negative key has ones in its upper half, which are the bits to flip.
    const auto key = hn::BitCast(wide_tag, hn::LoadU(key_tag, keys.data() + i));
    const auto bits = hn::TruncateTo(narrow_tag, hn::Xor(key, hn::ShiftRight<33>(key)));
    hn::StoreU(hn::PromoteTo(tag, hn::BitCast(float_tag, bits)), tag, out + i);
  }
}

/// How many of `Count` ascending documents are below `doc`.
template <std::size_t Count>
HWY_INLINE std::size_t count_below(const doc_id* docs, doc_id doc) {
  const hn::CappedTag<std::int32_t, Count> tag;
  const hn::RebindToUnsigned<decltype(tag)> unsigned_tag;
  const auto limit = hn::Set(tag, static_cast<std::int32_t>(doc));
  std::size_t below = 0;
  for (std::size_t i = 0; i < Count; i += hn::Lanes(tag))
    below += hn::CountTrue(tag, hn::BitCast(tag, hn::LoadU(unsigned_tag, docs + i)) < limit);
  return below;
}

void locate(const doc_id* block, std::span<const doc_id> docs, std::uint32_t* out) {
  constexpr std::size_t group = 8;
  std::array<doc_id, block_size / group> group_ends;
  for (std::size_t i = 0; i < group_ends.size(); ++i)
    group_ends[i] = block[i * group + group - 1];
  for (const doc_id doc : docs) {
    const std::size_t first = count_below<block_size / group>(group_ends.data(), doc) * group;
    *out++ = static_cast<std::uint32_t>(first + count_below<group>(block + first, doc));
  }
}

HWY_INLINE void list_crowded_word(std::uint64_t word, doc_id first, doc_id* out) {
  const hn::CappedTag<std::uint32_t, 8> tag;
  const hn::Rebind<std::uint8_t, decltype(tag)> byte_tag;
  for (doc_id shift = 0; shift < 64; shift += 8) {
    const auto byte = static_cast<std::uint8_t>(word >> shift);
    for (std::size_t i = 0; i < 8; i += hn::Lanes(tag)) {
      const auto places = hn::PromoteTo(tag, hn::LoadU(byte_tag, bit_places[byte].data() + i));
      hn::StoreU(places + hn::Set(tag, first + shift), tag, out + i);
    }
    out += std::popcount(byte);
  }
}

listed_bits list_bits(std::span<const std::uint64_t> words, doc_id first, doc_id* out) {
  constexpr std::size_t few = 4;  // Written whether set or not, to spare the branches.
  listed_bits listed{0, 0};
  for (; listed.words < words.size(); ++listed.words, first += 64) {
    for (const std::uint64_t* at = &words[listed.words];
         listed.words + 4 < words.size() && (at[0] | at[1] | at[2] | at[3]) == 0; at += 4) {
      listed.words += 4;
      first += 4 * 64;
    }
    std::uint64_t word = words[listed.words];
    const auto count = static_cast<std::size_t>(std::popcount(word));
    if (listed.docs + count > block_size)
      break;
    if (count > few) {
      list_crowded_word(word, first, out + listed.docs);
    } else {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < few; ++i, word &= word - 1)
        out[listed.docs + i] = first + static_cast<doc_id>(std::countr_zero(word));
    }
    listed.docs += count;
  }
  return listed;
}

std::size_t count_bits(std::span<const std::uint64_t> words) {
  std::size_t count = 0;
#pragma GCC unroll 8
  for (const std::uint64_t word : words)
    count += static_cast<std::size_t>(std::popcount(word));
  return count;
}

/// Replaces each word with `combine(word, other word)`, and returns whether any bit is set.
template <class Combine>
HWY_INLINE bool combine_words(std::span<std::uint64_t> words, const std::uint64_t* other,
                              Combine combine) {
  std::size_t i = 0;
  const auto run = [&](auto tag) HWY_ATTR {
    auto any = hn::Zero(tag);
    for (; i + hn::Lanes(tag) <= words.size(); i += hn::Lanes(tag)) {
      const auto result = combine(hn::LoadU(tag, &words[i]), hn::LoadU(tag, other + i));
      hn::StoreU(result, tag, &words[i]);
      any = hn::Or(any, result);
    }
    return !hn::AllTrue(tag, any == hn::Zero(tag));
  };
  const bool any_in_vectors = run(hn::ScalableTag<std::uint64_t>{});
  return run(hn::CappedTag<std::uint64_t, 1>{}) || any_in_vectors;
}

void unite(std::span<std::uint64_t> words, const std::uint64_t* other) {
  combine_words(words, other, [](auto left, auto right) HWY_ATTR { return hn::Or(left, right); });
}

bool intersect(std::span<std::uint64_t> words, const std::uint64_t* other) {
  return combine_words(words, other,
                       [](auto left, auto right) HWY_ATTR { return hn::And(left, right); });
}

void subtract(std::span<std::uint64_t> words, const std::uint64_t* other) {
  combine_words(words, other,
                [](auto left, auto right) HWY_ATTR { return hn::AndNot(right, left); });
}

}  // namespace troupe::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace troupe::kernels {

HWY_EXPORT(unpack_docs);
void unpack_docs(packed_numbers shortfalls, std::size_t count, doc_id first, doc_id* out) noexcept {
  HWY_DYNAMIC_DISPATCH(unpack_docs)(shortfalls, count, first, out);
}

HWY_EXPORT(unpack_frequencies);
void unpack_frequencies(packed_numbers totals, std::size_t count, std::uint32_t* out) noexcept {
  HWY_DYNAMIC_DISPATCH(unpack_frequencies)(totals, count, out);
}

HWY_EXPORT(mark_between);
void mark_between(packed_numbers numbers, std::size_t count, std::uint32_t min, std::uint32_t max,
                  std::uint64_t* out) noexcept {
  HWY_DYNAMIC_DISPATCH(mark_between)(numbers, count, min, max, out);
}

HWY_EXPORT(unpack_values);
void unpack_values(const column& source, doc_range docs, std::int64_t* out) noexcept {
  HWY_DYNAMIC_DISPATCH(unpack_values)(source, docs, out);
}

HWY_EXPORT(gather_values);
void gather_values(const column& source, std::span<const doc_id> docs, std::int64_t* out) noexcept {
  HWY_DYNAMIC_DISPATCH(gather_values)(source, docs, out);
}

HWY_EXPORT(widen_integers);
void widen_integers(std::span<const std::int64_t> keys, double factor, double* out) noexcept {
  HWY_DYNAMIC_DISPATCH(widen_integers)(keys, factor, out);
}

HWY_EXPORT(widen_floats);
void widen_floats(std::span<const std::int64_t> keys, double* out) noexcept {
  HWY_DYNAMIC_DISPATCH(widen_floats)(keys, out);
}

HWY_EXPORT(locate);
void locate(const doc_id* block, std::span<const doc_id> docs, std::uint32_t* out) noexcept {
  HWY_DYNAMIC_DISPATCH(locate)(block, docs, out);
}

HWY_EXPORT(list_bits);
listed_bits list_bits(std::span<const std::uint64_t> words, doc_id first, doc_id* out) noexcept {
  return HWY_DYNAMIC_DISPATCH(list_bits)(words, first, out);
}

HWY_EXPORT(count_bits);
std::size_t count_bits(std::span<const std::uint64_t> words) noexcept {
  return HWY_DYNAMIC_DISPATCH(count_bits)(words);
}

HWY_EXPORT(unite);
void unite(std::span<std::uint64_t> words, const std::uint64_t* other) noexcept {
  HWY_DYNAMIC_DISPATCH(unite)(words, other);
}

HWY_EXPORT(intersect);
bool intersect(std::span<std::uint64_t> words, const std::uint64_t* other) noexcept {
  return HWY_DYNAMIC_DISPATCH(intersect)(words, other);
}

HWY_EXPORT(subtract);
void subtract(std::span<std::uint64_t> words, const std::uint64_t* other) noexcept {
  HWY_DYNAMIC_DISPATCH(subtract)(words, other);
}

}  // namespace troupe::kernels
#endif
