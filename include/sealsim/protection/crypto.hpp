// The cryptography that parts compute with. None of it takes simulated time or allocates per call.
#pragma once

#include <endian.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct evp_cipher_ctx_st;

namespace sealsim::protection {

using ByteSpan = std::span<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

inline constexpr std::size_t block_bytes = 16;
using Block = std::array<std::uint8_t, block_bytes>;

/// Writes the low `Size` bytes of `value`, most significant first.
template <std::size_t Size>
void put_big_endian(std::uint8_t* into, std::uint64_t value) {
  const std::uint64_t bytes = htobe64(value << (64 - (8 * Size)));
  std::memcpy(into, &bytes, Size);
}

/// The block whose first 8 bytes are `high` and last 8 are `low`, each most significant first.
inline Block big_endian_block(std::uint64_t high, std::uint64_t low) {
  // One 16-byte store, because a host CPU stalls if a wide load follows several narrow stores.
  using Halves [[gnu::vector_size(block_bytes)]] = std::uint64_t;
  return std::bit_cast<Block>(Halves{htobe64(high), htobe64(low)});
}

/// `into` = `left` XOR `right`, over the length of `into`, which may be either of them.
inline void xor_bytes(ByteSpan into, ByteView left, ByteView right) {
  std::size_t done = 0;
  const auto xor_block = [&] {
    Block block;
    for (std::size_t i = 0; i < block_bytes; ++i) block[i] = left[done + i] ^ right[done + i];
    std::memcpy(&into[done], block.data(), block_bytes);
    done += block_bytes;
  };
  if (into.size() == 4 * block_bytes) {  // The usual unit needs no loop.
#pragma GCC unroll 4
    for (int block = 0; block < 4; ++block) xor_block();
    return;
  }
  while (done + block_bytes <= into.size()) xor_block();
  for (; done < into.size(); ++done) into[done] = left[done] ^ right[done];
}

namespace detail {

/// Whether a field lies in the 8 bytes from its first, and `bytes` has all of those.
inline bool lies_in_one_word(ByteView bytes, std::size_t offset, unsigned bits) {
  return (offset % 8) + bits <= 64 && (offset / 8) + 8 <= bytes.size() && bits != 0;
}
std::uint64_t get_bits_bytewise(ByteView bytes, std::size_t offset, unsigned bits);
void put_bits_bytewise(ByteSpan bytes, std::size_t offset, unsigned bits, std::uint64_t value);

}  // namespace detail

/// Fields of up to 64 bits, packed from the lowest bit of the first byte.
inline std::uint64_t get_bits(ByteView bytes, std::size_t offset, unsigned bits) {
  if (!detail::lies_in_one_word(bytes, offset, bits)) [[unlikely]] {
    return detail::get_bits_bytewise(bytes, offset, bits);
  }
  std::uint64_t word = 0;
  std::memcpy(&word, &bytes[offset / 8], sizeof word);
  return (le64toh(word) >> (offset % 8)) & (~std::uint64_t{0} >> (64 - bits));
}

inline void put_bits(ByteSpan bytes, std::size_t offset, unsigned bits, std::uint64_t value) {
  if (!detail::lies_in_one_word(bytes, offset, bits)) [[unlikely]] {
    return detail::put_bits_bytewise(bytes, offset, bits, value);
  }
  const std::uint64_t mask = (~std::uint64_t{0} >> (64 - bits)) << (offset % 8);
  std::uint64_t word = 0;
  std::memcpy(&word, &bytes[offset / 8], sizeof word);
  word = htole64((le64toh(word) & ~mask) | ((value << (offset % 8)) & mask));
  std::memcpy(&bytes[offset / 8], &word, sizeof word);
}

/// `fastest` uses the host's AES and carry-less multiply instructions, if it has them. `portable`
/// is what any other host does.
enum class CryptoMethod : std::uint8_t { fastest, portable };

/// Any cipher on blocks of 16 bytes, under one key.
class BlockCipher {
 public:
  BlockCipher() = default;
  BlockCipher(const BlockCipher&) = delete;
  BlockCipher& operator=(const BlockCipher&) = delete;
  virtual ~BlockCipher() = default;

  [[nodiscard]] virtual Block encrypt(const Block& block) = 0;
  [[nodiscard]] virtual Block decrypt(const Block& block) = 0;
};

/// AES on whole blocks, each on its own.
class Aes {
 public:
  /// The key has 16, 24 or 32 bytes.
  explicit Aes(ByteView key, CryptoMethod method = CryptoMethod::fastest);
  /// Passes every block through `stand_in`.
  explicit Aes(std::shared_ptr<BlockCipher> stand_in);

  /// `into` may be `from`.
  void encrypt(ByteView from, ByteSpan into) { encryption_.run(from, into); }
  void decrypt(ByteView from, ByteSpan into) { decryption_.run(from, into); }
  [[nodiscard]] Block encrypt(const Block& block) {
    Block result;
    encrypt(block, result);
    return result;
  }

 private:
  friend class Gmac;

  /// Encryption or decryption: by the host's instructions if it has a `kernel`, else by OpenSSL or
  /// by a stand-in.
  struct Direction {
    struct Free {
      void operator()(evp_cipher_ctx_st* context) const;
    };

    void run(ByteView from, ByteSpan into) {
      if (kernel == nullptr) return run_without_kernel(from, into);
      kernel(round_keys.data(), from, into.data());
    }
    void run_without_kernel(ByteView from, ByteSpan into) const;

