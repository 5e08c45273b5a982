#include "actors/shard/shard_directory.hpp"

#include <algorithm>
#include <mutex>
#include <tuple>
#include <utility>

namespace troupe {
namespace {

absl::string_view as_key(std::string_view text) noexcept {
  return {text.data(), text.size()};
}

error not_open(std::uint32_t number) {
  return {errors::shard_unavailable, "shard [{}] is not open", number};
}

}  // namespace

std::shared_ptr<local_shard> shard_directory::find(std::string_view index_uuid,
                                                   std::uint32_t number) const {
  const std::shared_lock lock{mutex_};
  const entry* found = locate(index_uuid, number);
  return found != nullptr ? found->shard : nullptr;
}

std::shared_ptr<local_shard> shard_directory::at(std::string_view index_uuid,
                                                 std::uint32_t number) const {
  const std::shared_lock lock{mutex_};
  const entry* found = locate(index_uuid, number);
  if (found != nullptr && found->shard)
    return found->shard;
  if (found != nullptr && found->failure)
    throw error{errors::shard_unavailable, "shard [{}] has failed: {}", number,
                found->failure->reason()}
        .caused_by(*found->failure);
  throw not_open(number);
}

shard_actor shard_directory::owner_of(std::string_view index_uuid, std::uint32_t number) const {
  const std::shared_lock lock{mutex_};
  const entry* found = locate(index_uuid, number);
  if (found == nullptr || !found->owner)
    throw not_open(number);
  return found->owner;
}

std::vector<recovery_record> shard_directory::recoveries() const {
  std::vector<recovery_record> all;
  const std::shared_lock lock{mutex_};
  for (const auto& [uuid, shards] : indices_)
    for (const auto& [number, shard] : shards)
      if (shard.recovery)
        all.push_back(*shard.recovery);
  std::ranges::sort(all, {}, [](const recovery_record& record) {
    return std::tie(record.index_uuid, record.number);
  });
  return all;
}

void shard_directory::add(const std::string& index_uuid, std::uint32_t number,
                          std::shared_ptr<local_shard> shard) {
  const std::unique_lock lock{mutex_};
  entry& changed = indices_[index_uuid][number];
  changed.shard.swap(shard);
  changed.failure.reset();
}

void shard_directory::fail(const std::string& index_uuid, std::uint32_t number, error cause) {
  const std::unique_lock lock{mutex_};
  entry& changed = indices_[index_uuid][number];
  changed.shard.reset();
  changed.failure = std::move(cause);
}

void shard_directory::set_owner(const std::string& index_uuid, std::uint32_t number,
                                shard_actor owner) {
  const std::unique_lock lock{mutex_};
  indices_[index_uuid][number].owner = std::move(owner);
}

void shard_directory::set_recovery(const recovery_record& record) {
  const std::unique_lock lock{mutex_};
  indices_[record.index_uuid][record.number].recovery = record;
}

void shard_directory::remove(const std::string& index_uuid, std::uint32_t number) {
  const std::unique_lock lock{mutex_};
  indices_[index_uuid].erase(number);
  if (indices_[index_uuid].empty())
    indices_.erase(index_uuid);
}

const shard_directory::entry* shard_directory::locate(std::string_view index_uuid,
                                                      std::uint32_t number) const {
  const auto index = indices_.find(as_key(index_uuid));
  if (index == indices_.end())
    return nullptr;
  const auto shard = index->second.find(number);
  return shard != index->second.end() ? &shard->second : nullptr;
}

}  // namespace troupe
