#include "actors/runtime/network/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <system_error>

#include "actors/runtime/network/host_port.hpp"

namespace troupe {
namespace {

/// A node's common name is its own choice, and no host.
constexpr unsigned host_rules =
    X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS;

void require(long result, std::string_view what, const std::string& path) {
  if (result != 1)
    throw openssl_failure(fmt::format("cannot use the {} [{}]", what, path));
}

/// Without this, OpenSSL would wait for someone to type one.
int give_no_password(char* /*out*/, int /*size*/, int /*is_writing*/, void* /*data*/) {
  return -1;
}

}  // namespace

tls_trust::tls_trust(const tls_files& files) : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  SSL_CTX* const context = context_.get();
  if (context == nullptr)
    throw openssl_failure("cannot set up TLS");
  SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_default_passwd_cb(context, give_no_password);
  for (const std::string& authority : files.authorities)
    require(SSL_CTX_load_verify_file(context, authority.c_str()), "authority", authority);
  require(SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()), "certificate",
          files.certificate);
  require(SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM), "key",
          files.key);
  require(SSL_CTX_check_private_key(context), "key", files.key);
}

ssl_ctx_st* tls_trust::share() const {
  SSL_CTX_up_ref(context_.get());
  return context_.get();
}

bool tls_trust::is_certified_for(const std::string& host) const {
  X509* const own = SSL_CTX_get0_certificate(context_.get());
  if (is_ip_address(host))
    return X509_check_ip_asc(own, host.c_str(), host_rules) == 1;
  return X509_check_host(own, host.data(), host.size(), host_rules, nullptr) == 1;
}

void expect_host(ssl_st* session, const std::string& host) {
  X509_VERIFY_PARAM* const rules = SSL_get0_param(session);
  X509_VERIFY_PARAM_set_hostflags(rules, host_rules);
  const int result = is_ip_address(host)
                         ? X509_VERIFY_PARAM_set1_ip_asc(rules, host.c_str())
                         : X509_VERIFY_PARAM_set1_host(rules, host.data(), host.size());
  require(result, "host", host);
}

std::string_view certificate_fault(const ssl_st* session) {
  const long verdict = SSL_get_verify_result(session);
  return verdict == X509_V_OK ? "" : X509_verify_cert_error_string(verdict);
}

error openssl_failure(std::string_view what) {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code))
    return {errors::io, "{}: {}", what, std::generic_category().message(ERR_GET_REASON(code))};
  const char* const reason = ERR_reason_error_string(code);
  return {errors::io, "{}: {}", what, reason != nullptr ? reason : "it is malformed"};
}

}  // namespace troupe
