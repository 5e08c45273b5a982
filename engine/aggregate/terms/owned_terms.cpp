#include "engine/aggregate/terms/owned_terms.hpp"

#include <utility>

#include <absl/hash/hash.h>

namespace troupe::aggregate {
namespace {

constexpr std::size_t first_term_slots = 64;

std::uint32_t hash_owned_term(bucket_id owner, std::string_view key) {
  return static_cast<std::uint32_t>(absl::HashOf(owner, key));
}

}  // namespace

owned_terms::owned_terms(memory_account& account)
    : entries_(account),
      bytes_(account),
      slots_(first_term_slots, account),
      latest_(account, none) {}

std::size_t owned_terms::probe(std::uint32_t hash, bucket_id owner, std::string_view key) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const slot& held = slots_[at];
    if (held.term == none ||
        (held.hash == hash && entries_[held.term].owner == owner && this->key(held.term) == key))
      return at;
  }
}

bucket_id owned_terms::add(bucket_id owner, std::string_view key) {
  if (entries_.size() * 2 >= slots_.size())
    grow();
  const std::uint32_t hash = hash_owned_term(owner, key);
  slot& held = slots_[probe(hash, owner, key)];
  if (held.term != none)
    return held.term;
  const auto term = static_cast<bucket_id>(entries_.size());
  const std::size_t offset = bytes_.size();
  bytes_.insert(bytes_.end(), key.begin(), key.end());
  bucket_id& latest = latest_[owner];
  entries_.push_back({offset, static_cast<std::uint32_t>(key.size()), owner, latest});
  latest = term;
  held = {hash, term};
  return term;
}

std::optional<bucket_id> owned_terms::find(bucket_id owner, std::string_view key) const {
  const bucket_id term = slots_[probe(hash_owned_term(owner, key), owner, key)].term;
  return term == none ? std::nullopt : std::optional{term};
}

void owned_terms::clear() {
  for (const entry& each : entries_)
    latest_[each.owner] = none;
  entries_.clear();
  bytes_.clear();
  slots_.assign(first_term_slots, slot{});
}

std::vector<bucket_id> owned_terms::terms_of(bucket_id owner) const {
  std::vector<bucket_id> terms;
  for (bucket_id term = latest_.of(owner); term != none; term = entries_[term].previous)
    terms.push_back(term);
  return terms;
}

void owned_terms::grow() {
  counted_vector<slot> larger(slots_.size() * 2, slots_.get_allocator());
  const std::size_t mask = larger.size() - 1;
  for (const slot& held : slots_) {
    if (held.term == none)
      continue;
    std::size_t at = held.hash & mask;
    while (larger[at].term != none)
      at = (at + 1) & mask;
    larger[at] = held;
  }
  slots_ = std::move(larger);
}

}  // namespace troupe::aggregate
