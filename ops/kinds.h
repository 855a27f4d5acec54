#pragma once
// What a back end can ask of an op, by its kind.

#include <functional>
#include <optional>

#include "variate/core/op.h"
#include "variate/ops/combine.h"
#include "variate/ops/elementwise.h"
#include "variate/ops/scan.h"

namespace variate {

namespace kernels {
struct Products;
/// Matrix products in plain loops, for a caller that has none better.
extern const Products plain_products;
}  // namespace kernels

/// The graph's side of a struct that derives from `op::Elementwise`. A back end finds its kernel by name.
class ElementwiseOp : public Op {
 public:
  ElementwiseOp(Signature signature, op::Typing typing, int cost)
      : Op(std::move(signature), Kind::elementwise), typing(typing), cost(cost) {}

  /// Like `apply`, but an op that computes only in float64 is wrapped in casts.
  Expr call(const Exprs& args) const;

  /// One element, by the scalar `eval`. `lane` is the dtype of the last argument.
  virtual void eval(DType lane, const std::byte* const* args, std::byte* out) const = 0;

  void prepare(Exprs& args, Attrs& attrs) const override;
  Type infer(Types args, const Attrs& attrs) const override;
  Exprs grad(const Backward& backward) const override;
  Expr simplify(const Expr& node) const override;

  const op::Typing typing;
  const int cost;

 protected:
  virtual op::Slopes<Expr> slopes(const Backward& backward) const = 0;
  virtual DType result_dtype(DType lane) const = 0;
};

/// Where a strided op finds the partner of each element that it visits: at `offset` plus the element's
/// coordinates times `strides`. With an index operand, the index times `index_stride` is added.
struct Layout {
  Shape strides;
  std::int64_t offset = 0;
  std::int64_t index_stride = 0;
  /// An index must lie in [-index_limit, index_limit); a negative one counts from the end.
  std::int64_t index_limit = 0;
};

/// An op of kind `read` visits its result and copies from its first argument. One of kind `accumulate`
/// visits its first argument and combines into its result. A second operand, if any, is an int64 index.
class StridedOp : public Op {
 public:
  StridedOp(Signature signature, Kind kind, std::size_t operands, Combine combine = Combine::sum)
      : Op(std::move(signature), kind, operands), combine(combine) {}

  virtual Layout layout(Types args, const Shape& result, const Attrs& attrs) const = 0;

  const Combine combine;
};

/// An op that computes the rows of its result independently, in any way. A row is what remains of a
/// tensor when its first `row_rank` coordinates are fixed.
class RowsOp : public Op {
 public:
  struct Rows {
    /// At row `first`, or at the start of an argument that is not split.
    const std::byte* const* args;
    std::byte* out;
    std::int64_t first, count;
    const kernels::Products* products = &kernels::plain_products;
    kernels::ScanKernel scan = kernels::plain_scan;
  };
  /// Returns how many rows it finished. Fewer than asked means that the next one has a fault.
  using Kernel = std::function<std::int64_t(const Rows&)>;

  explicit RowsOp(Signature signature, std::size_t operands = all)
      : Op(std::move(signature), Kind::rows, operands) {}

  virtual int row_rank(Types args, const Shape& result, const Attrs& attrs) const = 0;
  /// Whether this argument has the result's rows. Otherwise every row reads all of it.
  virtual bool splits(Types /*args*/, const Attrs& /*attrs*/, std::size_t /*arg*/) const { return true; }
  /// For sharding: the axis of each argument that runs along this one of the result, negative where none
  /// does. Nothing if the op mixes elements along it.
  virtual std::optional<std::vector<int>> axes_along(Types args, const Shape& result, const Attrs& attrs,
                                                     int axis) const {
    if (axis >= row_rank(args, result, attrs)) return {};
    std::vector<int> axes;
    for (const Type& arg : args) axes.push_back(axis - (result.rank() - arg.shape.rank()));
    return axes;
  }
  /// For sharding: an axis of each argument, over which the result is a sum; or none.
  virtual std::vector<int> summed_axes(Types /*args*/, const Attrs& /*attrs*/) const { return {}; }
  /// Roughly the time for one element of the result, counted in SIMD additions.
  virtual std::int64_t cost(Types /*args*/, const Attrs& /*attrs*/) const { return 16; }
  /// The fewest rows that the kernel should be given at once.
  virtual std::int64_t preferred_rows(Types /*args*/, const Attrs& /*attrs*/) const { return 1; }
  /// Whether the rows are instead those of its first argument, and the result is a sum over them: the kernel
  /// adds to float64 totals. Only a back end's own rewrite builds such an op.
  virtual bool sums_rows() const { return false; }
  /// The kernel must neither allocate nor throw. It also serves when only the number of rows along the first
  /// axis has changed.
  virtual Kernel kernel(Types args, const Type& result, const Attrs& attrs) const = 0;
  /// What is wrong with a row that the kernel could not finish.
  virtual std::string describe_fault(const Shape& row) const {
    return "row " + to_string(row) + " is not valid";
  }
};

/// A RowsOp that mixes elements only along its attr "axis", which every argument has in the same place.
class AlongAxisOp : public RowsOp {
 public:
  using RowsOp::RowsOp;

  int row_rank(Types /*args*/, const Shape& result, const Attrs& attrs) const override {
    return axis_index(attrs.integer("axis", 0), result.rank());
  }
  std::optional<std::vector<int>> axes_along(Types args, const Shape& result, const Attrs& attrs,
                                             int axis) const override {
    return axis == row_rank(args, result, attrs) ? std::nullopt
                                                 : std::optional(std::vector(args.size(), axis));
  }
};

/// Where the elements that a node visits lie among those of all ranks, if it is one rank's piece of a node.
struct Piece {
  /// From the attr "piece".
  static std::optional<Piece> of(const Attrs& attrs) {
    if (!attrs.has("piece")) return {};
    const Shape numbers = attrs.integers("piece");
    return Piece{static_cast<int>(numbers[0]), numbers[1], numbers[2]};
  }
  void note_in(Attrs& attrs) const { attrs.set("piece", Shape{axis, first, whole}); }

  int axis;
  /// Along that axis: where the piece starts, and the length of all together.
  std::int64_t first, whole;
};

/// The types of a node's arguments.
inline std::vector<Type> arg_types(const Node& node) { return types_of(node.args); }

}  // namespace variate
