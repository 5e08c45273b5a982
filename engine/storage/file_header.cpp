#include "engine/storage/file_header.hpp"

#include "engine/storage/checksum.hpp"

namespace troupe {
namespace {

constexpr std::string_view magic = "TROUPE\r\n";
constexpr std::size_t version_offset = 52;
constexpr std::size_t checksum_offset = 56;

constexpr error_kind format_too_new{"index_format_too_new_exception", 500};
constexpr error_kind format_too_old{"index_format_too_old_exception", 500};

}  // namespace

std::string file_header(file_format format) {
  std::string header{magic};
  header += format.name;
  header.resize(version_offset);
  append_number(header, format.version);
  append_number(header, checksum(header, 0));
  return header;
}

void check_file_header(std::string_view file, file_format format, const std::string& path) {
  if (file.size() < file_header_size || !file.starts_with(magic) ||
      checksum(file.substr(0, checksum_offset), 0) !=
          number_at<std::uint64_t>(file, checksum_offset))
    throw damaged_file(path, "its header is not valid");
  if (!file.starts_with(file_header(format).substr(0, version_offset)))
    throw damaged_file(path, fmt::format("it is not a [{}] file", format.name));
  const auto version = number_at<std::uint32_t>(file, version_offset);
  if (version != format.version)
    throw error{version > format.version ? format_too_new : format_too_old,
                "file [{}] was written by {} release of Troupe: it has version {} of the [{}] "
                "format, and this release reads version {}",
                path,
                version > format.version ? "a newer" : "an older",
                version,
                format.name,
                format.version};
}

error damaged_file(const std::string& path, std::string_view problem) {
  return {errors::corrupt_index, "file [{}] is damaged: {}", path, problem};
}

}  // namespace troupe
