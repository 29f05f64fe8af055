#include "graph/graph.h"

#include "core/column.h"
#include "core/errors.h"

namespace shoal {
namespace {

void append_bytes(std::string& key, const auto& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof(value));  // NOLINT(bugprone-sizeof-expression)
}

Values pass_through(Inputs arguments, size_t /*count*/, Output /*room*/) { return arguments[0]; }

}  // namespace

Terms Node::dependencies() const {
  Terms all = arguments;
  if (rows.keep) all.push_back(rows.keep);
  for (const OrderKey& key : rows.order) all.push_back(key.term);
  return all;
}

Term Graph::intern(std::string key, Node node) {
  constexpr size_t kUsualBytes = 64;
  key.reserve(key.size() + kUsualBytes);
  append_bytes(key, key.size());
  key += node.type.arrow->fingerprint();
  append_bytes(key, node.type.levels.get());
  append_bytes(key, node.type.original.get());
  append_bytes(key, node.arguments.size());
  for (const Term term : node.dependencies()) {
    append_bytes(key, term->id);
    node.stage = std::max(node.stage, term->stage);
  }
  for (const OrderKey& order : node.rows.order)
    key += {order.descending ? 'd' : 'a', order.nulls_first ? 'f' : 'l'};
  const auto [entry, is_new] = by_key_.try_emplace(std::move(key));
  if (!is_new) return entry->second;
  if (node.as<MakeReducer>() || node.as<Node::OverSpans>()) ++node.stage;
  node.graph = this;
  node.id = nodes_.size();
  node.origin = origin;
  return entry->second = &nodes_.emplace_back(std::move(node));
}

Term Graph::constant(Values values, const Type& type) {
  const Vector value(type.lane, 1);
  std::string key = values.has(0) ? "constant " : "null";
  if (!values.has(0)) {
    std::fill_n(value.data<char>(), value.width(), 0);
    value.valid()[0] = 0;
  } else if (type.lane == Lane::Text) {
    key += *value.data<Text>() = *values.as<Text>();
    arena_.keep_all({value.data<Text>(), 1});
  } else {
    value.write(0, 1, values, value.storage());
    key.append(values.as<char>(), value.width());
  }
  return intern(std::move(key),
                {.operation = Node::Constant{value}, .type = type, .nullable = !values.has(0)});
}

Term Graph::null(const Type& type) {
  constexpr Bool kInvalid = 0;
  return constant(Values{nullptr, &kInvalid}, type);
}

Term Graph::input(const Column& column) {
  std::string key = "column ";
  append_bytes(key, column.get());
  Term& known = by_key_[key];
  if (known) return known;
  const Column usable = computable(column);
  const Reader reader(usable);
  Type type(usable);
  if (const auto id = column->type()->id();
      id == arrow::Type::EXTENSION || (id == arrow::Type::DECIMAL256 && usable != column))
    type.original = column->type();
  known = intern(
      std::move(key),
      {.operation = Node::Input{reader}, .type = type, .level = Level::Row, .nullable = reader.nullable()});
  columns_.emplace(known, column);
  return known;
}

Term Graph::row_numbers(size_t rows) {
  return intern(
      "row numbers",
      {.operation = Node::Input{Reader::row_numbers(rows)}, .type = arrow::uint32(), .level = Level::Row});
}

Column Graph::column_of(Term term) const {
  const auto found = columns_.find(term);
  return found == columns_.end() ? nullptr : found->second;
}

// Kernels can read a constant at any level, but a group's value has to be repeated for its rows.
Term Graph::block_of(Term term) { return term && term->level == Level::Group ? per_row(term) : term; }

Term Graph::per_row(Term term) {
  if (term->level == Level::Row) return term;
  Node node{.operation = Node::Broadcast{},
            .type = term->type,
            .level = Level::Row,
            .nullable = term->nullable,
            .arguments = {term}};
  if (term->level == Level::Constant) node.operation = pass_through;
  return intern("per row", std::move(node));
}

Node Graph::start(Step& step, Level level) {
  const bool nullable =
      step.nulls == Nulls::Possible ||
      (step.nulls == Nulls::FromArguments && std::ranges::any_of(step.arguments, &Node::nullable));
  if (level == Level::Row) {
    for (Term& argument : step.arguments) argument = block_of(argument);
  }
  return {.type = step.type, .level = level, .nullable = nullable, .arguments = std::move(step.arguments)};
}

std::optional<Term> Graph::fold(const Step& step, const ScalarKernel& kernel) {
  std::vector<Values> arguments;
  for (const Term term : step.arguments) {
    if (term->level != Level::Constant) return std::nullopt;
    arguments.push_back(term->as<Node::Constant>()->value.values());
  }
  const Vector room(step.type.lane, 1);
  try {
    return constant(kernel(arguments, 1, {room.data(), room.valid()}), step.type);
  } catch (const ValueFailure& failure) {
    if (guard == nullptr) fail_query("{}", failure.message);
    return std::nullopt;
  }
}

Term Graph::scalar(Step step, ScalarKernel kernel) {
  if (const std::optional<Term> constant = fold(step, kernel)) return *constant;
  const Level level = std::ranges::max(step.arguments, {}, &Node::level)->level;
  Node node = start(step, level);
  node.operation = std::move(kernel);
  return intern(std::move(step.name), std::move(node));
}

Term Graph::reduce(Step step, Term keep, MakeReducer make, Bundling bundling) {
  Node node = start(step, Level::Row);
  node.bundling = bundling;
  node.operation = std::move(make);
  node.level = Level::Group;
  node.rows.keep = block_of(keep);
  return intern("reduce " + step.name, std::move(node));
}

Term Graph::scan(Step step, MakeScanner make) {
  Node node = start(step, Level::Row);
  node.operation = std::move(make);
  return intern("scan " + step.name, std::move(node));
}

Term Graph::over_spans(Step step, RowChoice rows, Placement placement, SpanKernel kernel) {
  Node node = start(step, Level::Row);
  node.operation = Node::OverSpans{std::move(kernel), placement};
  if (placement == Placement::Groups) node.level = Level::Group;
  node.nullable |= placement == Placement::Rows && rows.keep != nullptr;
  rows.keep = block_of(rows.keep);
  for (OrderKey& key : rows.order) key.term = block_of(key.term);
  node.rows = std::move(rows);
  return intern("spans " + step.name, std::move(node));
}

}  // namespace shoal
