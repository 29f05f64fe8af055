// Plain sums keep their states side by side, so that one vector addition updates them
// all. A mean then costs about as much as a sum, and each group takes one cache line, not several.

#include <array>
#include <cstring>

#include "functions/aggregate/reducer.h"

namespace shoal {
namespace {

constexpr size_t kWidest = 4;
using TwoFloats [[gnu::vector_size(16)]] = Float;
using FourFloats [[gnu::vector_size(32)]] = Float;
using TwoInts [[gnu::vector_size(16)]] = uint64_t;
using FourInts [[gnu::vector_size(32)]] = uint64_t;

template <class T>
constexpr auto kFilled = [](T value) {
  std::array<T, kBlockRows> block{};
  block.fill(value);
  return block;
};
constexpr auto kFloatOnes = kFilled<Float>(1);
constexpr auto kIntOnes = kFilled<Int>(1);

/// Adds a value of each of two or four columns to a state, as one vector.
template <size_t kWidth, class Add>
struct RowAdder {
  using Floats = std::conditional_t<kWidth == 2, TwoFloats, FourFloats>;
  struct Row {
    Floats values;
  };

  std::array<const void*, kWidest> columns;
  Add add;

  const Float* column(size_t part) const { return static_cast<const Float*>(columns[part]); }

  void operator()(size_t i, Row& state) const {
    if constexpr (kWidth == 2) {
      add(state.values, Floats{column(0)[i], column(1)[i]});
    } else {
      add(state.values, Floats{column(0)[i], column(1)[i], column(2)[i], column(3)[i]});
    }
  }

  // Transposing squares of values takes a fraction of the loads.
  auto eight(size_t first) const {
    std::array<Row, 8> rows;
#pragma GCC unroll 4
    for (size_t at = 0; at < rows.size(); at += kWidth) {
      Floats square[kWidth];
#pragma GCC unroll 4
      for (size_t part = 0; part < kWidth; ++part)
        std::memcpy(&square[part], column(part) + first + at, sizeof(Floats));
      transpose(square, &rows[at]);
    }
    return [rows, add = add](size_t i, Row& state) { add(state.values, rows[i].values); };
  }

  static void transpose(const Floats* square, Row* rows) {
    if constexpr (kWidth == 2) {
      rows[0].values = __builtin_shufflevector(square[0], square[1], 0, 2);
      rows[1].values = __builtin_shufflevector(square[0], square[1], 1, 3);
    } else {
      const Floats evens[] = {__builtin_shufflevector(square[0], square[1], 0, 4, 2, 6),
                              __builtin_shufflevector(square[2], square[3], 0, 4, 2, 6)};
      const Floats odds[] = {__builtin_shufflevector(square[0], square[1], 1, 5, 3, 7),
                             __builtin_shufflevector(square[2], square[3], 1, 5, 3, 7)};
      rows[0].values = __builtin_shufflevector(evens[0], evens[1], 0, 1, 4, 5);
      rows[1].values = __builtin_shufflevector(odds[0], odds[1], 0, 1, 4, 5);
      rows[2].values = __builtin_shufflevector(evens[0], evens[1], 2, 3, 6, 7);
      rows[3].values = __builtin_shufflevector(odds[0], odds[1], 2, 3, 6, 7);
    }
  }
};

class Bundle final : public SharedStates {
 public:
  Bundle(const Terms& sums, size_t slots)
      : parts_(sums.size()),
        width_(std::bit_ceil(parts_)),
        discard_(slots),
        states_((slots + 1) * width_, 0) {
    if (std::ranges::count(sums, sums[0]->rows.keep, [](Term sum) { return sum->rows.keep; }) <
        std::ssize(sums))
      masked_ = Buffer<Int>(parts_ * kBlockRows);
    auto sums_floats = [](Term sum) { return sum->type.lane == Lane::Float; };
    const bool has_floats = std::ranges::any_of(sums, sums_floats);
    // Counts are exact as floats too, so they and the padding go along with the others.
    for (size_t part = 0; part < kWidest; ++part) {
      is_float_[part] =
          part < parts_ && !sums[part]->arguments.empty() ? sums_floats(sums[part]) : has_floats;
      columns_[part] = ones(part);
      gives_int_[part] = part < parts_ && !sums_floats(sums[part]);
    }
  }

  void add(size_t part, Slots slots, const Bool* keep, Inputs arguments, size_t count) override {
    columns_[part] = arguments.empty() ? ones(part) : arguments[0].data;
    if (keep && !masked_.empty()) {
      vectorized([=, from = static_cast<const Int*>(columns_[part]), to = &masked_[part * kBlockRows]] {
        for (size_t i = 0; i < count; ++i) to[i] = from[i] & -Int{keep[i]};
      });
      columns_[part] = &masked_[part * kBlockRows];
      keep = nullptr;
    }
    if (part + 1 < parts_) return;
    if (slots.uniform) return add_to_slot(slots.of_row[0], keep, count);
    with_adder(
        [&](auto adder, auto states) { vectorized([=] { for_states(slots, keep, count, states, adder); }); });
  }

  void merge(const SharedStates& later) override {
    with_adder([&]<class Adder>(Adder adder, std::span<typename Adder::Row> states) {
      const auto* others =
          reinterpret_cast<const Adder::Row*>(static_cast<const Bundle&>(later).states_.data());
      parallel_ranges(discard_, kStatesPerTask, [&](size_t begin, size_t end) {
        for (size_t slot = begin; slot < end; ++slot) adder.add(states[slot].values, others[slot].values);
      });
    });
  }

