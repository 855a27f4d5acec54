#include "python/binding/eager.h"

#include <nanobind/nanobind.h>

#include "variate/core/gradient_paths.h"
#include "variate/core/graph.h"
#include "variate/core/op.h"
#include "variate/core/primitives.h"
#include "variate/core/program.h"
#include "variate/executor/replay.h"

namespace variate::python {
namespace {

thread_local int tracing_depth = 0;

/// A constant with the derivatives of the formula that gave it. A leaf has a number, and no formula.
struct Recorded : Op {
  Recorded() : Op({"recorded", "value formula?", "leaf"}, Kind::lowered, 1) {}
  Type infer(Types args, const Attrs& /*attrs*/) const override { return args[0]; }
  bool differentiable(const Node& /*node*/, std::size_t arg) const override { return arg == 1; }
  Exprs grad(const Backward& b) const override { return {Expr(), b.g()}; }
};

bool is_recorded(const Expr& x) { return &x->op == &instance<Recorded>(); }
bool is_leaf(const Expr& x) { return is_recorded(x) && x->args.size() == 1; }

bool is_note(const Expr& x) {
  static const Op* const op = &image_of(0, "", {0})->op;
  return &x->op == op;
}

const Expr* stored_value(const Expr& x) {
  static const Op* const stop = &stop_gradient(0)->op;
  const Expr* at = &x;
  while (is_recorded(*at) || is_note(*at) || &(*at)->op == stop) at = &(*at)->args[0];
  return (*at)->op.kind == Kind::constant ? at : nullptr;
}

std::vector<Tensor> values_of(const Exprs& roots) {
  const nanobind::gil_scoped_release unlocked;
  return replay(roots, stored_value);
}

/// Whether holding x keeps earlier results alive, so that a loop would grow.
bool holds_the_past(const Expr& x) {
  const auto is_link = [](const Expr& node) {
    return is_note(node) || (is_recorded(node) && !is_leaf(node));
  };
  return std::ranges::any_of(topological_order({x}, is_link), is_link);
}

/// A value to compute: a result, or the input of a transform that made another of these.
struct Wanted {
  Expr formula;
  /// For an input: the position of its image, the transform's name and the transform's parameters.
  std::size_t image = 0;
  std::string function{};
  Exprs parameters{};
};

/// Adds the inputs that are noted on `wanted[image]`, until there are `limit` in all.
void add_sources(std::vector<Wanted>& wanted, std::size_t image, std::size_t limit, bool has_history) {
  if (!is_image(wanted[image].formula)) return;
  const Expr end = false;
  const std::ptrdiff_t first = std::ssize(wanted);
  const Expr notes = with_notes_of(end, wanted[image].formula);
  for (const Expr* note = &notes; !same_node(*note, end) && wanted.size() < limit; note = &(*note)->args[0]) {
    const Exprs& args = (*note)->args;
    Wanted source{args[1], image, (*note)->attrs.text("function"), {args.begin() + 2, args.end()}};
    const auto repeats = [&](const Wanted& other) { return other.function == source.function; };
    if (std::any_of(wanted.begin() + first, wanted.end(), repeats)) continue;
    if (has_history || std::ranges::none_of(source.parameters, holds_the_past))
      wanted.push_back(std::move(source));
  }
}

}  // namespace

bool is_eager() { return tracing_depth == 0 && Program::current() == nullptr; }

Tracing::Tracing() { ++tracing_depth; }
Tracing::~Tracing() { --tracing_depth; }

bool& keeps_history() {
  thread_local bool keeps = true;
  return keeps;
}

Exprs computed(const Exprs& values) {
  // The nearest notes are kept. With no limit, x = t.forward(x) in a loop would keep every x.
  constexpr std::size_t max_notes = 16;
  std::vector<Wanted> wanted;
  for (const Expr& value : values) wanted.push_back({value});
  std::vector<bool> has_history;
  Exprs unknown;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    has_history.push_back(keeps_history() && depends_on_a_leaf(wanted[i].formula));
    if (stored_value(wanted[i].formula) == nullptr) unknown.push_back(wanted[i].formula);
    const bool is_result = i < values.size();
    add_sources(wanted, i, values.size() * (1 + max_notes), has_history[is_result ? i : wanted[i].image]);
  }

  std::vector<Tensor> tensors = unknown.empty() ? std::vector<Tensor>() : values_of(unknown);
  auto tensor = tensors.begin();
  Exprs results;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Expr &formula = wanted[i].formula, *stored = stored_value(formula);
    const Expr value = stored != nullptr ? *stored : Expr(std::move(*tensor++));
    results.push_back(has_history[i] ? build<Recorded>({value, formula}) : value);
  }
  for (std::size_t i = wanted.size(); i-- > values.size();) {
    Expr& image = results[wanted[i].image];
    image = image_of(image, wanted[i].function, joined({results[i]}, wanted[i].parameters));
  }
  results.resize(values.size());
  return results;
}

Tensor value_of(const Expr& x) {
  const Expr* stored = stored_value(x);
  if (stored == nullptr) return values_of({x})[0];
  return *constant_value(*stored);
}

bool needs_a_run(const Expr& x) {
  return std::ranges::any_of(topological_order({x}, stored_value), is_set_by_a_run);
}

Expr without_history(const Expr& x) {
  const Expr* stored = stored_value(x);
  return stored != nullptr && depends_on_a_leaf(x) ? *stored : x;
}

Expr leaf(const Expr& x, std::int64_t number) {
  const Expr* stored = stored_value(x);
  return build<Recorded>({stored != nullptr ? *stored : Expr(value_of(x))}, {{"leaf", number}});
}

bool depends_on_a_leaf(const Expr& x) {
  return std::ranges::any_of(reached_by_gradient({x}, is_recorded), is_recorded);
}

std::vector<std::pair<std::int64_t, Expr>> leaves_of(const Exprs& roots) {
  std::vector<std::pair<std::int64_t, Expr>> leaves;
  for (const Expr& node : reached_by_gradient(roots)) {
    if (is_leaf(node)) leaves.emplace_back(node->attrs.integer("leaf"), node);
  }
  return leaves;
}

}  // namespace variate::python
