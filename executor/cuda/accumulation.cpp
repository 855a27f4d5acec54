// The visited axes fall into two groups: those that the result keeps, numbered by k, and those that it
// reduces, numbered by l. Without an index, each k has its own element of the result.

#include "variate/executor/cuda/accumulation.h"

#include <bit>

#include "variate/core/fail.h"
#include "variate/executor/cuda/device/protocol.h"
#include "variate/executor/cuda/strided_code.h"
#include "variate/ops/patterns.h"

namespace variate::cuda {
namespace {

using device::block_threads;

std::int64_t power_of_two(std::int64_t count) { return std::bit_ceil<std::uint64_t>(count); }

/// The lanes of a team, if neighbouring threads take neighbouring terms of one total.
std::int64_t lanes_along(std::int64_t totals, std::int64_t terms) {
  const std::int64_t to_fill_block = std::min(power_of_two(terms), block_threads / power_of_two(totals));
  return std::max(to_fill_block, std::clamp<std::int64_t>(power_of_two(terms) / 4, 1, device::warp_threads));
}

/// The same if they take neighbouring totals, up to `most` of them.
std::int64_t lanes_across(std::int64_t totals, std::int64_t terms, std::int64_t most) {
  return std::min(power_of_two(terms), block_threads / std::min(power_of_two(totals), most));
}

}  // namespace

Accumulation::Accumulation(const Member& member, const Step& step, const Tiling& tiling, Surroundings& around)
    : member_(member),
      tiling_(tiling),
      around_(around),
      table_(around.before.table),
      sizes_(table_.plan.sizes),
      node_(*table_.plan.values[member.value].node.node()),
      method_(method_of(node_, member, step.rows)),
      visited_(visited_shape(node_)),
      kept_(kept_dims(node_)),
      reduced_(reduced_dims(node_)),
      element_(type_name(node_.type.dtype)),
      total_(is_float(node_.type.dtype) ? "double" : "long") {
  const Combine combine = static_cast<const StridedOp&>(node_.op).combine;
  constexpr const char* names[] = {"sum", "prod", "max", "min"};
  reducer_ = fmt::format("Reducer<Combine::{}, {}>", names[static_cast<int>(combine)], element_);
  if (method_ == Method::in_row || node_.type.shape.size() == 0) return;
  if (method_ == Method::scattered && (combine != Combine::sum || !is_float(node_.type.dtype)))
    fail("{} cannot run on a GPU, which scatters only sums of floats", node_.op.name());
  if (visited_.size() == 0 || (method_ != Method::scattered && !covers_result(kept_))) clear_result();
  if (visited_.size() == 0) return;
  if (method_ == Method::by_tiles || method_ == Method::to_one) finish_blocks();
  if (method_ == Method::afterwards) reduce_afterwards();
  if (method_ == Method::scattered) finish_scatter();
}

bool Accumulation::covers_result(const Shape& kept) const {
  return size_key(kept, sizes_) == size_key(node_.type.shape, sizes_);
}

std::string Accumulation::term(CodeBlock& block, const std::string& tensor, const std::string& k) const {
  const Shape strides = planned_layout(node_).strides;
  AxisList kept, reduced;
  const AxisList* previous = nullptr;
  for (int axis = 0; axis < visited_.rank(); ++axis) {
    if (visited_[axis] == 1) continue;
    AxisList& group = strides[axis] != 0 ? kept : reduced;
    if (&group != std::exchange(previous, &group)) group.emplace_back();
    group.back().dims.push_back(visited_[axis]);
    group.back().stride = block.size(visited_.from(axis + 1));
  }
  return fmt::format("{}[{}]", tensor, plus(block.position(k, kept), block.position("l", reduced)));
}

std::string Accumulation::partner(CodeBlock& block, const std::string& k) const {
  const StridedCode layout(block, node_);
  AxisList kept;
  for (int axis = 0; axis < visited_.rank(); ++axis) {
    const std::string stride = visited_[axis] == 1 ? "0" : layout.stride(axis);
    if (stride != "0") kept.push_back({{visited_[axis]}, stride});
  }
  return plus(layout.offset(), block.position(k, kept));
}

Accumulation::Team Accumulation::team(std::int64_t totals, std::int64_t terms,
                                      std::int64_t most_across) const {
  const Shape strides = planned_layout(node_).strides;
  int last = visited_.rank() - 1;
  while (last >= 0 && visited_[last] == 1) --last;
  const bool is_along = last >= 0 && strides[last] == 0;
  return {is_along ? lanes_along(totals, terms) : lanes_across(totals, terms, most_across), is_along};
}

std::string Accumulation::template_arguments(const Team& team) const {
  return fmt::format("<{}, Team<{}, {}>>", reducer_, team.size, team.are_neighbours);
}

std::string Accumulation::temporary(CodeBlock& block, const std::string& type, const char* role,
                                    std::int64_t bytes) {
  std::string& entry = temporaries_[role];
  if (entry.empty()) entry = table_.temporary(bytes);
  return block.declare(fmt::format("Output<{}>", type), fmt::format("{}{}", role, member_.value), entry);
}

std::string Accumulation::partials(CodeBlock& block) {
  return temporary(block, total_, "partials", partial_count_ * sizes_.bound(kept_) * total_bytes);
}

std::string Accumulation::terms(CodeBlock& block) {
  return temporary(block, element_, "terms", sizes_.bound(visited_) * size_of(node_.type.dtype));
}

std::string Accumulation::partners(CodeBlock& block) {
  return temporary(block, "Index", "partners", sizes_.bound(visited_) * total_bytes);
}

std::string Accumulation::exponents(CodeBlock& block) {
  return temporary(block, "unsigned", "exponents", sizes_.bound(node_.type.shape) * 4);
}

void Accumulation::write_phase(CodeBlock& block) {
  if (method_ == Method::in_row) return write_in_row(block);
  const std::int64_t terms = tiling_.tile_rows * sizes_.bound(tiling_.width(reduced_));
  const std::string count = block.size(kept_), totals = partials(block);
  block.add("reduce{}({{0, {}}}, {}, [&](Index k, Index l) {{ return {}; }}, [&](Index k, {} total) {{",
            template_arguments(team(sizes_.bound(kept_), terms, block_threads)), count,
            tiling_.range(block, reduced_), term(block, tiling_.operand(block, member_, 0), "k"), total_);
  block.add("{}& partial = {}[blockIdx.x * {} + k];", total_, totals, count);
  block.add("partial = first == start ? total : {}::combine(partial, total);\n}});", reducer_);
}

void Accumulation::write_in_row(CodeBlock& block) {
  const Shape& result = node_.type.shape;
  const StridedCode layout(block, node_);
  if (has_index(node_) && visited_.size() > 0) {
    block.add("for_each_in({}, [&](Index i) {{\n{}}});", tiling_.range(block, visited_),
              layout.check_index(member_.value, tiling_.operand(block, member_, 1) + "[i]", "j"));
  }
  if (result.size() == 0) return;
  // With an index, each of its values counts as one more kept coordinate, and takes the terms that have it.
  const Shape totals = has_index(node_) ? kept_ + Shape{planned_layout(node_).index_limit} : kept_;
  const std::string out = tiling_.result(block, member_);
  if (visited_.size() == 0 || !covers_result(totals)) {
    block.add("for_each_in({}, [&](Index i) {{ {}[i] = {}::identity(); }});\n__syncthreads();",
              tiling_.range(block, result), out, reducer_);
  }
  if (visited_.size() == 0) return;
  const std::string limit = has_index(node_) ? layout.index_limit() : "";
  const std::string k = has_index(node_) ? "k / " + limit : "k";
  std::string value = term(block, tiling_.operand(block, member_, 0), k), place = partner(block, k);
  if (has_index(node_)) {
    value = fmt::format("wrapped({0}, {1}) == k % {1} ? {2} : {3}::identity()",
                        term(block, tiling_.operand(block, member_, 1), k), limit, value, reducer_);
    place = plus(place, times("k % " + limit, layout.index_stride()));
  }
  const Team lanes =
      team(tiling_.tile_rows * sizes_.bound(tiling_.width(totals)), sizes_.bound(reduced_), block_threads);
  block.add("reduce{}({}, {{0, {}}},\n[&](Index k, Index l) {{ return {}; }},", template_arguments(lanes),
            tiling_.range(block, totals), block.size(reduced_), value);
  block.add("[&](Index k, {} total) {{ {}[{}] = total; }});", total_, out, place);
}

bool Accumulation::needs_elements() const { return method_ != Method::afterwards || member_.is_local(0); }

std::string Accumulation::write_element(CodeBlock& block, const std::string& term, const std::string& index) {
  if (method_ == Method::to_one)
    return fmt::format("total{0} = {1}::combine(total{0}, {2});\n", member_.value, reducer_, term);
  if (method_ == Method::afterwards) return fmt::format("{}[i] = {};\n", terms(block), term);
  if (node_.type.shape.size() == 0) return "";
  const StridedCode layout(block, node_);
  if (method_ == Method::one_to_one) {
    return fmt::format("{0}[{1}] = {2}::combine({2}::identity(), {3});\n", block.output(member_.value),
                       layout.partner(), reducer_, term);
  }
  // A bad index ends the run, so its term may go anywhere.
  const std::string place = fmt::format("place{}", member_.value);
  return fmt::format("const Index {} = {} == {} ? 0 : {};\n", place, index, layout.index_limit(),
                     plus(layout.partner(), times(index, layout.index_stride()))) +
         fmt::format("{0}[i] = {1};\n{2}[i] = {3};\nnote_exponent({4}[{3}], {1});\n", terms(block), term,
                     partners(block), place, exponents(block));
}

void Accumulation::clear_result() {
  CodeBlock block(table_);
  block.add("for_each({}, [&](Index i) {{ {}[i] = {}::identity(); }});", block.size(node_.type.shape),
            block.output(member_.value), reducer_);
  around_.clear.add(block, groups_of(sizes_.bound(node_.type.shape), block_threads));
}

void Accumulation::finish_blocks() {
  partial_count_ = tiling_.blocks;
  if (method_ == Method::to_one) {
    const std::string total = fmt::format("total{}", member_.value);
    around_.before.add("{} {} = {}::identity();", total_, total, reducer_);
    around_.after.add("{0} = team_total{1}({0});", total, template_arguments({block_threads, true}));
    around_.after.add("if (threadIdx.x == 0) {}[blockIdx.x] = {};", partials(around_.after), total);
  }
  finish_partials([rows = tiling_.rows, tile = tiling_.tile_rows, blocks = tiling_.blocks](
                      const Sizes& sizes) { return std::min(blocks, groups_of(sizes(rows).size(), tile)); });
}

void Accumulation::reduce_afterwards() {
  const std::int64_t totals = sizes_.bound(kept_), count = sizes_.bound(reduced_);
  const Team lanes = team(totals, count, device::warp_threads);
  const std::int64_t groups = groups_of(totals, block_threads / lanes.size);
  partial_count_ = std::min(groups_of(Parts::max_blocks, groups), groups_of(count, 8 * lanes.size));
  const Number slices = [slices = partial_count_](const Sizes& /*sizes*/) { return slices; };
  CodeBlock block(table_);
  const std::string source = member_.is_local(0) ? terms(block) : tiling_.operand(block, member_, 0);
  block.add("reduce_slices{}({}, {}, {},\n[&](Index k, Index l) {{ return {}; }},", template_arguments(lanes),
            block.size(kept_), block.size(reduced_), block.number(slices), term(block, source, "k"));
  block.add("[&](Index slice, Index k, {} total) {{ {}[slice * {} + k] = total; }});", total_,
            partials(block), block.size(kept_));
  around_.reduce.add(block, groups * partial_count_);
  finish_partials(slices);
}

void Accumulation::finish_partials(const Number& count) {
  constexpr std::int64_t totals_in_a_line = 8;
  const std::int64_t totals = sizes_.bound(kept_);
  // The number of blocks is left out, so that it does not change the source.
  const std::int64_t terms = method_ == Method::afterwards ? partial_count_ : block_threads;
  const Team lanes{lanes_across(totals, terms, totals_in_a_line), false};
  CodeBlock block(table_);
  block.add("reduce_slices{0}({1}, {2}, 1,\n[&](Index k, Index l) {{ return {3}[l * {1} + k]; }},",
            template_arguments(lanes), block.size(kept_), block.number(count), partials(block));
  block.add("[&](Index, Index k, {} total) {{ {}[{}] = total; }});", total_, block.output(member_.value),
            partner(block, "k"));
  around_.finish.add(block, groups_of(totals, block_threads / lanes.size));
}

void Accumulation::finish_scatter() {
  constexpr std::int64_t enough_sums = 8192, most_copies = 32;
  const Shape& result = node_.type.shape;
  const std::int64_t totals = sizes_.bound(result);
  const std::int64_t copies = std::clamp<std::int64_t>(enough_sums / totals, 1, most_copies);
  const auto sums = [&](CodeBlock& block) {
    return temporary(block, "FixedSum", "sums", copies * totals * std::int64_t{sizeof(device::FixedSum)});
  };
  CodeBlock clear(table_), add(table_), finish(table_);
  clear.add("for_each({}, [&](Index k) {{ {}[k] = 0; }});", clear.size(result), exponents(clear));
  clear.add("for_each({} * {}, [&](Index k) {{ {}[k] = FixedSum{{}}; }});", copies, clear.size(result),
            sums(clear));
  add.add("for_each({}, [&](Index i) {{\nconst Index k = {}[i];", add.size(visited_), partners(add));
  add.add("add_term({}[i % {} * {} + k], {}[k], {}[i]);\n}});", sums(add), copies, add.size(result),
          exponents(add), terms(add));
  finish.add("for_each({0}, [&](Index k) {{ {1}[k] = value_of({2}.at(k), {3}, {0}, {4}[k]); }});",
             finish.size(result), finish.output(member_.value), sums(finish), copies, exponents(finish));
  around_.clear.add(clear, groups_of(copies * totals, block_threads));
  around_.reduce.add(add, groups_of(sizes_.bound(visited_), block_threads));
  around_.finish.add(finish, groups_of(totals, block_threads));
}

}  // namespace variate::cuda
