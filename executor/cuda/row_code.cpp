#include "variate/executor/cuda/row_code.h"

#include <fmt/ranges.h>

#include "variate/core/fail.h"
#include "variate/executor/cuda/device/protocol.h"
#include "variate/executor/cuda/products.h"
#include "variate/ops/axes.h"

namespace variate::cuda {
namespace {

using device::block_threads;
using device::warp_threads;

int axis_of(const Node& node) { return axis_index(node.attrs.integer("axis", 0), node.type.shape.rank()); }
Shape without_last(const Shape& shape, int count) { return shape.head(shape.rank() - count); }

/// Which element of `from` the element `index` of its broadcast to `to` is.
std::string before_broadcast(CodeBlock& block, const std::string& index, const Shape& from, const Shape& to) {
  if (from.squeezed() == to.squeezed()) return index;
  const Shape padded = Shape::filled(to.rank() - from.rank(), 1) + from;
  AxisList axes;
  for (int axis = 0; axis < to.rank(); ++axis)
    axes.push_back({{to[axis]}, padded[axis] == 1 ? "0" : block.size(padded.from(axis + 1))});
  return block.position(index, axes);
}

std::string define(const RowSite& site, const std::string& name, const std::string& value) {
  return fmt::format("const {} {} = {};\n", type_name(site.node.type.dtype), name, value);
}

std::string iota(const RowSite& site, const std::string& name) { return define(site, name, "i"); }

std::string size(const RowSite& site, const std::string& name) {
  const Shape& like = site.node.args[0].shape();
  Shape dims;
  for (const std::int64_t axis : Axes::of(site.node.attrs).resolve(like.rank())) dims.push_back(like[axis]);
  // It may be more than an Index holds, since no tensor of this shape need exist.
  return define(site, name, site.block.table.add([dims](const Sizes& sizes) { return sizes(dims).size(); }));
}

std::string concat(const RowSite& site, const std::string& name) {
  const int axis = axis_of(site.node);
  const std::string width = site.block.size(site.node.type.shape.from(axis));
  // Once past its own part, the column wraps around to beyond any other.
  std::string text = fmt::format("{0} {1}{{}};\n{{\nconst Index row = i / {2};\nIndex column = i % {2};\n",
                                 type_name(site.node.type.dtype), name, width);
  for (std::size_t part = 0; part < site.operands.size(); ++part) {
    text += fmt::format("if (column < {0}) {1} = {2}[row * {0} + column];\ncolumn -= {0};\n",
                        site.block.size(site.node.args[part].shape().from(axis)), name, site.operands[part]);
  }
  return text + "}\n";
}

std::string search(const RowSite& site, const std::string& name, const char* function) {
  const Shape &table = site.node.args[0].shape(), &result = site.node.type.shape;
  return define(site, name,
                fmt::format("math::{0}({1}.at(({2}) * {3}), {3}, {4}[{5}])", function, site.operands[0],
                            before_broadcast(site.block, "i", without_last(table, 1), result),
                            site.block.size({table.back()}), site.operands[1],
                            before_broadcast(site.block, "i", site.node.args[1].shape(), result)));
}

std::string weighted_index(const RowSite& site, const std::string& name) {
  return search(site, name, "search_weights");
}

std::string running_sum_index(const RowSite& site, const std::string& name) {
  return search(site, name, "search_running_sums");
}

std::string product(const RowSite& site, const std::string& name) {
  const Product p(site.node, {});
  CodeBlock& block = site.block;
  const std::string m = block.size({p.m}), n = block.size({p.n}), k = block.size({p.k});
  const AxisList x{{p.batch, block.size({p.m, p.k})}, {{p.m}, p.flip_x ? "1" : k}, {{p.n}, "0"}};
  const AxisList y{
      {p.batch, p.shares_y ? "0" : block.size({p.k, p.n})}, {{p.m}, "0"}, {{p.n}, p.flip_y ? k : "1"}};
  const std::string dot =
      fmt::format("dot<{}>({}, {}, {}, {}, {}, {}, {}, {})", type_name(site.node.type.dtype),
                  site.operands[0], block.position("i", x), p.flip_x ? m : "1", site.operands[1],
                  block.position("i", y), p.flip_y ? "1" : n, k, p.strong);
  if (!goes_to_cublas(block.table.plan.values[site.id], block.table.plan.sizes))
    return define(site, name, dot);
  // cuBLAS has run, and what is left is to give a strong product's NaNs a second look.
  return define(site, name, fmt::format("math::isnan({0}[i]) ? {1} : {0}[i]", block.output(site.id), dot));
}

Teamwork cumsum_work(const Node& node, const SizeRules& sizes) {
  const Shape &shape = node.type.shape, inner = shape.from(axis_of(node) + 1);
  const std::int64_t length = sizes.bound({shape[axis_of(node)]});
  const bool is_serial = length <= warp_threads || sizes.bound(inner) >= block_threads;
  return {shape.head(axis_of(node)) + inner, is_serial ? 1 : length <= 2048 ? warp_threads : block_threads};
}

std::string cumsum(const RowSite& site, const std::string& start) {
  const Shape& shape = site.node.type.shape;
  const int axis = axis_of(site.node);
  return fmt::format("running_sums{}, {}, {}, {});", start, site.block.size({shape[axis]}),
                     site.block.size(shape.from(axis + 1)), site.node.attrs.flag("reverse"));
}

int team_for_matrix(const Node& node, const SizeRules& sizes) {
  const std::int64_t n = sizes.bound({node.args[0].shape().back()});
  return n <= 8 ? 1 : n <= 64 ? warp_threads : block_threads;
}

Teamwork cholesky_work(const Node& node, const SizeRules& sizes) {
  return {without_last(node.type.shape, 2), team_for_matrix(node, sizes)};
}

std::string cholesky(const RowSite& site, const std::string& start) {
  const std::string fault =
      fmt::format(" note_fault(fault, {}, matrix, 0); ", site.block.table.fault_site(site.id));
  return fmt::format("cholesky{}, {}, [&](Index matrix) {{{}}});", start,
                     site.block.size({site.node.type.shape.back()}),
                     site.node.attrs.flag("or_nan") ? "" : fault);
}

Teamwork solve_work(const Node& node, const SizeRules& sizes) {
  return {without_last(node.type.shape, 2) + Shape{node.type.shape.back()}, team_for_matrix(node, sizes)};
}

std::string solve(const RowSite& site, const std::string& start) {
  const Attrs& attrs = site.node.attrs;
  const Shape& result = site.node.type.shape;
  const auto matrix_of = [&](int arg) {
    return fmt::format("[&](Index system) -> Index {{ return {}; }}",
                       before_broadcast(site.block, "system", without_last(site.node.args[arg].shape(), 2),
                                        without_last(result, 2)));
  };
  return fmt::format("solve{}, {}, {}, {{{}, {}, {}, {}}},\n{},\n{});", start,
                     site.block.size({result[result.rank() - 2]}), site.block.size({result.back()}),
                     attrs.flag("upper", true), attrs.flag("transpose"), attrs.flag("unitriangular"),
                     attrs.flag("strong"), matrix_of(0), matrix_of(1));
}

struct RowCode {
  /// Given the element's name, or for teams the start of the call: "<Team>(units, operands, out".
  std::string (*write)(const RowSite&, const std::string&);
  Teamwork (*teamwork)(const Node&, const SizeRules&) = nullptr;
};

const RowCode& code_of(const Node& node) {
  static const std::map<std::string, RowCode> codes{{"iota", {iota}},
                                                    {"size", {size}},
                                                    {"concat", {concat}},
                                                    {"weighted_index", {weighted_index}},
                                                    {"running_sum_index", {running_sum_index}},
                                                    {"dense_product", {product}},
                                                    {"cumsum", {cumsum, cumsum_work}},
                                                    {"cholesky_factor", {cholesky, cholesky_work}},
                                                    {"triangular_solve", {solve, solve_work}}};
  const auto found = codes.find(node.op.name());
  if (found == codes.end()) fail("the op '{}' has no code for a GPU", node.op.name());
  return found->second;
}

}  // namespace

bool needs_teams(const Node& node) { return code_of(node).teamwork != nullptr; }

std::string write_row_element(const RowSite& site, const std::string& name) {
  return code_of(site.node).write(site, name);
}

Teamwork teamwork(const Node& node, const SizeRules& sizes) { return code_of(node).teamwork(node, sizes); }

std::string write_team_call(const RowSite& site, const std::string& units, const std::string& out) {
  const int team_size = teamwork(site.node, site.block.table.plan.sizes).team_size;
  return code_of(site.node).write(
      site, fmt::format("<Team<{}>>({}, {}, {}", team_size, units, fmt::join(site.operands, ", "), out));
}

}  // namespace variate::cuda
