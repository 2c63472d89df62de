// Storage that costs host memory only where it has been written.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "sealsim/copy_burst.hpp"
#include "sealsim/host_prefetch.hpp"
#include "sealsim/transfer.hpp"
#include "sealsim/types.hpp"

namespace sealsim {

class SparseBytes {
 public:
  /// Bytes never written read as `blank`.
  explicit SparseBytes(std::uint8_t blank = 0) : blank_(blank) {}

  void read(Address address, std::span<std::uint8_t> into) const {
    if (const std::uint8_t* bytes = mapped(address, into.size())) [[likely]] {
      copy_burst(into.data(), bytes, into.size());
    } else {
      read_pages(address, into);
    }
  }
  void write(Address address, std::span<const std::uint8_t> from) {
    if (std::uint8_t* bytes = mapped(address, from.size())) [[likely]] {
      copy_burst(bytes, from.data(), from.size());
    } else {
      write_pages(address, from);
    }
  }
  void access(const Request& request) {
    if (request.is_read()) {
      read(request.address, request.data);
    } else {
      write(request.address, request.data);
    }
  }
  /// Starts to bring the byte at `address` into the host's cache, if it is quick to find.
  void prefetch(Address address) const {
    if (const std::uint8_t* byte = mapped(address, 1)) prefetch_byte(byte);
  }

 private:
  static constexpr std::size_t page_bytes = 4096;
  static constexpr std::size_t chunk_bytes = 64;

  /// A page that is seldom written holds only its written chunks, so that scattered writes to a
  /// huge memory do not cost a page each. It becomes whole once it has a quarter of them.
  class Page {
   public:
    static constexpr std::uint64_t all_chunks = ~std::uint64_t{0};

    Page() = default;
    /// Has room for `chunks`, which include those of `other`. The new ones are `blank`.
    Page(const Page& other, std::uint64_t chunks, std::uint8_t blank);
    Page(const Page& other) : Page(other, other.chunks_, 0) {}
    Page& operator=(const Page& other) { return *this = Page(other); }
    Page(Page&&) noexcept = default;
    Page& operator=(Page&&) noexcept = default;
    ~Page() = default;

    /// A bit for each chunk that it holds.
    [[nodiscard]] std::uint64_t chunks() const { return chunks_; }
    [[nodiscard]] bool is_whole() const { return chunks_ == all_chunks; }
    [[nodiscard]] bool holds(std::size_t offset) const;
    /// The byte at `offset`, which it holds. The chunks lie in order.
    [[nodiscard]] std::uint8_t* at(std::size_t offset) const;

   private:
    static std::size_t bytes_in(std::uint64_t chunks);

    std::uint64_t chunks_ = 0;
    // NOLINTNEXTLINE(*-avoid-c-arrays): a vector would add a quarter to a page of one chunk.
    std::unique_ptr<std::uint8_t[]> storage_;
  };
  struct Recent {
    Address number = ~Address{0};
    Page* page = nullptr;
  };

  /// Pointers into `pages_`, noted as pages are written. A copy starts without them, since it has
  /// pages of its own.
  struct Index {
    Index() = default;
    Index(const Index& /*other*/) {}
    Index(Index&& other) noexcept { other.clear(); }
    // NOLINTNEXTLINE(performance-unnecessary-value-param): moving into it clears the source.
    Index& operator=(Index /*other*/) noexcept {
      clear();
      return *this;
    }
    ~Index() = default;
    void clear() noexcept {
      flat.clear();
      recent.fill({});
    }

    /// By number, the bytes of each whole page at a low address, or null.
    std::vector<std::uint8_t*> flat;
    /// Recently used pages, which save most other accesses a look-up in the hash table.
    std::array<Recent, 64> recent{};
  };

  /// Where the bytes are, if the flat table has one page that holds them all.
  [[nodiscard]] std::uint8_t* mapped(Address address, std::size_t size) const {
    const Address number = address / page_bytes;
    const std::size_t offset = address % page_bytes;
    if (number >= index_.flat.size() || size - 1 >= page_bytes - offset) [[unlikely]]
      return nullptr;
    std::uint8_t* const page = index_.flat[number];
    return page == nullptr ? nullptr : page + offset;
  }

  void read_pages(Address address, std::span<std::uint8_t> into) const;
  void write_pages(Address address, std::span<const std::uint8_t> from);
  [[nodiscard]] Page* find(Address number) const;
  void map_if_whole(Address number, Page& page);
  void make_room(Page& page, Address address, std::size_t length) const;

  std::uint8_t blank_;
  mutable std::unordered_map<Address, Page> pages_;
  mutable Index index_;
};

}  // namespace sealsim
