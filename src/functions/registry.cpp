#include "functions/registry.h"

#include <shared_mutex>

#include "core/errors.h"

namespace shoal {
namespace {

// Ours, and what other libraries call it.
constexpr std::pair<std::string_view, std::string_view> kForeignNames[] = {
    {"mean", "avg average"},
    {"sd", "std stddev"},
    {"var", "variance"},
    {"cor", "corr"},
    {"n for rows, or length for text", "len size"},
    {"n_distinct", "nunique n_unique"},
    {"prod", "product"},
    {"quantile", "percentile"},
    {"min_by", "arg_min"},
    {"max_by", "arg_max"},
    {"join_text", "string_agg"},
    {"lag", "shift"},
    {"row_index", "row_number"},
    {"rank", "min_rank"},
    {"cumsum", "cum_sum"},
    {"fill_forward", "ffill"},
    {"fill_backward", "bfill"},
    {"run_id", "rleid"},
    {"if_else", "ifelse when where iif"},
    {"coalesce", "fillna fill_null ifnull nvl replace_na"},
    {"is_null", "is_na isna isnull"},
    {"least", "pmin minimum min_horizontal"},
    {"greatest", "pmax maximum max_horizontal"},
    {"clip", "clamp"},
    {"low <= x <= high", "between is_between"},
    {"(rank(x) - 1) / (count(x) - 1)", "percent_rank"},
    {"log", "ln"},
    {"the operator **", "pow power"},
    {"ceil", "ceiling"},
    {"is_nan", "isnan"},
    {"is_inf", "isinf is_infinite"},
    {"is_finite", "isfinite"},
    {"asin", "arcsin"},
    {"acos", "arccos"},
    {"atan", "arctan"},
    {"atan2", "arctan2"},
    {"asinh", "arcsinh"},
    {"acosh", "arccosh"},
    {"atanh", "arctanh"},
    {"text", "str string to_string as_character"},
    {"cast", "astype"},
    {"cast(.., strict = false)", "try_cast"},
    {"cut", "bin_intervals bucket width_bucket"},
    {"length", "len_chars nchar str_length char_length strlen"},
    {"lower", "tolower to_lowercase str_to_lower lcase"},
    {"upper", "toupper to_uppercase str_to_upper ucase"},
    {"strip", "trim trimws strip_chars str_trim"},
    {"lstrip", "ltrim strip_chars_start"},
    {"rstrip", "rtrim strip_chars_end"},
    {"starts_with", "startswith startsWith str_starts"},
    {"ends_with", "endswith endsWith str_ends"},
    {"find", "instr strpos position str_locate"},
    {"substring", "substr str_sub left right"},
    {"split_part", "split strsplit str_split"},
    {"replace, or regex_replace for a pattern", "replace_all"},
    {"pad_left", "lpad rjust zfill pad_start str_pad"},
    {"pad_right", "rpad ljust pad_end"},
    {"concat_text", "concat concat_str concat_ws paste paste0 str_c"},
    {"regex_contains", "grepl str_detect like match matches regexp_matches regexp_like"},
    {"regex_extract", "str_extract regexp_extract"},
    {"regex_extract for text, or year, month and so on for times", "extract"},
    {"regex_replace", "gsub str_replace str_replace_all regexp_replace"},
    {"regex_count", "count_matches str_count regexp_count"},
    {"truncate", "date_trunc floor_date time_bucket"},
    {"parse_timestamp", "strptime to_datetime to_timestamp"},
    {"parse_date", "to_date as_date ymd dmy mdy"},
    {"format_time", "strftime date_format to_char"},
    {"timestamp(.., zone)", "convert_time_zone replace_time_zone with_tz force_tz tz_convert tz_localize"},
    {"time_of_day", "time"},
    {"weekday", "dayofweek day_of_week wday isodow"},
    {"day_of_year", "dayofyear ordinal_day yday"},
    {"week", "isoweek weekofyear"},
    {"to_epoch", "epoch unix_timestamp"},
    {"make_timestamp", "datetime make_datetime"},
    {"add_months or add_days", "offset_by date_add dateadd"},
};

// Users may add aggregates while other threads run queries.
std::shared_mutex extending;

}  // namespace

Registry& Registry::shared() {
  static Registry registry;
  return registry;
}

void Registry::extend(const std::string& name, const std::function<void(Registry&)>& add) {
  Registry& registry = shared();
  const std::unique_lock lock(extending);
  if (registry.by_name_.contains(name)) fail_query("A function is named {:?} already.", name);
  add(registry);
}

std::string_view Registry::kind_of(const std::string& name) const {
  const std::shared_lock lock(extending);
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::string_view() : found->second->kind;
}

std::vector<const FunctionEntry*> Registry::functions() const {
  const std::shared_lock lock(extending);
  std::vector<const FunctionEntry*> listed;
  for (const FunctionEntry& function : functions_) {
    if (!function.summary.empty() || function.kind == "aggregate") listed.push_back(&function);
  }
  std::erase_if(
      listed, [](const auto* function) { return function->signature.name().find(' ') != std::string::npos; });
  return listed;
}

Registry::Registry() {
  for (const auto add_family : {add_sums,        add_moments,       add_picks,       add_quantiles,
                                add_frequencies, add_sequences,     add_states,      add_ranks,
                                add_shifts,      add_cumulatives,   add_rolling,     add_arithmetic,
                                add_comparisons, add_membership,    add_logic,       add_choices,
                                add_mathematics, add_formulas,      add_casts,       add_cut,
                                add_text_search, add_text_building, add_letter_case, add_regular_expressions,
                                add_time_casts,  add_time_parts,    add_time_moves,  add_time_parsing,
                                add_time_text}) {
    add_family(*this);
  }
  add("window", "over(e, key..)",
      "The value of e for each row when the table is grouped by the keys instead, or not at all.",
      [](Call& call) { return call.binder.over(call.expr("e"), call.rest()); });
  auto applied = [](Call& call) { return call.binder.applied(call.expr("f"), call.rest()); };
  add("window", "apply(f, x..)", "", applied);
  add("scalar", "apply_by_row(f, x..)", "", applied);
}

void Registry::add(std::string kind, std::string signature, std::string summary,
                   std::function<Term(Call&)> bind) {
  const FunctionEntry& function = functions_.emplace_back(
      FunctionEntry{std::move(kind), Signature(std::move(signature)), std::move(summary), std::move(bind)});
  const bool is_prefix = function.kind == "operator" && function.signature.text().ends_with("(a)");
  (is_prefix ? prefixes_ : by_name_).emplace(function.signature.name(), &function);
}

void Registry::prefix(const std::string& mark, const std::function<Term(Term)>& apply) {
  add("operator", mark + "(a)", "", [apply](Call& call) { return apply(call["a"]); });
}

void Registry::infix(const std::string& mark, const std::function<Term(Term, Term)>& apply) {
  add("operator", mark + "(a, b)", "", [apply](Call& call) {
    const Term left = call["a"];
    return apply(left, call["b"]);
  });
}

const FunctionEntry& Registry::find(const std::string& name, size_t arguments) const {
  const std::shared_lock lock(extending);
  if (arguments == 1 && prefixes_.contains(name)) return *prefixes_.at(name);
  if (const auto found = by_name_.find(name); found != by_name_.end()) return *found->second;
  if (name == "desc") fail_query("desc(..) only wraps a whole key of sort, of a rank or of order_by.");
  if (name == "closest") fail_query("closest(..) only stands in a join's on.");
  for (const auto& [ours, foreign] : kForeignNames) {
    if (fmt::format(" {} ", foreign).find(" " + name + " ") != std::string::npos)
      fail_query("No function is named \"{}\". In Shoal it is {}.", name, ours);
  }
  std::vector<std::string> known;
  for (const auto& entry : by_name_) known.push_back(entry.first);
  fail_query("No function is named \"{}\".{}", name, did_you_mean(name, known));
}

}  // namespace shoal
