#include "actors/shard/shard_directory.hpp"

#include <mutex>
#include <utility>

namespace troupe {
namespace {

absl::string_view as_key(std::string_view text) noexcept {
  return {text.data(), text.size()};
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
  throw error{errors::shard_unavailable, "shard [{}] is not open", number};
}

void shard_directory::add(const std::string& index_uuid, std::uint32_t number,
                          std::shared_ptr<local_shard> shard) {
  set(index_uuid, number, {std::move(shard), std::nullopt});
}

void shard_directory::fail(const std::string& index_uuid, std::uint32_t number, error cause) {
  set(index_uuid, number, {nullptr, std::move(cause)});
}

void shard_directory::remove_index(std::string_view index_uuid) {
  const std::unique_lock lock{mutex_};
  indices_.erase(as_key(index_uuid));
}

const shard_directory::entry* shard_directory::locate(std::string_view index_uuid,
                                                      std::uint32_t number) const {
  const auto index = indices_.find(as_key(index_uuid));
  return index != indices_.end() && number < index->second.size() ? &index->second[number]
                                                                  : nullptr;
}

void shard_directory::set(const std::string& index_uuid, std::uint32_t number, entry value) {
  const std::unique_lock lock{mutex_};
  std::vector<entry>& shards = indices_[index_uuid];
  if (shards.size() <= number)
    shards.resize(number + std::size_t{1});
  shards[number] = std::move(value);
}

}  // namespace troupe
