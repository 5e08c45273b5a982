#include "engine/index/format/store_dictionary.hpp"

#include <zdict.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/index/format/bytes.hpp"
#include "engine/index/format/term_filter.hpp"

namespace troupe {
namespace {

constexpr int compression_level = 3;
constexpr std::size_t max_dictionary_bytes = 64 << 10;
constexpr std::uint64_t min_sample_bytes = 128 << 10;
constexpr std::uint64_t max_sample_bytes = 2 << 20;
constexpr std::size_t max_bytes_per_sample = 8 << 10;
constexpr std::size_t sample_bytes_per_dictionary_byte = 16;
/// A dictionary is replaced given this many times its sample, or documents this much bulkier.
constexpr std::uint64_t outgrown_factor = 4;
constexpr float drifted_factor = 1.3F;

/// Every frame begins with the same four bytes, which are not stored.
constexpr std::uint32_t frame_magic = ZSTD_MAGICNUMBER;
constexpr std::size_t max_frame_header_bytes = 18;

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0)
    throw error{errors::internal, "zstd failed: {}", ZSTD_getErrorName(result)};
  return result;
}

ZSTD_CCtx* compression_context() {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(),
                                                                                  &ZSTD_freeCCtx};
  return context.get();
}

ZSTD_DCtx* decompression_context() {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(),
                                                                                  &ZSTD_freeDCtx};
  return context.get();
}

/// Empty if zstd finds too little to learn from.
std::string train(std::size_t doc_count, std::uint64_t plain_bytes,
                  store_dictionary::sampler document) {
  const std::uint64_t usable_bytes = std::min(plain_bytes, doc_count * max_bytes_per_sample);
  const std::size_t stride = usable_bytes / max_sample_bytes + 1;
  std::string samples;
  std::vector<std::size_t> sizes;
  for (std::size_t index = 0; index < doc_count; index += stride) {
    const std::string_view sample = document(index).substr(0, max_bytes_per_sample);
    samples += sample;
    sizes.push_back(sample.size());
  }
  std::string bytes(
      std::min(max_dictionary_bytes, samples.size() / sample_bytes_per_dictionary_byte), '\0');
  const std::size_t size = ZDICT_trainFromBuffer(bytes.data(), bytes.size(), samples.data(),
                                                 sizes.data(), static_cast<unsigned>(sizes.size()));
  bytes.resize(ZDICT_isError(size) != 0 ? 0 : size);
  return bytes;
}

}  // namespace

store_dictionary::store_dictionary(std::string_view bytes, training origin)
    : bytes_(bytes), origin_(origin) {}

store_dictionary::~store_dictionary() {
  ZSTD_freeCDict(compressor_);
  ZSTD_freeDDict(decompressor_);
}

std::shared_ptr<const store_dictionary> store_dictionary::share(std::string_view bytes,
                                                                training origin) {
  static std::mutex mutex;
  static std::map<std::pair<std::uint64_t, std::uint64_t>, std::weak_ptr<const store_dictionary>>
      in_use;
  const std::pair key{term_hash(bytes), origin.sample_bytes};
  const std::lock_guard lock{mutex};
  if (auto known = in_use[key].lock(); known && known->bytes() == bytes)
    return known;
  std::erase_if(in_use, [](const auto& entry) { return entry.second.expired(); });
  auto made = std::make_shared<const store_dictionary>(bytes, origin);
  in_use[key] = made;
  return made;
}

std::shared_ptr<const store_dictionary> store_dictionary::choose(
    std::shared_ptr<const store_dictionary> current, std::size_t doc_count,
    std::uint64_t plain_bytes, sampler document) {
  if (!current)
    current = share({}, {});
  const std::uint64_t sample_bytes = std::min(plain_bytes, max_sample_bytes);
  if (sample_bytes < std::max(min_sample_bytes, current->origin_.sample_bytes))
    return current;
  if (sample_bytes < outgrown_factor * current->origin_.sample_bytes &&
      current->ratio_on(doc_count, document) < drifted_factor * current->origin_.ratio)
    return current;
  const store_dictionary fresh{train(doc_count, plain_bytes, document), {}};
  return share(fresh.bytes(), {sample_bytes, fresh.ratio_on(doc_count, document)});
}

float store_dictionary::ratio_on(std::size_t doc_count, sampler document) const {
  constexpr std::size_t probes = 199;
  std::size_t plain = 1;
  std::string packed;
  for (std::size_t index = 0; index < doc_count; index += doc_count / probes + 1) {
    const std::string_view sample = document(index).substr(0, max_bytes_per_sample);
    plain += sample.size();
    compress(sample, packed);
  }
  return static_cast<float>(packed.size()) / static_cast<float>(plain);
}

void store_dictionary::compress(std::string_view plain, std::string& out) const {
  std::call_once(compressor_made_, [this] {
    compressor_ = ZSTD_createCDict(bytes_.data(), bytes_.size(), compression_level);
  });
  ZSTD_CCtx* context = compression_context();
  checked(ZSTD_CCtx_reset(context, ZSTD_reset_session_only));
  checked(ZSTD_CCtx_setParameter(context, ZSTD_c_dictIDFlag, 0));
  checked(ZSTD_CCtx_refCDict(context, compressor_));
  const std::size_t start = out.size();
  out.resize(start + ZSTD_compressBound(plain.size()));
  out.resize(start + checked(ZSTD_compress2(context, out.data() + start, out.size() - start,
                                            plain.data(), plain.size())));
  out.erase(start, sizeof frame_magic);
}

std::uint64_t store_dictionary::plain_size(std::string_view packed) {
  std::array<char, max_frame_header_bytes> header{};
  std::memcpy(header.data(), &frame_magic, sizeof frame_magic);
  packed.copy(header.data() + sizeof frame_magic, header.size() - sizeof frame_magic);
  return checked(ZSTD_getFrameContentSize(header.data(), header.size()));
}

std::string_view store_dictionary::decompress(std::string_view packed, std::string& buffer) const {
  std::call_once(decompressor_made_,
                 [this] { decompressor_ = ZSTD_createDDict(bytes_.data(), bytes_.size()); });
  // zstd takes its fast loops only while it has room to overshoot.
  constexpr std::size_t overshoot = 64;
  const std::size_t frame_size = sizeof frame_magic + packed.size();
  const std::size_t room = plain_size(packed) + overshoot;
  if (buffer.size() < room + frame_size)
    buffer.resize(room + frame_size);
  char* frame = buffer.data() + room;
  std::memcpy(frame, &frame_magic, sizeof frame_magic);
  packed.copy(frame + sizeof frame_magic, packed.size());
  return {buffer.data(),
          checked(ZSTD_decompress_usingDDict(decompression_context(), buffer.data(), room, frame,
                                             frame_size, decompressor_))};
}

}  // namespace troupe
