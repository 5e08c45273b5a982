#include "engine/analysis/word_files.hpp"

#include <unicode/ustring.h>

#include <algorithm>
#include <array>
#include <set>

#include "engine/base/error.hpp"
#include "engine/base/split.hpp"
#include "engine/storage/disk.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{16} << 20;

/// The last part of `key` if that names a file, and otherwise nothing.
std::string_view file_option(std::string_view key) noexcept {
  constexpr auto options = std::to_array<std::string_view>(
      {"articles_path", "common_words_path", "keep_words_path", "keywords_path", "mappings_path",
       "protected_words_path", "rules_path", "stopwords_path", "synonyms_path", "type_table_path",
       "word_list_path"});
  const std::string_view last = key.substr(key.rfind('.') + 1);
  return std::ranges::find(options, last) == options.end() ? std::string_view{} : last;
}

bool stays_inside(std::string_view path) noexcept {
  if (path.empty() || path.starts_with('/') || path.find('\0') != std::string_view::npos)
    return false;
  while (!path.empty())
    if (take_until('/', path) == "..")
      return false;
  return true;
}

bool is_utf8(std::string_view bytes) noexcept {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), static_cast<std::int32_t>(bytes.size()),
                &status);
  return status != U_INVALID_CHAR_FOUND;
}

std::string key_of_copy(std::string_view path) {
  return fmt::format("{}{}", word_file_prefix, path);
}

}  // namespace

word_folder::word_folder(disk& storage, std::string_view data_path)
    : storage_(storage), path_(fmt::format("{}/config/", data_path)) {}

void word_folder::copy_files(const settings& options, settings& index_settings) const {
  for (const auto& entry : options.entries()) {
    const std::string_view option = file_option(entry.first);
    if (option.empty())
      continue;
    const std::string path{options.text(entry.first)};
    if (!stays_inside(path))
      throw error{errors::illegal_argument,
                  "[{}] must be a relative path inside the node's [config] folder, but is [{}]",
                  option, path};
    try {
      if (!index_settings.contains(key_of_copy(path)) || storage_.exists(path_ + path))
        index_settings.set(key_of_copy(path), read(path_ + path, option));
    } catch (const error& failure) {
      if (!failure.is(errors::io))
        throw;
      throw error{errors::illegal_argument,
                  "IOException while reading {}: [{}] is not a readable file in the node's "
                  "[config] folder",
                  option, path};
    }
  }
}

settings word_folder::with_files(settings index_settings) const {
  const settings analysis = index_settings.under("index.analysis.");
  std::set<std::string_view> named;
  for (const auto& entry : analysis.entries())
    if (!file_option(entry.first).empty())
      named.insert(analysis.text(entry.first));
  const settings copies = index_settings.under(word_file_prefix);
  for (const auto& copy : copies.entries())
    if (!named.contains(copy.first))
      index_settings.erase(key_of_copy(copy.first));
  copy_files(analysis, index_settings);
  return index_settings;
}

std::string word_folder::read(const std::string& full_path, std::string_view option) const {
  const auto file = storage_.map(full_path);
  std::string_view bytes = file->bytes();
  if (bytes.size() > max_file_bytes)
    throw error{errors::illegal_argument, "the file of [{}] is larger than the limit of [{}] bytes",
                option, max_file_bytes};
  if (!is_utf8(bytes))
    throw error{errors::illegal_argument,
                "Unsupported character encoding detected while reading {}: files must be UTF-8 "
                "encoded",
                option};
  if (constexpr std::string_view byte_order_mark = "\uFEFF"; bytes.starts_with(byte_order_mark))
    bytes.remove_prefix(byte_order_mark.size());
  return std::string{bytes};
}

}  // namespace troupe
