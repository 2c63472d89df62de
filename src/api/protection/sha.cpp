// SHA-1 and SHA-256 of short messages.
#include <openssl/sha.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "api/protection/x86_sha1.hpp"
#include "sealsim/protection/crypto.hpp"

namespace sealsim::protection {
namespace {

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
    const auto take_word = [&] {
      std::memcpy(&buffer[held], piece.data(), 8);
      piece = piece.subspan(8);
      held += 8;
    };
    if (piece.size() >= block_size) {
#pragma GCC unroll 8
      for (int word = 0; word < 8; ++word) take_word();
    }
    while (piece.size() >= 8) take_word();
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

}  // namespace sealsim::protection
