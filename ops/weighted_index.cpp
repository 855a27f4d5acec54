#include "variate/ops/weighted_index.h"

#include "variate/core/fail.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/kinds.h"
#include "variate/ops/math/search.h"
#include "variate/ops/promotion.h"
#include "variate/ops/reductions.h"

namespace variate {
namespace {

Shape rows_of(const Shape& table) {
  Shape rows;
  for (int axis = 0; axis + 1 < table.rank(); ++axis) rows.push_back(table[axis]);
  return rows;
}

/// Whether each share has a row of the table to itself.
bool is_one_to_one(const Shape& table, const Shape& shares) {
  return rows_of(table).squeezed() == shares.squeezed();
}

/// Finds each share in its row of a table, with `Search::find`.
template <class Search>
struct RowSearch : RowsOp {
  RowSearch() : RowsOp({Search::name, "weights share"}) {}
  void prepare(Exprs& args, Attrs& /*attrs*/) const override {
    args[0] = as_real(args[0]);
    args[1] = cast(args[1], DType::float64);
  }
  Type infer(Types args, const Attrs& /*attrs*/) const override {
    const Shape& table = args[0].shape;
    if (table.empty() || table.back() == 0)
      fail("the weights' shape is {}, expected rows of 1 or more", table);
    return {DType::int64, broadcast(rows_of(table), args[1].shape)};
  }
  bool differentiable(const Node& /*node*/, std::size_t /*arg*/) const override { return false; }
  int row_rank(Types /*args*/, const Shape& result, const Attrs& /*attrs*/) const override {
    return result.rank();
  }
  std::optional<std::vector<int>> axes_along(Types args, const Shape& result, const Attrs& /*attrs*/,
                                             int axis) const override {
    const int from_end = result.rank() - axis;
    return std::vector{args[0].shape.rank() - 1 - from_end, args[1].shape.rank() - from_end};
  }
  bool splits(Types args, const Attrs& attrs, std::size_t arg) const override {
    const Shape rows = arg == 0 ? rows_of(args[0].shape) : args[1].shape;
    return rows.squeezed() == infer(args, attrs).shape.squeezed();
  }

  /// Which of an argument's rows each element of the result reads.
  struct Partner {
    std::int64_t operator()(const Rows& rows, std::int64_t i) const {
      if (is_split) return i;
      std::int64_t row = 0;
      for (int axis = 0; axis < result.rank(); ++axis) {
        if (strides[axis] != 0) row += (rows.first + i) / steps[axis] % result[axis] * strides[axis];
      }
      return row;
    }
    bool is_split;
    Shape result, strides, steps = dense_strides(result);
  };

  Kernel kernel(Types args, const Type& result, const Attrs& attrs) const override {
    const Shape& shape = result.shape;
    const Partner row{splits(args, attrs, 0), shape, broadcast_strides(rows_of(args[0].shape), shape.rank())};
    const Partner share{splits(args, attrs, 1), shape, broadcast_strides(args[1].shape, shape.rank())};
    const std::int64_t length = args[0].shape.back();
    const auto kernel_for = [&]<class T>(T) -> Kernel {
      return [=](const Rows& rows) {
        const auto* table = reinterpret_cast<const T*>(rows.args[0]);
        const auto* shares = reinterpret_cast<const double*>(rows.args[1]);
        auto* out = reinterpret_cast<std::int64_t*>(rows.out);
        for (std::int64_t i = 0; i < rows.count; ++i) {
          out[i] = Search::find(table + row(rows, i) * length, length, shares[share(rows, i)]);
        }
        return rows.count;
      };
    };
    return args[0].dtype == DType::float32 ? kernel_for(0.0F) : kernel_for(0.0);
  }
};

/// The same as `WeightedIndex`, given the running sums.
struct RunningSumIndex : RowSearch<RunningSumIndex> {
  static constexpr auto name = "running_sum_index";

  template <class T>
  static std::int64_t find(const T* sums, std::int64_t length, double share) {
    return math::search_running_sums(sums, length, share);
  }
};

struct WeightedIndex : RowSearch<WeightedIndex> {
  static constexpr auto name = "weighted_index";

  std::int64_t cost(Types args, const Attrs& /*attrs*/) const override { return 16 + args[0].shape.back(); }
  Expr simplify(const Expr& node) const override {
    const Expr& weights = node->args[0];
    if (is_one_to_one(weights.shape(), node.shape())) return node;
    return build<RunningSumIndex>({cumsum(cast(weights, DType::float64), -1), node->args[1]});
  }

  template <class T>
  static std::int64_t find(const T* weights, std::int64_t length, double share) {
    return math::search_weights(weights, length, share);
  }
};

}  // namespace

Expr weighted_index(const Expr& weights, const Expr& share) { return build<WeightedIndex>({weights, share}); }

void register_weighted_index(Registry& registry) { registry.add<WeightedIndex, RunningSumIndex>(); }

}  // namespace variate
