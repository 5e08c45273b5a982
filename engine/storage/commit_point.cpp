#include "engine/storage/commit_point.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "engine/storage/checked_file.hpp"
#include "engine/storage/trusted_message.hpp"
#include "engine/storage/write_log.hpp"

namespace troupe {
namespace {

constexpr file_format commit_format{"commit", 1};
constexpr std::string_view commit_name = "commit";

std::string commit_path(const std::string& directory) {
  return fmt::format("{}/{}", directory, commit_name);
}

message<schema::CommitPoint> create_shard(disk& storage, const std::string& directory,
                                          const std::vector<std::string>& names) {
  if (!std::all_of(names.begin(), names.end(),
                   [](const std::string& name) { return name.starts_with(commit_name); }))
    throw damaged_file(commit_path(directory), "it is missing, though the shard has other files");
  storage.sync(parent_directory(directory));
  auto empty = message_builder<schema::CommitPoint>{}.finish();
  write_commit(storage, directory, *empty);
  return empty;
}

void remove_leftovers(disk& storage, const std::string& directory, std::vector<std::string> names,
                      schema::CommitPoint::Reader commit) {
  std::set<std::string_view> needed{commit_name};
  for (const auto segment : commit.getSegments())
    needed.insert(as_view(segment.getName()));
  std::erase_if(names, [&](const std::string& name) {
    const auto generation = log_generation_of(name);
    return generation ? *generation >= commit.getFirstKeptGeneration() : needed.contains(name);
  });
  // A process that was killed may have renamed the commit point without syncing that.
  if (!names.empty())
    storage.sync(directory);
  for (const std::string& name : names)
    storage.remove(fmt::format("{}/{}", directory, name));
}

}  // namespace

void write_commit(disk& storage, const std::string& directory, schema::CommitPoint::Reader commit) {
  capnp::MallocMessageBuilder flat{static_cast<unsigned>(commit.totalSize().wordCount + 1)};
  flat.setRoot(commit);
  const auto bytes = flat.getSegmentsForOutput()[0].asChars();
  replace_checked_file(storage, commit_path(directory), commit_format,
                       {bytes.begin(), bytes.size()});
}

bool has_commit(disk& storage, const std::string& directory) {
  return storage.exists(commit_path(directory));
}

message<schema::CommitPoint> open_commit(disk& storage, const std::string& directory) {
  storage.create_directory(directory);
  std::vector<std::string> names = storage.list(directory);
  if (!std::binary_search(names.begin(), names.end(), commit_name))
    return create_shard(storage, directory, names);
  const auto file = std::make_shared<checked_file>(storage, commit_path(directory), commit_format);
  auto commit = read_trusted<schema::CommitPoint>(file, file->read(0, file->size()));
  remove_leftovers(storage, directory, std::move(names), *commit);
  return commit;
}

}  // namespace troupe
