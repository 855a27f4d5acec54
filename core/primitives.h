#pragma once
// The few ops that graphs and autodiff are themselves made of.

#include "variate/core/expr.h"

namespace variate {

class Registry;

/// A value that is supplied from outside: a feed, or a subgraph's parameter. Programs declare theirs
/// with `data`.
Expr placeholder(const Type& type, std::string name = {});

/// A stand-in for any tensor of this shape, where only the shape is used.
Expr shape_only(const Shape& shape);

/// The values of a constant or a literal; null for any other node.
const Tensor* constant_value(const Expr& x);

/// One result of a node that has several.
Expr result(const Expr& node, std::size_t index);
Exprs results(const Expr& node);

/// `x`, but whatever computes it also runs every check that `others` depend on.
Expr after(const Expr& x, const Exprs& others);

/// `x`, treated as a constant by autodiff.
Expr stop_gradient(const Expr& x);

/// One value that can be had in two ways. The result is `known`, and `formula` is never computed. The
/// gradient goes to `known` if that depends on what is being differentiated by, and to `formula` otherwise.
/// So `same_value(stop_gradient(v), f)` has the value of v and the derivatives of f.
Expr same_value(const Expr& known, const Expr& formula);

/// `y`, with a note that it is the function named `function` of `sources`. An inverse that finds the note
/// with `sources_of` can return the source, through `same_value`, where rounding in y has lost it.
Expr image_of(const Expr& y, const std::string& function, const Exprs& sources);
/// The sources that `image_of` noted on `y` for this function, or none. It sees through `stop_gradient`,
/// `after` and `same_value`; behind a `stop_gradient`, the first source comes back stopped too.
Exprs sources_of(const Expr& y, const std::string& function);
bool is_image(const Expr& y);
/// `y`, which is `original` repeated or rounded, with the notes that `sources_of` finds on `original`.
Expr with_notes_of(const Expr& y, const Expr& original);

// These two are defined with the other ops of their kind, in ops/.
Expr add(const Expr& x, const Expr& y);
/// `value` in the shape and dtype of `like`.
Expr full_like(const Expr& like, const Expr& value);

void register_primitives(Registry& registry);

}  // namespace variate
