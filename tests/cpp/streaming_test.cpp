// The ways to write large results, which small tables never take, against plain copies.

#include <random>

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <gtest/gtest.h>

#include "core/bits.h"
#include "core/kept_texts.h"
#include "core/outflow.h"

namespace shoal {
namespace {

constexpr size_t kLargeWhole = kMostCachedBytes + 1;
constexpr size_t kMargin = 128;

using Bytes = std::vector<uint8_t>;

class Streaming : public testing::Test {
 protected:
  void for_seeds(const std::function<void()>& check) {
    for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      random_.seed(seed);
      check();
    }
  }

  size_t below(size_t limit) { return random_() % limit; }
  size_t short_or_long() { return below(below(2) == 0 ? 20 : 300); }

  Bytes random_bytes(size_t count) {
    Bytes bytes(count);
    for (uint8_t& byte : bytes) byte = below(256);
    return bytes;
  }

  template <class Builder>
  void check_kept_texts() {
    const size_t longest = 1 + short_or_long();
    const size_t percent_kept = below(110);
    const size_t skipped = below(10);
    Builder all;
    Builder wanted;
    std::vector<Bool> flags;
    for (size_t row = 0, rows = skipped + 1 + 3 * short_or_long(); row < rows; ++row) {
      const Bytes text = random_bytes(below(longest));
      auto append_to = [&, is_null = below(10) == 0](Builder& builder) {
        ASSERT_TRUE((is_null ? builder.AppendNull() : builder.Append(text.data(), text.size())).ok());
      };
      append_to(all);
      if (row >= skipped && flags.emplace_back(below(100) < percent_kept) != 0) append_to(wanted);
    }
    const Array texts = all.Finish().ValueOrDie()->Slice(static_cast<int64_t>(skipped));
    const Array kept = kept_texts(*texts->data(), flags.data(), below(2) * kLargeWhole);
    ASSERT_TRUE(kept->ValidateFull().ok());
    EXPECT_TRUE(kept->Equals(wanted.Finish().ValueOrDie()));
  }

 private:
  std::mt19937_64 random_;
};

TEST_F(Streaming, AppendsLeaveTheirNeighboursAlone) {
  for_seeds([&] {
    std::vector<Bytes> parts(below(12));
    size_t total = 0;
    for (Bytes& part : parts) total += (part = random_bytes(short_or_long())).size();
    Bytes written = random_bytes(total + 2 * kMargin);
    Bytes wanted = written;
    const size_t start = below(kMargin);
    Outflow outflow(&written[start], below(4) > 0 ? kLargeWhole : total);
    uint8_t* next = &wanted[start];
    for (const Bytes& part : parts) {
      outflow.append(part.data(), part.size());
      next = std::ranges::copy(part, next).out;
    }
    outflow.flush();
    finish_streaming();
    EXPECT_EQ(written, wanted);
  });
}

TEST_F(Streaming, GathersEveryWidthToAnyPlace) {
  for_seeds([&] {
    constexpr size_t kValues = 50;
    const size_t width = size_t{1} << below(5);
    const Bytes source = random_bytes(kValues * width);
    std::vector<uint32_t> indices(short_or_long());
    for (uint32_t& index : indices) index = below(kValues);
    Bytes written = random_bytes(indices.size() * width + 2 * kMargin);
    Bytes wanted = written;
    const size_t start = below(kMargin / width) * width;
    for (size_t i = 0; i < indices.size(); ++i)
      std::copy_n(&source[indices[i] * width], width, &wanted[start + i * width]);
    const std::vector<uint16_t> places(indices.begin(), indices.end());
    if (below(2) == 0) {
      stream_gather(width, source.data(), indices.data(), indices.size(), &written[start]);
    } else {
      stream_gather(width, source.data(), places.data(), places.size(), &written[start]);
    }
    finish_streaming();
    EXPECT_EQ(written, wanted);
  });
}

TEST_F(Streaming, ListsBitsAndWritesNoMore) {
  for_seeds([&] {
    const size_t count = below(2) == 0 ? short_or_long() : below(3 * kBlockRows);
    const size_t one_in = 1 + short_or_long();
    Bytes bits((count + 7) / 8, 0xff);
    std::vector<Index> wanted;
    for (size_t i = 0; i < count; ++i)
      below(one_in) == 0 ? wanted.push_back(7 + i) : static_cast<void>(bits[i / 8] ^= 1 << i % 8);
    std::vector<Index> listed(wanted.size() + kMargin);
    EXPECT_EQ(list_bits(bits.data(), count, 7, listed.data()), wanted.size());
    wanted.resize(listed.size());
    EXPECT_EQ(listed, wanted);
  });
}

TEST_F(Streaming, KeepsTheFlaggedTexts) {
  for_seeds([&] {
    check_kept_texts<arrow::BinaryBuilder>();
    check_kept_texts<arrow::LargeBinaryBuilder>();
  });
}

}  // namespace
}  // namespace shoal
