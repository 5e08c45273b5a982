#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "actors/cluster/metadata_store.hpp"
#include "actors/runtime/wire.hpp"
#include "engine/storage/checked_file.hpp"
#include "schema/metadata.capnp.h"

// A commit of one key replaces that key's file. A commit of several is first written whole to the
// file `pending`, from which a restart finishes it.
namespace troupe {
namespace {

constexpr file_format metadata_format{"metadata", 1};
constexpr std::string_view pending_name = "pending";

class local_store final : public metadata_store {
public:
  local_store(disk& storage, std::string path) : storage_(storage), path_(std::move(path)) {}

  void watch(listener on_change) override {
    storage_.create_directory(path_);
    storage_.sync(parent_directory(path_));
    // What a killed process renamed but did not sync must not be lost after it has been seen.
    storage_.sync(path_);
    if (storage_.exists(path_of(pending_name)))
      finish_pending(read(pending_name));
    std::vector<store_entry> all;
    for (const std::string& name : storage_.list(path_)) {
      if (name.ends_with(".tmp"))
        storage_.remove(path_of(name));
      else
        all.push_back(read(name).at(0));
    }
    on_change_ = std::move(on_change);
    adopt(all);
  }

  bool compare_and_swap(std::span<const store_entry> entries) override {
    if (!std::ranges::all_of(entries, [this](const store_entry& entry) {
          return current(entry.key).revision == entry.revision;
        }))
      return false;
    std::vector<store_entry> commit{entries.begin(), entries.end()};
    for (const store_entry& entry : entries)
      doubtful_keys_.erase(entry.key);
    for (const std::string& key : doubtful_keys_)
      commit.push_back(current(key));
    ++revision_;
    for (store_entry& entry : commit) {
      entry.revision = entry.value.empty() ? 0 : revision_;
      doubtful_keys_.insert(entry.key);
    }
    if (commit.size() == 1) {
      write_key(commit.front());
    } else {
      write(pending_name, commit);
      finish_pending(commit);
    }
    doubtful_keys_.clear();
    adopt(commit);
    return true;
  }

private:
  [[nodiscard]] std::string path_of(std::string_view name) const {
    return fmt::format("{}/{}", path_, name);
  }

  [[nodiscard]] store_entry current(const std::string& key) const {
    const auto found = entries_.find(key);
    return found == entries_.end() ? store_entry{key, {}, 0} : found->second;
  }

  void adopt(std::span<const store_entry> entries) {
    for (const store_entry& entry : entries) {
      revision_ = std::max(revision_, entry.revision);
      if (entry.value.empty())
        entries_.erase(entry.key);
      else
        entries_[entry.key] = entry;
    }
    on_change_(entries);
  }

  void finish_pending(std::span<const store_entry> entries) {
    for (const store_entry& entry : entries)
      write_key(entry);
    remove(pending_name);
  }

  void write_key(const store_entry& entry) {
    if (entry.value.empty())
      remove(entry.key);
    else
      write(entry.key, {&entry, 1});
  }

  void remove(std::string_view name) {
    storage_.remove(path_of(name));
    storage_.sync(path_);
  }

  void write(std::string_view name, std::span<const store_entry> entries) {
    message_builder<schema::MetadataTransaction> record;
    auto list = record->initEntries(static_cast<unsigned>(entries.size()));
    for (unsigned i = 0; i < list.size(); ++i) {
      list[i].setKey(entries[i].key);
      list[i].setValue(as_data(entries[i].value));
      list[i].setRevision(entries[i].revision);
    }
    replace_checked_file(storage_, path_of(name), metadata_format,
                         flatten_message(record->asReader()));
  }

  [[nodiscard]] std::vector<store_entry> read(std::string_view name) const {
    const checked_file file{storage_, path_of(name), metadata_format};
    const auto record =
        message_cast<schema::MetadataTransaction>(unflatten_message(file.read(0, file.size())));
    std::vector<store_entry> entries;
    for (const auto entry : record->getEntries())
      entries.push_back({std::string{as_view(entry.getKey())},
                         std::string{as_view(entry.getValue())}, entry.getRevision()});
    return entries;
  }

  disk& storage_;
  std::string path_;
  listener on_change_;
  std::map<std::string, store_entry> entries_;
  /// The keys of commits that failed. Their files may hold either value, so the next commit
  /// writes them again.
  std::set<std::string> doubtful_keys_;
  std::uint64_t revision_ = 0;
};

}  // namespace

std::unique_ptr<metadata_store> make_local_store(disk& storage, std::string path) {
  return std::make_unique<local_store>(storage, std::move(path));
}

}  // namespace troupe
