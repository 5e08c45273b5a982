#include "actors/runtime/network/certificates.hpp"

#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <memory>

#include "actors/runtime/network/host_port.hpp"
#include "actors/runtime/network/tls.hpp"

namespace troupe {
namespace {

using key_ptr = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using certificate_ptr = std::unique_ptr<X509, decltype(&X509_free)>;
using bio_ptr = std::unique_ptr<BIO, decltype(&BIO_free)>;

void require(bool has_worked, std::string_view what = "cannot make a certificate") {
  if (!has_worked)
    throw openssl_failure(what);
}

bio_ptr reader_of(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

template <class Write>
std::string written_by(Write write) {
  const bio_ptr out{BIO_new(BIO_s_mem()), BIO_free};
  require(out && write(out.get()) == 1);
  char* bytes = nullptr;
  const long size = BIO_get_mem_data(out.get(), &bytes);
  return {bytes, static_cast<std::size_t>(size)};
}

/// A new key, and its certificate until that is signed.
class draft {
public:
  draft(const char* unit, const std::string& name, int days) {
    require(key_ && certificate_);
    X509* const own = certificate_.get();
    std::uint64_t serial = 0;
    require(RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1);
    // Valid from an hour ago, for machines whose clocks are behind.
    require(X509_set_version(own, X509_VERSION_3) == 1 &&
            ASN1_INTEGER_set_uint64(X509_get_serialNumber(own), serial | 1U) == 1 &&
            X509_gmtime_adj(X509_getm_notBefore(own), -3600) != nullptr &&
            X509_time_adj_ex(X509_getm_notAfter(own), days, 0, nullptr) != nullptr &&
            X509_set_pubkey(own, key_.get()) == 1);
    add_to_subject("OU", unit);
    add_to_subject("CN", name);
  }

  [[nodiscard]] X509* certificate() const noexcept { return certificate_.get(); }
  [[nodiscard]] EVP_PKEY* key() const noexcept { return key_.get(); }

  credential sign(X509* issuer, EVP_PKEY* issuer_key,
                  std::vector<std::pair<int, std::string>> extensions) const {
    X509* const own = certificate_.get();
    require(X509_set_issuer_name(own, X509_get_subject_name(issuer)) == 1);
    // These tell apart the authorities of two clusters that have one name.
    extensions.emplace_back(NID_subject_key_identifier, "hash");
    extensions.emplace_back(NID_authority_key_identifier, "keyid,issuer");
    X509V3_CTX context{};
    X509V3_set_ctx(&context, issuer, own, nullptr, nullptr, 0);
    for (const auto& [kind, value] : extensions) {
      const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension{
          X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str()), X509_EXTENSION_free};
      require(extension && X509_add_ext(own, extension.get(), -1) == 1);
    }
    require(X509_sign(own, issuer_key, EVP_sha256()) > 0);
    return {written_by([&](BIO* out) { return PEM_write_bio_X509(out, own); }),
            written_by([&](BIO* out) {
              return PEM_write_bio_PrivateKey(out, key(), nullptr, nullptr, 0, nullptr, nullptr);
            })};
  }

private:
  void add_to_subject(const char* field, const std::string& value) const {
    require(X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate()), field, MBSTRING_UTF8,
                                       reinterpret_cast<const unsigned char*>(value.c_str()), -1,
                                       -1, 0) == 1,
            fmt::format("cannot name a certificate [{}]", value));
  }

  key_ptr key_{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  certificate_ptr certificate_{X509_new(), X509_free};
};

std::string alternative_names(const std::vector<std::string>& hosts) {
  const auto fits_a_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_' || c == '*';
  };
  std::string names;
  for (const std::string& host : hosts) {
    const bool is_address = is_ip_address(host);
    if (!is_address && (host.empty() || !std::ranges::all_of(host, fits_a_name)))
      throw error(errors::illegal_argument, "[{}] is neither a host name nor an IP address", host);
    names += fmt::format("{}{}:{}", names.empty() ? "" : ",", is_address ? "IP" : "DNS", host);
  }
  return names;
}

}  // namespace

credential make_authority(const std::string& cluster_name, int days) {
  const draft made{"Troupe authority", cluster_name, days};
  return made.sign(made.certificate(), made.key(),
                   {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                    {NID_key_usage, "critical,keyCertSign,cRLSign"}});
}

credential make_node_credential(const credential& authority, const std::string& name,
                                const std::vector<std::string>& hosts, int days) {
  const certificate_ptr issuer{
      PEM_read_bio_X509(reader_of(authority.certificate).get(), nullptr, nullptr, nullptr),
      X509_free};
  require(issuer != nullptr, "cannot read the authority's certificate");
  const key_ptr issuer_key{
      PEM_read_bio_PrivateKey(reader_of(authority.key).get(), nullptr, nullptr, nullptr),
      EVP_PKEY_free};
  require(issuer_key && X509_check_private_key(issuer.get(), issuer_key.get()) == 1,
          "cannot use the authority's key");
  return draft{"Troupe node", name, days}.sign(issuer.get(), issuer_key.get(),
                                               {{NID_basic_constraints, "critical,CA:FALSE"},
                                                {NID_key_usage, "critical,digitalSignature"},
                                                {NID_ext_key_usage, "serverAuth,clientAuth"},
                                                {NID_subject_alt_name, alternative_names(hosts)}});
}

}  // namespace troupe
