#include "actors/cluster/metadata_folder.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "actors/cluster/metadata_records.hpp"
#include "actors/runtime/wire.hpp"
#include "engine/storage/checked_file.hpp"

// Each write is one numbered file of changes. Once those outweigh the contents, a write is of all
// the contents instead, and the files before it no longer count.
namespace troupe {
namespace {

constexpr file_format metadata_format{"metadata", 1};
constexpr file_format owner_format{"metadata-owner", 1};
/// What a file costs beyond its entries.
constexpr std::uint64_t file_bytes = 4096;
constexpr std::uint64_t min_change_bytes = 64 * file_bytes;
constexpr int removals_per_write = 4;

template <class T>
message<T> read_file(disk& storage, const std::string& path, file_format format) {
  const checked_file file{storage, path, format};
  return message_cast<T>(unflatten_message(file.read(0, file.size())));
}

std::string encode_file(const store_contents& entries, bool is_whole) {
  message_builder<schema::MetadataFile> record;
  record->setIsWhole(is_whole);
  auto list = record->initEntries(static_cast<unsigned>(entries.size()));
  unsigned next = 0;
  for (const auto& [key, entry] : entries)
    encode_entry(list[next++], entry);
  return flatten_message(record->asReader());
}

}  // namespace

metadata_folder::metadata_folder(disk& storage, std::string path)
    : storage_(storage), path_(std::move(path)) {
  storage_.create_directory(path_);
  storage_.sync(parent_directory(path_));
  // What a killed process renamed but did not sync must not be lost after it has been seen.
  storage_.sync(path_);
  std::set<std::uint64_t> numbers;
  for (const std::string& name : storage_.list(path_)) {
    if (std::uint64_t number = 0; absl::SimpleAtoi(name, &number))
      numbers.insert(number);
    else if (name.ends_with(".tmp"))
      storage_.remove(fmt::format("{}/{}", path_, name));
  }
  if (numbers.empty())
    return;

  first_ = next_ = *numbers.rbegin() + 1;
  store_contents newest;
  for (bool is_whole = false; !is_whole;) {
    if (!numbers.contains(--first_))
      throw damaged_file(path_of(first_), "it is missing");
    const auto file = read_file<schema::MetadataFile>(storage_, path_of(first_), metadata_format);
    is_whole = file->getIsWhole();
    (is_whole ? whole_bytes_ : change_bytes_) += byte_size(*file) + file_bytes;
    for (const auto entry : file->getEntries())
      newest.try_emplace(std::string{as_view(entry.getKey())}, decode_entry(entry));
  }
  apply_changes(contents_, newest);
  stale_.assign(numbers.begin(), numbers.find(first_));
}

folder_owner metadata_folder::read_owner() const {
  folder_owner owner;
  const std::string path = path_ + "/node";
  if (!storage_.exists(path))
    return owner;
  const auto record = read_file<schema::FolderOwner>(storage_, path, owner_format);
  owner.node_id = as_view(record->getNodeId());
  owner.cluster_name = as_view(record->getClusterName());
  for (const std::uint64_t run : record->getRuns())
    owner.runs.push_back(run);
  owner.is_founding = record->getIsFounding();
  return owner;
}

void metadata_folder::write_owner(const folder_owner& owner) const {
  message_builder<schema::FolderOwner> record;
  record->setNodeId(owner.node_id);
  record->setClusterName(owner.cluster_name);
  record->setRuns({owner.runs.data(), owner.runs.size()});
  record->setIsFounding(owner.is_founding);
  replace_checked_file(storage_, path_ + "/node", owner_format,
                       flatten_message(record->asReader()));
}

void metadata_folder::write(const store_contents& changes) {
  const bool is_whole = next_ == 0 || change_bytes_ > std::max(whole_bytes_, min_change_bytes);
  store_contents whole;
  if (is_whole) {
    whole = contents_;
    apply_changes(whole, changes);
  }
  const std::string payload = encode_file(is_whole ? whole : changes, is_whole);
  // After a failure the number is used again, which replaces whatever was left.
  replace_checked_file(storage_, path_of(next_), metadata_format, payload);
  apply_changes(contents_, changes);
  if (is_whole) {
    while (first_ < next_)
      stale_.push_back(first_++);
    change_bytes_ = whole_bytes_ = 0;
  }
  (is_whole ? whole_bytes_ : change_bytes_) += payload.size() + file_bytes;
  ++next_;

  for (int i = 0; i < removals_per_write && !stale_.empty(); ++i) {
    if (!attempt([this] { storage_.remove(path_of(stale_.front())); }).ok())
      break;
    stale_.pop_front();
  }
}

std::string metadata_folder::path_of(std::uint64_t number) const {
  return fmt::format("{}/{}", path_, number);
}

}  // namespace troupe
