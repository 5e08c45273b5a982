#include "engine/storage/checked_file.hpp"

#include <boost/test/unit_test.hpp>
#include <random>
#include <string>

#include "engine/storage/mapping_registry.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/temporary_directory.hpp"

namespace troupe {
namespace {

constexpr file_format format{"test", 3};

std::string random_bytes(std::mt19937& random, std::size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes)
    byte = static_cast<char>(random());
  return bytes;
}

auto mentions(std::string text) {
  return [text = std::move(text)](const error& failure) {
    return failure.reason().find(text) != std::string::npos;
  };
}

BOOST_AUTO_TEST_SUITE(checked_files)

BOOST_AUTO_TEST_CASE(any_range_reads_back_however_it_was_appended) {
  std::mt19937 random{1};
  fake_disk storage;
  for (const std::size_t size : {0, 1, 16384, 16385, 2097151, 2097152, 4500000}) {
    const std::string payload = random_bytes(random, size);
    checked_writer writer{storage, "/file", format};
    while (writer.size() < size)
      writer.append(payload.substr(writer.size(), random() % (random() % 4 == 0 ? 700000 : 900)));
    writer.finish();

    const checked_file file{storage, "/file", format};
    BOOST_TEST(file.size() == size);
    for (int i = 0; i < 50; ++i) {
      const std::size_t offset = random() % (size + 1);
      const std::size_t length = random() % (size - offset + 1);
      BOOST_TEST((file.read(offset, length) == std::string_view{payload}.substr(offset, length)));
    }
    BOOST_TEST(file.read(size, 0).empty());
    BOOST_CHECK_THROW((void)file.read(size, 1), error);
    BOOST_CHECK_THROW((void)file.read(1, ~std::uint64_t{0}), error);
  }
}

BOOST_AUTO_TEST_CASE(every_changed_or_missing_byte_is_found_and_the_file_named) {
  fake_disk storage;
  replace_checked_file(storage, "/file", format, "a short payload");
  const std::string whole = storage.contents("/file");
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] ^= 1;
    for (const std::string& damaged : {changed, whole.substr(0, i)}) {
      storage.overwrite("/file", damaged);
      BOOST_CHECK_EXCEPTION(checked_file(storage, "/file", format).verify(), error,
                            mentions("[/file] is damaged"));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_block_fails_only_the_reads_that_touch_it) {
  fake_disk storage;
  replace_checked_file(storage, "/file", format, std::string(70 * checked_block_size, 'x'));
  std::string bytes = storage.contents("/file");
  bytes[file_header_size + 65 * checked_block_size] = 'y';
  storage.overwrite("/file", bytes);

  const checked_file file{storage, "/file", format};
  BOOST_CHECK_NO_THROW((void)file.read(0, 65 * checked_block_size));
  BOOST_CHECK_NO_THROW((void)file.read(66 * checked_block_size, 4 * checked_block_size));
  BOOST_CHECK_EXCEPTION((void)file.read(0, file.size()), error, mentions("block 65"));
  BOOST_CHECK_THROW((void)file.read(65 * checked_block_size - 1, 2), error);
}

BOOST_AUTO_TEST_CASE(another_format_or_a_newer_version_is_refused) {
  fake_disk storage;
  replace_checked_file(storage, "/file", format, "payload");
  BOOST_CHECK_EXCEPTION(checked_file(storage, "/file", {"other", 3}), error,
                        mentions("not a [other] file"));
  BOOST_CHECK_EXCEPTION(checked_file(storage, "/file", {"test", 2}), error,
                        mentions("a newer release"));
}

BOOST_AUTO_TEST_CASE(a_replaced_file_is_old_or_new_wherever_the_power_is_cut) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    fake_disk storage;
    replace_checked_file(storage, "/file", format, "old");
    storage.cut_power_after(seed % 8);
    bool replaced = true;
    try {
      replace_checked_file(storage, "/file", format, "new");
    } catch (const error&) {
      replaced = false;
    }
    storage.restart(seed);
    const checked_file file{storage, "/file", format};
    BOOST_TEST((file.read(0, 3) == "new" || (!replaced && file.read(0, 3) == "old")));
  }
}

BOOST_AUTO_TEST_CASE(the_local_disk_maps_files_and_knows_them_by_address) {
  const temporary_directory directory;
  const std::string path = directory.path() + "/file";
  replace_checked_file(local_disk(), path, format, "payload");
  BOOST_TEST(local_disk().list(directory.path()) == std::vector<std::string>{"file"});
  const char* address = nullptr;
  {
    const checked_file file{local_disk(), path, format};
    local_disk().remove(path);
    BOOST_TEST(file.read(0, 7) == "payload");
    address = file.address(0);
    BOOST_TEST(registered_mapping::path_at(address) == path);
  }
  BOOST_TEST(!registered_mapping::path_at(address));
  BOOST_CHECK_EXCEPTION((void)local_disk().map(path), error, mentions(path));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe
