// The tile's sources of random bytes, all decided by a seed.
#pragma once

#include <openssl/evp.h>

#include <cstddef>
#include <cstdint>

#include "accelerator/cryptotile/openssl.hpp"
#include "accelerator/cryptotile/operation.hpp"

namespace sealsim::cryptotile {

/// Word `index` of the random stream `seed` (SplitMix64).
std::uint64_t random_word(std::uint64_t seed, std::uint64_t index);

/// Stands for the noise of a real entropy source.
class EntropySource {
 public:
  explicit EntropySource(std::uint64_t seed) : seed_(seed) {}

  ByteString draw(std::size_t size);

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

/// Hash_DRBG with SHA-256 (NIST SP 800-90A), which reseeds only when it is told to.
class HashDrbg {
 public:
  static constexpr std::size_t entropy_bytes = 32;
  static constexpr std::size_t nonce_bytes = 16;
  static constexpr std::size_t longest_request = 65536;

  /// `seed` is the entropy, then the nonce.
  HashDrbg(ByteView seed, ByteView personalisation);

  void reseed(ByteView entropy, ByteView additional);
  ByteString generate(std::size_t size, ByteView additional = {});

 private:
  using Context = Owned<EVP_RAND_CTX, EVP_RAND_CTX_free>;

  static Context make_context(const char* name, EVP_RAND_CTX* parent);
  void supply(const char* what, ByteView bytes);

  Context source_;
  Context drbg_;
};

}  // namespace sealsim::cryptotile
