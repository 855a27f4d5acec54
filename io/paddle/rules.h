#pragma once
// How each of Paddle's ops is built from Variate's.

#include <functional>
#include <map>

#include "variate/core/signature.h"
#include "variate/io/paddle/pir.h"
#include "variate/io/paddle/ranges.h"

namespace variate::paddle {

/// An operation of the file, with its operands imported.
struct Call {
  const Operation& op;
  const Attrs& attrs;
  /// Each is one tensor, a list of them, or empty if it is left out.
  std::vector<Exprs> operands;
  Ranges& ranges;

  bool has(std::size_t operand) const { return operand < operands.size() && !operands[operand].empty(); }
  const Expr& operator[](std::size_t operand) const;
  /// Every operand, each as one tensor.
  Exprs tensors() const;

  bool is_constant(std::size_t operand) const;
  // Paddle passes axes, shapes and other settings as operands. These throw if one depends on a feed.
  Shape integers(std::size_t operand) const;
  std::int64_t integer(std::size_t operand) const;
  double number(std::size_t operand) const;

  /// Throws unless the attr has the one value that the rule is right for.
  void expect(const std::string& attr, const Attr& value) const;
};

/// An operand that lists sizes, of which some may be those of other tensors' dynamic axes.
class Sizes {
 public:
  struct Source {
    Expr tensor;
    int axis = 0;
  };

  explicit Sizes(const Exprs& operand);
  /// `fixed`, but with one size taken from a tensor.
  Sizes(const Shape& fixed, int position, const Source& source);

  /// A tensor of this shape, never to be computed, in which a -1 stands as 1.
  Expr like() const;

  /// 1 at the positions that have a source.
  Shape fixed;
  std::map<int, Source> sources;
};

struct Rule {
  /// Checks the call against the signature, then builds.
  Exprs operator()(const Call& call) const;

  /// Paddle's name for the op, its operands, and every attr that `build` accounts for.
  Signature signature;
  /// Gives the tensors of the op's results, in order. It may leave out the last, such as a dropout's mask.
  std::function<Exprs(const Call&)> build;
};

class Rules {
 public:
  /// `build` gives an Expr or Exprs.
  template <class Build>
  void add(const Signature& signature, Build build) {
    rules_.emplace(signature.name, Rule{signature, [build](const Call& call) { return Exprs{build(call)}; }});
  }
  /// Null if there is none.
  const Rule* find(std::string_view name) const;

 private:
  std::map<std::string, Rule, std::less<>> rules_;
};

const Rules& rules();

/// The length of an axis that a rule must know as the graph is built.
std::int64_t fixed_length(const Expr& x, std::int64_t axis);
/// The shape that an op named "..._batch_size_like" asks for, as `Sizes::like` gives it.
Expr batch_size_like(const Call& call);

void add_math_rules(Rules& rules);
void add_layout_rules(Rules& rules);
void add_layer_rules(Rules& rules);
void add_draw_rules(Rules& rules);

}  // namespace variate::paddle
