#include "actors/gateway/content.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <new>

#define ZLIB_CONST
#include <zlib.h>

namespace troupe {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [text](std::string_view name) {
    return absl::EqualsIgnoreCase({text.data(), text.size()}, {name.data(), name.size()});
  });
}

}  // namespace

bool is_json_media_type(std::string_view content_type) {
  return is_one_of(
      content_type.substr(0, content_type.find_first_of("; ")),
      {"application/json", "application/x-ndjson", "application/vnd.elasticsearch+json",
       "application/vnd.elasticsearch+x-ndjson"});
}

bool accepts_only_yaml(std::string_view accept) {
  return accept.find("yaml") != std::string_view::npos &&
         accept.find("json") == std::string_view::npos;
}

std::string inflate_body(std::string_view packed, std::string_view encoding, std::size_t limit,
                         body_budget::share& memory) {
  if (!is_one_of(encoding, {"gzip", "x-gzip", "deflate"}))
    throw error({"illegal_argument_exception", 415}, "Content-Encoding [{}] is not supported",
                encoding);
  constexpr int gzip_or_zlib_header = 32;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + gzip_or_zlib_header) != Z_OK)
    throw std::bad_alloc{};
  const absl::Cleanup end = [&stream] { inflateEnd(&stream); };
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());

  std::string body;
  std::size_t filled = 0;
  for (;;) {
    if (filled == body.size()) {
      const std::size_t room = std::min(std::max(2 * filled, 4 * packed.size()), limit + 1);
      memory.grow_to(room);
      body.resize(room);
    }
    stream.next_out = reinterpret_cast<Bytef*>(body.data() + filled);
    stream.avail_out = static_cast<uInt>(body.size() - filled);
    const int status = inflate(&stream, Z_NO_FLUSH);
    filled = body.size() - stream.avail_out;
    if (filled > limit)
      throw body_too_large(limit);
    if (status == Z_STREAM_END && stream.avail_in == 0)
      break;
    if (status == Z_STREAM_END)
      inflateReset(&stream);  // Another gzip member follows.
    else if (status != Z_OK)
      throw error(errors::parse, "the body is not valid [{}]: {}", encoding,
                  stream.msg != nullptr ? stream.msg : "it ends early");
  }
  body.resize(filled);
  return body;
}

error body_too_large(std::size_t limit) {
  return {{"content_too_long_exception", 413}, "the body is larger than {} bytes", limit};
}

}  // namespace troupe
