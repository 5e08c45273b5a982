#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.hpp"

struct ssl_ctx_st;
struct ssl_st;

namespace troupe {

/// Paths of PEM files.
struct tls_files {
  /// Whose certificates the other end must have. None means no TLS.
  std::vector<std::string> authorities;
  std::string certificate;
  std::string key;
};

/// Mutual TLS 1.3, for both ends of a connection. Only the given authorities are trusted, and never
/// the system's.
class tls_trust {
public:
  /// Throws an error that names the file at fault.
  explicit tls_trust(const tls_files& files);

  /// With a reference of the caller's own.
  [[nodiscard]] ssl_ctx_st* share() const;
  /// Whether others would accept its certificate when they dial `host`.
  [[nodiscard]] bool is_certified_for(const std::string& host) const;

private:
  std::shared_ptr<ssl_ctx_st> context_;
};

/// Makes the handshake fail unless the other end's certificate names `host`.
void expect_host(ssl_st* session, const std::string& host);
/// What was wrong with the other end's certificate, or nothing.
[[nodiscard]] std::string_view certificate_fault(const ssl_st* session);
/// Says that `what` failed, and takes why from OpenSSL's queue of errors.
[[nodiscard]] error openssl_failure(std::string_view what);

}  // namespace troupe
