#pragma once

#include "graph/graph.h"

namespace shoal {

// Row-by-row operations on terms, of which other functions are composed. Each checks its operands' types.

// convert.cpp

/// A dictionary's values; any other term as it is.
Term decode(Term term);
/// An integer, a float or a decimal. Booleans become 0 and 1.
Term to_number(Term term);
Term to_float(Term term);
/// An integer as an int64.
Term to_whole(Term term);
Term to_condition(Term term);
/// A term whose order and equality as a SortKey are those of keys: for a dictionary, its levels' ranks.
Term sortable(Term term);
/// Values that `<` can compare: a dictionary is decoded, unless it is ordered.
Term comparable(Term term);

/// For a text constant and a dictionary of text, the constant's level, or -1 if it is none of them.
std::optional<Int> level_of(Term constant, const Type& dictionary);

/// The type that holds the values of both, if there is one.
std::optional<Type> common_type(const Type& a, const Type& b);
/// The same values in a type that `common_type` gave. One that does not fit is an error.
Term convert(Term term, const Type& type);
/// The terms' common type, and the terms in it.
Type unified_type(const Terms& terms);
Terms unify(Terms terms);
/// What to do about two types that do not go together.
std::string cast_advice(const Type& a, const Type& b);
/// The same bits under another type of the same lane.
Term retype(Term term, const Type& type);
/// Exact numbers times `factor`, checked against the range of `type`.
Term fit(Term term, const Type& type, Wide factor = 1);

/// A float holds every integer up to this size.
constexpr Int kExactInFloat = Int{1} << 53;
/// Beyond the range of any type, so that `fit` refuses it.
constexpr Wide kTooLarge = ~(Wide{1} << 127);

struct Range {
  Wide least;
  Wide most;

  bool holds(Wide value) const { return value >= least && value <= most; }
};

/// What an exact type holds, in its steps.
Range range_of(const Type& type);

Wide power_of_ten(int exponent);
DataType decimal_type(int scale);
/// The coarsest of Arrow's units that can count steps of so many nanoseconds.
arrow::TimeUnit::type unit_for(Int tick);

// logic.cpp

Term both(Term a, Term b);
Term either(Term a, Term b);
Term negate(Term condition);
Term is_valid(Term term);
/// Null counts as false.
Term is_true(Term condition);

// A `keep` is a condition without nulls, or nothing for "everywhere".
Term keep_if(Term keep, Term condition);
Term keep_valid(Term keep, Term term);
/// The term where `keep` holds, and null elsewhere.
Term mask(Term term, Term keep);
/// A step whose kernel can fail, though not on a null. It sees nulls wherever its branch is not taken.
Term fallible(Step step, const ScalarKernel& kernel);

// choose.cpp

Term choose(Term condition, Term then, Term otherwise);

// compare.cpp

enum class Comparison : uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual };
Term compare(Comparison comparison, Term a, Term b);
/// As `sortable`, and floats become integers too, so that plain comparisons treat NaN as keys do.
Term as_key(Term term);
/// Two terms of one lane that compare as these do.
Terms made_alike(Term a, Term b, bool is_equality);
/// Whether these may be integers that no float equals.
bool may_round_in_float(Term term);

// arithmetic.cpp

Term add(Term a, Term b);
Term subtract(Term a, Term b);
Term multiply(Term a, Term b);
Term divide(Term a, Term b);
Term floor_divide(Term a, Term b);
Term modulo(Term a, Term b);
/// The type of a sum of such numbers or durations.
Type widened(const Type& type);

// formulas.cpp

Term float_power(Term base, Term exponent);

// text_building.cpp

/// The texts end to end.
Term concatenate(const Terms& texts, const std::string& separator = "");

}  // namespace shoal
