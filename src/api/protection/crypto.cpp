// OpenSSL 3's EVP digests allocate on every hash, so the hashes use its older, direct calls.
#define OPENSSL_API_COMPAT 10101

#include "sealsim/protection/crypto.hpp"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "api/protection/x86_crypto.hpp"
#include "api/protection/x86_sha1.hpp"

namespace sealsim::protection {
namespace {

std::size_t rounds_for(ByteView key) {
  if (key.size() != 16 && key.size() != 24 && key.size() != 32) {
    throw std::invalid_argument("an AES key has 16, 24 or 32 bytes");
  }
  return (key.size() / 4) + 6;
}

const EVP_CIPHER* openssl_aes(std::size_t rounds) {
  if (rounds == 10) return EVP_aes_128_ecb();
  return rounds == 12 ? EVP_aes_192_ecb() : EVP_aes_256_ecb();
}

#ifdef __x86_64__
/// KeyExpansion of FIPS 197, and then the keys of its equivalent inverse cipher.
[[SEALSIM_X86_CRYPTO]] void expand_key(ByteView key, std::size_t rounds, Block* forward,
                                       Block* inverse) {
  std::array<std::uint32_t, 60> words{};
  std::memcpy(words.data(), key.data(), key.size());
  const std::size_t key_words = key.size() / 4;
  std::uint32_t round_constant = 1;
  for (std::size_t i = key_words; i < 4 * (rounds + 1); ++i) {
    std::uint32_t word = words[i - 1];
    const auto substituted = static_cast<std::uint32_t>(
        _mm_cvtsi128_si32(_mm_aeskeygenassist_si128(_mm_set1_epi32(static_cast<int>(word)), 0)));
    if (i % key_words == 0) {
      word = std::rotr(substituted, 8) ^ round_constant;
      round_constant = (round_constant << 1U) ^ ((round_constant >> 7U) * 0x11b);
    } else if (key_words == 8 && i % key_words == 4) {
      word = substituted;
    }
    words[i] = words[i - key_words] ^ word;
  }
  for (std::size_t round = 0; round <= rounds; ++round) {
    const __m128i round_key = x86::load(&words[4 * round]);
    x86::store(&forward[round], round_key);
    x86::store(&inverse[rounds - round],
               round == 0 || round == rounds ? round_key : _mm_aesimc_si128(round_key));
  }
}

template <std::size_t Rounds, bool Encrypts>
[[SEALSIM_X86_CRYPTO]] void run_blocks(const Block* keys, ByteView from, std::uint8_t* into) {
  for (std::size_t at = 0; at + block_bytes <= from.size(); at += block_bytes) {
    x86::store(into + at, x86::aes<Rounds, Encrypts>(keys, x86::load(&from[at])));
  }
}

template <bool Encrypts>
auto kernel_for(std::size_t rounds) {
  if (rounds == 10) return &run_blocks<10, Encrypts>;
  return rounds == 12 ? &run_blocks<12, Encrypts> : &run_blocks<14, Encrypts>;
}

/// GHASH of whole blocks and their lengths. The higher powers of `key` lie before it.
[[SEALSIM_X86_CRYPTO, gnu::always_inline]] inline __m128i short_ghash(ByteView blocks,
                                                                      bool clears_last_word,
                                                                      const std::uint64_t* key) {
  const std::size_t count = blocks.size() / block_bytes;
  x86::ProductSum sum;
  sum.add_lengths(blocks.size(), key);
#pragma GCC unroll 3
  for (std::size_t i = 0; i + 1 < count; ++i) {
    sum.add(x86::load(&blocks[i * block_bytes]), key - (2 * (count - i)));
  }
  const __m128i last = x86::load(blocks.last(block_bytes).data());
  sum.add(clears_last_word ? _mm_move_epi64(last) : last, key - 2);
  return sum.reduced();
}
#endif

/// A message in SHA-1's and SHA-256's blocks of 64 bytes. OpenSSL can pad and buffer it too, but
/// for a short message that takes nearly as long as the hash.
template <class Compress>
void for_each_padded_block(std::initializer_list<ByteView> pieces, Compress compress) {
  constexpr std::size_t block_size = 64;
  std::array<std::uint8_t, 2 * block_size> buffer{};
  std::size_t held = 0;
  std::uint64_t length = 0;
  for (ByteView piece : pieces) {
    length += piece.size();
    while (held + piece.size() >= buffer.size()) {
      std::copy_n(piece.begin(), buffer.size() - held, &buffer[held]);
      piece = piece.subspan(buffer.size() - std::exchange(held, 0));
      compress(ByteView(buffer));
      buffer = {};
    }
    // A piece is often freshly stored, and memcpy's wide loads would have to wait for that.
    for (; piece.size() >= 8; piece = piece.subspan(8), held += 8) {
      std::memcpy(&buffer[held], piece.data(), 8);
    }
    for (const std::uint8_t byte : piece) buffer[held++] = byte;
  }
  buffer[held++] = 0x80;
  if (held + sizeof length > buffer.size()) {
    compress(ByteView(buffer));
    buffer = {};
    held = 0;
  }
  const std::size_t size = held + sizeof length > block_size ? buffer.size() : block_size;
  put_big_endian<8>(&buffer[size - sizeof length], 8 * length);
  compress(ByteView(buffer).first(size));
}

}  // namespace

std::uint64_t detail::get_bits_bytewise(ByteView bytes, std::size_t offset, unsigned bits) {
  std::size_t index = offset / 8;
  std::uint64_t value = bytes[index] >> (offset % 8);
  for (std::size_t have = 8 - (offset % 8); have < bits; have += 8) {
    value |= std::uint64_t{bytes[++index]} << have;
  }
  return bits == 64 ? value : value & ((std::uint64_t{1} << bits) - 1);
}

void detail::put_bits_bytewise(ByteSpan bytes, std::size_t offset, unsigned bits,
                               std::uint64_t value) {
  for (; offset % 8 == 0 && bits >= 8; offset += 8, bits -= 8, value >>= 8U) {
    bytes[offset / 8] = static_cast<std::uint8_t>(value);
  }
  while (bits > 0) {
    const unsigned shift = offset % 8;
    const unsigned count = std::min(bits, 8 - shift);
    const unsigned mask = ((1U << count) - 1) << shift;
    std::uint8_t& byte = bytes[offset / 8];
    byte = static_cast<std::uint8_t>((byte & ~mask) | ((value << shift) & mask));
    value >>= count;
    offset += count;
    bits -= count;
  }
}

void Aes::Direction::Free::operator()(evp_cipher_ctx_st* context) const {
  EVP_CIPHER_CTX_free(context);
}

void Aes::Direction::run_without_kernel(ByteView from, ByteSpan into) const {
  if (stand_in) {
    for (std::size_t at = 0; at + block_bytes <= from.size(); at += block_bytes) {
      Block block;
      std::memcpy(block.data(), &from[at], block_bytes);
      std::ranges::copy(stand_in(block), &into[at]);
    }
    return;
  }
  const auto size = static_cast<unsigned>(from.size());
  if (size != 0 && EVP_Cipher(context.get(), into.data(), from.data(), size) <= 0) {
    throw std::runtime_error("OpenSSL could not run AES");
  }
}

Aes::Aes(ByteView key, [[maybe_unused]] CryptoMethod method) : rounds_(rounds_for(key)) {
#ifdef __x86_64__
  if (method == CryptoMethod::fastest && x86::has_crypto()) {
    expand_key(key, rounds_, encryption_.round_keys.data(), decryption_.round_keys.data());
    encryption_.kernel = kernel_for<true>(rounds_);
    decryption_.kernel = kernel_for<false>(rounds_);
    return;
  }
#endif
  for (Direction* direction : {&encryption_, &decryption_}) {
    direction->context.reset(EVP_CIPHER_CTX_new());
    if (!direction->context ||
        EVP_CipherInit_ex(direction->context.get(), openssl_aes(rounds_), nullptr, key.data(),
                          nullptr, direction == &encryption_ ? 1 : 0) != 1) {
      throw std::runtime_error("OpenSSL could not set up AES");
    }
  }
}

Aes::Aes(std::shared_ptr<BlockCipher> stand_in) {
  encryption_.stand_in = std::bind_front(&BlockCipher::encrypt, stand_in);
  decryption_.stand_in = std::bind_front(&BlockCipher::decrypt, std::move(stand_in));
}

Gmac::Gmac(ByteView key, CryptoMethod method) : Gmac(Aes(key, method), method) {}

Gmac::Gmac(Aes aes, CryptoMethod method)
    : aes_(std::move(aes)), ghash_(aes_.encrypt(Block{}), method) {
  // One of the hash key's powers is for the block of lengths.
  if (aes_.encryption_.kernel != nullptr && aes_.rounds_ == 10) {
    longest_short_message_ = (Ghash::batch - 1) * block_bytes;
  }
}

#ifdef __x86_64__
[[SEALSIM_X86_CRYPTO]] Block Gmac::short_tag(std::uint64_t address, std::uint64_t counter,
                                             ByteView blocks, bool clears_last_word) const {
  const Block first = counter_block(address, counter, 1);
  const __m128i mask = x86::aes<10, true>(aes_.encryption_.round_keys.data(), x86::load(&first));
  const std::uint64_t* const key = &ghash_.powers_[2 * (Ghash::batch - 1)];
  // With the usual size as a constant, the compiler leaves no loop.
  const __m128i sum = blocks.size() == 64 ? short_ghash(blocks.first(64), clears_last_word, key)
                                          : short_ghash(blocks, clears_last_word, key);
  return std::bit_cast<Block>(sum ^ mask);
}
#else
Block Gmac::short_tag(std::uint64_t, std::uint64_t, ByteView, bool) const {
  throw std::logic_error("this host has no instructions for GMAC");
}
#endif

Block Gmac::tag_of_cleared_copy(std::uint64_t address, std::uint64_t counter, ByteView blocks) {
  copy_.assign(blocks.begin(), blocks.end());
  std::ranges::fill(ByteSpan(copy_).last(8), 0);
  return tag_of_any_length(address, counter, copy_);
}

Block Gmac::tag_of_any_length(std::uint64_t address, std::uint64_t counter, ByteView ciphertext) {
  Block tag = aes_.encrypt(counter_block(address, counter, 1));
  Block sum{};
  ghash_.absorb(sum, ciphertext);
  if (const std::size_t rest = ciphertext.size() % block_bytes; rest != 0) {
    Block padded{};
    std::memcpy(padded.data(), ciphertext.last(rest).data(), rest);
    ghash_.absorb(sum, padded);
  }
  ghash_.absorb(sum, big_endian_block(0, 8 * ciphertext.size()));
  xor_bytes(tag, tag, sum);
  return tag;
}

std::array<std::uint8_t, 20> sha1(std::initializer_list<ByteView> pieces) {
#ifdef __x86_64__
  if (x86::has_sha()) {
    x86::Sha1 hash;
    for_each_padded_block(pieces, [&](ByteView blocks) { hash.compress(blocks); });
    return hash.digest();
  }
#endif
  SHA_CTX context;
  SHA1_Init(&context);
  for_each_padded_block(
      pieces, [&](ByteView blocks) { SHA1_Update(&context, blocks.data(), blocks.size()); });
  return std::bit_cast<std::array<std::uint8_t, 20>>(
      std::array{htobe32(context.h0), htobe32(context.h1), htobe32(context.h2), htobe32(context.h3),
                 htobe32(context.h4)});
}

std::array<std::uint8_t, 32> sha256(std::initializer_list<ByteView> pieces) {
  SHA256_CTX context;
  SHA256_Init(&context);
  for_each_padded_block(
      pieces, [&](ByteView blocks) { SHA256_Update(&context, blocks.data(), blocks.size()); });
  for (SHA_LONG& word : context.h) word = htobe32(word);
  return std::bit_cast<std::array<std::uint8_t, 32>>(context.h);
}

std::vector<std::uint8_t> Keys::main(std::size_t size) const {
  if (is_configured(size)) return issue("main", key_);
  if (size != 64) return derive("main", size);
  // No cipher has one key this long, so these are the two of XTS-AES-256.
  std::vector<std::uint8_t> both = is_configured(32) ? key_ : hashed("main", 32);
  for (const std::uint8_t byte : hashed("tweak", 32)) both.push_back(byte);
  return issue("main", both);
}

std::vector<std::uint8_t> Keys::derive(std::string_view purpose, std::size_t size) const {
  return issue(purpose, hashed(purpose, size));
}

std::vector<std::uint8_t> Keys::issue(std::string_view purpose,
                                      std::vector<std::uint8_t> bytes) const {
  if (log_ == nullptr) return bytes;
  Issued issued{std::string(purpose), bytes};
  if (std::ranges::find(*log_, issued) == log_->end()) log_->push_back(std::move(issued));
  return bytes;
}

std::vector<std::uint8_t> Keys::hashed(std::string_view purpose, std::size_t size) const {
  std::array<std::uint8_t, 9> header{static_cast<std::uint8_t>(size)};
  put_big_endian<8>(&header[1], epoch_);
  const std::vector<std::uint8_t> label(purpose.begin(), purpose.end());
  const auto digest = sha256({key_, header, label});
  if (size > digest.size()) throw std::invalid_argument("a derived key has at most 32 bytes");
  return {digest.begin(), digest.begin() + static_cast<std::ptrdiff_t>(size)};
}

}  // namespace sealsim::protection
