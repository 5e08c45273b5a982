#pragma once

#include <string>
#include <string_view>

#include "engine/base/settings.hpp"

// Word lists and synonyms from files. An index keeps a copy of each among its settings, so that all
// copies of its shards analyze alike, whatever files their nodes have.
namespace troupe {

class disk;

/// What the settings that hold those copies begin with. The rest of each key is the file's path.
inline constexpr std::string_view word_file_prefix = "index.analysis_files.";

/// The one folder that such files are read from.
class word_folder {
public:
  /// It is `config` under `data_path`.
  word_folder(disk& storage, std::string_view data_path);

  /// Copies into `index_settings` each file that `options` name. A file that this node lacks keeps
  /// the copy that it has. Throws a 400 if it has none, or if a file is unfit or outside the
  /// folder.
  void copy_files(const settings& options, settings& index_settings) const;
  /// `index_settings` with fresh copies of the files that their analysis names, and of no others.
  [[nodiscard]] settings with_files(settings index_settings) const;

private:
  [[nodiscard]] std::string read(const std::string& full_path, std::string_view option) const;

  disk& storage_;
  std::string path_;
};

}  // namespace troupe