  void finish(size_t part, const Index* slots, size_t count, Output room) const override {
    with_part(part, [&]<class T>(T* states) {
      auto write = [=, width = width_]<class Result>(Result* results) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; ++i) results[i] = static_cast<Result>(states[slots[i] * width]);
      };
      gives_int_[part] ? write(room.as<Int>()) : write(room.as<T>());
    });
  }

 private:
  const void* ones(size_t part) const {
    return is_float_[part] ? static_cast<const void*>(kFloatOnes.data()) : kIntOnes.data();
  }

  template <class Visit>
  void with_part(size_t part, Visit visit) const {
    is_float_[part] ? visit(reinterpret_cast<Float*>(&states_[part])) : visit(&states_[part]);
  }

  void add_to_slot(Index slot, const Bool* keep, size_t count) {
    for (size_t part = 0; part < parts_; ++part) {
      with_part(part, [&]<class T>(T* states) {
        Sum<T> sum{states[slot * width_]};
        add_to_one(sum, keep, count, static_cast<const T*>(columns_[part]));
        states[slot * width_] = sum.result();
      });
    }
  }

  // Calls `visit` with the RowAdder for these sums, and the states as its rows.
  template <class Visit>
  void with_adder(Visit visit) const {
    width_ == 2 ? with_adder<2>(visit) : with_adder<kWidest>(visit);
  }

  template <size_t kWidth, class Visit>
  void with_adder(Visit visit) const {
    using Floats = std::conditional_t<kWidth == 2, TwoFloats, FourFloats>;
    using Ints = std::conditional_t<kWidth == 2, TwoInts, FourInts>;
    auto run = [&]<class Add>(const Add& add) {
      using Adder = RowAdder<kWidth, Add>;
      visit(Adder{columns_, add}, std::span(reinterpret_cast<Adder::Row*>(states_.data()), discard_ + 1));
    };
    const auto floats = static_cast<size_t>(std::count(is_float_.begin(), is_float_.begin() + kWidth, true));
    if (floats == kWidth) return run([](Floats& state, const Floats& row) { state += row; });
    if (floats == 0)
      return run([](Floats& state, const Floats& row) { state = Floats(Ints(state) + Ints(row)); });
    Ints real{};
    for (size_t part = 0; part < kWidth; ++part) real[part] = is_float_[part] ? ~uint64_t{0} : 0;
    run([real](Floats& state, const Floats& row) {
      state = Floats(Ints(Floats(Ints(state) & real) + Floats(Ints(row) & real)) |
                     ((Ints(state) & ~real) + (Ints(row) & ~real)));
    });
  }

  size_t parts_;
  size_t width_;
  Index discard_;
  Buffer<Int> states_;
  // Where the sums skip different rows, each adds zeros for them, which changes no bit.
  Buffer<Int> masked_;
  std::array<const void*, kWidest> columns_{};
  std::array<bool, kWidest> is_float_{};
  std::array<bool, kWidest> gives_int_{};
};

class SharingReducer final : public Reducer {
 public:
  SharingReducer(std::shared_ptr<SharedStates> states, size_t part)
      : states_(std::move(states)), part_(part) {}

  void add(Slots slots, const Bool* keep, Inputs arguments, size_t count) override {
    states_->add(part_, slots, keep, arguments, count);
  }
  void merge(const Reducer& later) override {
    if (part_ == 0) states_->merge(*static_cast<const SharingReducer&>(later).states_);
  }
  Values finish(const Index* slots, size_t count, Output room) const override {
    states_->finish(part_, slots, count, room);
    return {room.data};
  }

 private:
  std::shared_ptr<SharedStates> states_;
  size_t part_;
};

bool can_share(Term first, Term later) {
  if (first->bundling == Bundling::None || later->bundling == Bundling::None) return false;
  if (first->bundling == Bundling::Sum || later->bundling == Bundling::Sum)
    return first->bundling == later->bundling;
  return first->rows.keep == later->rows.keep;
}

}  // namespace

Reducers make_reducers(const Terms& reductions, size_t slots) {
  Reducers reducers(reductions.size());
  for (size_t first = 0; first < reductions.size(); ++first) {
    if (reducers[first]) continue;
    const bool sums = reductions[first]->bundling == Bundling::Sum;
    const size_t most = slots == 1 || reductions[first]->bundling == Bundling::None ? 1 : sums ? kWidest : 2;
    std::vector<size_t> members = {first};
    Terms terms = {reductions[first]};
    for (size_t index = first + 1; index < reductions.size() && terms.size() < most; ++index) {
      if (reducers[index] || !can_share(terms[0], reductions[index])) continue;
      members.push_back(index);
      terms.push_back(reductions[index]);
    }
    if (terms.size() == 1) {
      reducers[first] = (*terms[0]->as<MakeReducer>())(slots);
      continue;
    }
    const std::shared_ptr<SharedStates> shared =
        sums ? std::make_shared<Bundle>(terms, slots) : pair_extremes(terms[0], terms[1], slots);
    for (size_t part = 0; part < members.size(); ++part)
      reducers[members[part]] = std::make_unique<SharingReducer>(shared, part);
  }
  return reducers;
}

}  // namespace shoal