    std::array<Block, 15> round_keys{};
    void (*kernel)(const Block* round_keys, ByteView from, std::uint8_t* into) = nullptr;
    std::unique_ptr<evp_cipher_ctx_st, Free> context;
    std::function<Block(const Block&)> stand_in;
  };

  std::size_t rounds_ = 0;
  Direction encryption_;
  Direction decryption_;
};

/// GHASH of NIST SP 800-38D, bare: it adds no padding and no length block.
class Ghash {
 public:
  using Method = CryptoMethod;

  explicit Ghash(const Block& key, Method method = Method::fastest);

  /// Continues from `state` over whole blocks.
  [[nodiscard]] Block hash(ByteView blocks, const Block& state = {}) const {
    Block result = state;
    absorb(result, blocks);
    return result;
  }
  /// The same, in place.
  void absorb(Block& state, ByteView blocks) const {
    while (blocks.size() >= block_bytes) {
      const std::size_t count = std::min(batch, blocks.size() / block_bytes);
      absorb_(state, blocks.first(count * block_bytes), &powers_[2 * (batch - count)]);
      blocks = blocks.subspan(count * block_bytes);
    }
  }

 private:
  friend class Gmac;
  static constexpr std::size_t batch = 8;
  /// The key's powers from `batch` down to 1, each as its low half and then its high half.
  std::array<std::uint64_t, 2 * batch> powers_{};
  void (*absorb_)(Block& state, ByteView blocks, const std::uint64_t* powers);
};

/// AES-GCM's tag for a ciphertext of any length, with a 96-bit IV and no associated data.
class Gmac {
 public:
  explicit Gmac(ByteView key, CryptoMethod method = CryptoMethod::fastest);
  explicit Gmac(Aes aes, CryptoMethod method = CryptoMethod::fastest);

  /// GCM's counter block `number`, for the IV made of address / 16 (32 bits) and `counter` (64).
  static Block counter_block(std::uint64_t address, std::uint64_t counter, std::uint32_t number) {
    return big_endian_block(((address / block_bytes) << 32U) | (counter >> 32U),
                            (counter << 32U) | number);
  }
  /// Above this, two addresses would share an IV.
  static constexpr std::uint64_t address_limit = std::uint64_t{block_bytes} << 32U;

  [[nodiscard]] Block tag(std::uint64_t address, std::uint64_t counter, ByteView ciphertext) {
    return is_short(ciphertext) ? short_tag(address, counter, ciphertext, false)
                                : tag_of_any_length(address, counter, ciphertext);
  }
  /// The tag of whole blocks, with zeros in place of their last 8 bytes. It suits a line of
  /// metadata that ends in its own tag.
  [[nodiscard]] Block tag_less_last_word(std::uint64_t address, std::uint64_t counter,
                                         ByteView blocks) {
    return is_short(blocks) ? short_tag(address, counter, blocks, true)
                            : tag_of_cleared_copy(address, counter, blocks);
  }

 private:
  /// Whether the host's instructions can make the tag in one pass.
  [[nodiscard]] bool is_short(ByteView message) const {
    return message.size() % block_bytes == 0 && message.size() - 1 < longest_short_message_;
  }
  [[nodiscard]] Block short_tag(std::uint64_t address, std::uint64_t counter, ByteView blocks,
                                bool clears_last_word) const;
  Block tag_of_any_length(std::uint64_t address, std::uint64_t counter, ByteView ciphertext);
  Block tag_of_cleared_copy(std::uint64_t address, std::uint64_t counter, ByteView blocks);

  Aes aes_;
  Ghash ghash_;
  std::size_t longest_short_message_ = 0;
  std::vector<std::uint8_t> copy_;
};

/// Each hashes its pieces, one after another.
std::array<std::uint8_t, 20> sha1(std::initializer_list<ByteView> pieces);
std::array<std::uint8_t, 32> sha256(std::initializer_list<ByteView> pieces);

/// A region's key, and the keys derived from it. A part takes all its keys from here.
class Keys {
 public:
  struct Issued {
    std::string purpose;  ///< "main", or what `derive` was given.
    std::vector<std::uint8_t> bytes;

    bool operator==(const Issued&) const = default;
  };

  /// `epoch` counts how often the region has been re-keyed.
  explicit Keys(ByteView key, std::uint64_t epoch = 0)
      : key_(key.begin(), key.end()), epoch_(epoch) {}

  /// The configured key itself, if it has `size` bytes and is still in use; else a derived one.
  [[nodiscard]] std::vector<std::uint8_t> main(std::size_t size = block_bytes) const;
  /// An independent key of up to 32 bytes for each `purpose`.
  [[nodiscard]] std::vector<std::uint8_t> derive(std::string_view purpose,
                                                 std::size_t size = block_bytes) const;
  /// Whether `main` gives the configured key for `size`.
  [[nodiscard]] bool is_configured(std::size_t size) const {
    return epoch_ == 0 && key_.size() == size;
  }

  /// From now on, adds each key that is asked for to `log`, once.
  void record_in(std::vector<Issued>& log) { log_ = &log; }

 private:
  [[nodiscard]] std::vector<std::uint8_t> hashed(std::string_view purpose, std::size_t size) const;
  [[nodiscard]] std::vector<std::uint8_t> issue(std::string_view purpose,
                                                std::vector<std::uint8_t> bytes) const;

  std::vector<std::uint8_t> key_;
  std::uint64_t epoch_;
  std::vector<Issued>* log_ = nullptr;
};

}  // namespace sealsim::protection
