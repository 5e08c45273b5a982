#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

struct ZSTD_CDict_s;
struct ZSTD_DDict_s;

namespace troupe {

/// Compresses documents one by one with zstd. What they have in common is in a dictionary, so a
/// fetch inflates only its own few hundred bytes. Any thread may call.
class store_dictionary {
public:
  /// How a dictionary came about, to tell when another would do better.
  struct training {
    std::uint64_t sample_bytes = 0;
    float ratio = 1;
  };

  /// Empty `bytes` mean no dictionary. Equal ones share an object, and with it zstd's tables.
  [[nodiscard]] static std::shared_ptr<const store_dictionary> share(std::string_view bytes,
                                                                     training origin);

  /// Gives document `index` of those to be stored. It need last only until the next call.
  using sampler = absl::FunctionRef<std::string_view(std::size_t index)>;

  /// `current`, unless these documents are enough to train one that is clearly better for them.
  [[nodiscard]] static std::shared_ptr<const store_dictionary> choose(
      std::shared_ptr<const store_dictionary> current, std::size_t doc_count,
      std::uint64_t plain_bytes, sampler document);

  store_dictionary(std::string_view bytes, training origin);
  store_dictionary(const store_dictionary&) = delete;
  store_dictionary& operator=(const store_dictionary&) = delete;
  ~store_dictionary();

  [[nodiscard]] std::string_view bytes() const noexcept { return bytes_; }
  [[nodiscard]] const training& origin() const noexcept { return origin_; }

  /// Appends to `out`.
  void compress(std::string_view plain, std::string& out) const;
  /// The result lies in `buffer`.
  [[nodiscard]] std::string_view decompress(std::string_view packed, std::string& buffer) const;
  [[nodiscard]] static std::uint64_t plain_size(std::string_view packed);

private:
  [[nodiscard]] float ratio_on(std::size_t doc_count, sampler document) const;

  std::string bytes_;
  training origin_;
  mutable std::once_flag compressor_made_;
  mutable std::once_flag decompressor_made_;
  mutable ZSTD_CDict_s* compressor_ = nullptr;
  mutable ZSTD_DDict_s* decompressor_ = nullptr;
};

}  // namespace troupe
