#include "actors/cli/certs.hpp"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <system_error>

#include "actors/runtime/network/certificates.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr const char* authority_name = "authority";

fs::path certificate_path(const fs::path& folder, const std::string& name) {
  return folder / (name + ".crt");
}

fs::path key_path(const fs::path& folder, const std::string& name) {
  return folder / (name + ".key");
}

bool has_files_of(const fs::path& folder, const std::string& name) {
  return fs::exists(fs::symlink_status(certificate_path(folder, name))) ||
         fs::exists(fs::symlink_status(key_path(folder, name)));
}

error file_failure(std::string_view verb, const fs::path& path) {
  return {errors::io, "cannot {} [{}]: {}", verb, path.string(),
          std::generic_category().message(errno)};
}

std::string read_text(const fs::path& path) {
  const std::ifstream in{path};
  if (!in)
    throw file_failure("read", path);
  std::ostringstream text;
  text << in.rdbuf();
  return text.str();
}

/// A key is never readable by others, not even for a moment.
void write_new(const fs::path& path, const std::string& text, mode_t mode) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file < 0 || write(file, text.data(), text.size()) != std::ssize(text) || fsync(file) != 0)
    throw file_failure("write", path);
  close(file);
  fmt::print("wrote {}\n", path.string());
}

}  // namespace

void write_certs(const certs_options& options) {
  const fs::path folder = options.folder;
  const bool has_authority = has_files_of(folder, authority_name);
  if (has_authority && options.nodes.empty())
    throw error(errors::illegal_argument, "[{}] has an authority already, and no --node is given",
                options.folder);
  const credential authority = has_authority
                                   ? credential{read_text(certificate_path(folder, authority_name)),
                                                read_text(key_path(folder, authority_name))}
                                   : make_authority(options.cluster_name, options.days);
  std::map<std::string, credential> made;
  if (!has_authority)
    made[authority_name] = authority;
  for (const std::string& node : options.nodes) {
    const std::size_t equals = node.find('=');
    const std::string name = node.substr(0, equals);
    const std::string hosts = equals == std::string::npos ? name : node.substr(equals + 1);
    if (name.empty() || name.find('/') != std::string::npos)
      throw error(errors::illegal_argument, "[{}] cannot be the name of a file", name);
    if (made.contains(name) || has_files_of(folder, name))
      throw error(errors::illegal_argument,
                  "[{}] has a certificate or a key in [{}] already, and none is ever replaced",
                  name, options.folder);
    made[name] = make_node_credential(authority, name, absl::StrSplit(hosts, ','), options.days);
  }

  fs::create_directories(folder);
  for (const auto& [name, each] : made) {
    write_new(key_path(folder, name), each.key, 0600);
    write_new(certificate_path(folder, name), each.certificate, 0644);
  }
}

}  // namespace troupe
