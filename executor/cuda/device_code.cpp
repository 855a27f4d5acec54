#include "variate/executor/cuda/device_code.h"

#include <sstream>

#include "variate/executor/cuda/device/protocol.h"
#include "variate/executor/cuda/lanewise_code.h"
#include "variate/executor/cuda/products.h"
#include "variate/executor/cuda/row_code.h"

namespace variate::cuda {
namespace {

/// Indents lines by their braces.
std::string indented(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  std::ptrdiff_t depth = 0;
  bool continues = false;
  for (std::string line; std::getline(lines, line);) {
    result +=
        std::string(2 * (depth - (line.starts_with('}') ? 1 : 0)) + (continues ? 4 : 0), ' ') + line + "\n";
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    continues = line.ends_with(',');
  }
  return result;
}

const char* index_type(const Plan& plan) {
  const auto is_huge = [&](const Value& value) {
    const Shape visited = visited_shape(*value.node.node());
    return std::max(plan.sizes.bound(visited), plan.sizes.bound(value.node.shape())) >= std::int64_t{1} << 31;
  };
  return std::ranges::any_of(plan.values, is_huge) ? "unsigned long" : "unsigned";
}

class ModuleWriter {
 public:
  explicit ModuleWriter(const Plan& plan) : plan_(plan), table_(plan, code_) {}

  DeviceCode write() {
    for (const Step& step : plan_.steps) {
      code_.steps.emplace_back();
      const Value& first = plan_.values[step.members[0].value];
      const bool is_all_cublas = goes_to_cublas(first, plan_.sizes) && !first.node->attrs.flag("strong");
      if (first.kind() != Kind::loop && !is_all_cublas) write_step(step);
    }
    code_.steps.emplace_back();
    write_copies();
    code_.source = fmt::format(
        "#define VARIATE_INDEX {}\n#include \"variate/executor/cuda/device/prelude.h\"\n\n"
        "namespace variate::device {{\n{}\n}}  // namespace variate::device\n",
        index_type(plan_), kernels_);
    return std::move(code_);
  }

 private:
  void add_kernel(const char* suffix, const std::string& body, std::int64_t blocks, std::int64_t parts = 1) {
    const std::string name = fmt::format("step_{}{}", code_.steps.size(), suffix);
    kernels_ +=
        indented(fmt::format("\nextern \"C\" __global__ void __launch_bounds__(block_threads)\n"
                             "{}(const long* __restrict__ table, FaultRecord* fault) {{\n{}}}\n",
                             name, body));
    code_.steps.back().launches.push_back({name, blocks, parts});
  }

  void add_kernel(const char* suffix, const Parts& parts) {
    std::string body;
    for (std::size_t part = 0; part < parts.texts.size(); ++part)
      body += fmt::format("if (blockIdx.y == {}) {{\n{}}}\n", part, parts.texts[part]);
    if (!body.empty()) add_kernel(suffix, body, parts.blocks, std::ssize(parts.texts));
  }

  void write_step(const Step& step) {
    table_.start_step(step);
    const Tiling tiling(plan_, step);
    Surroundings around{{}, CodeBlock(table_), CodeBlock(table_)};
    std::map<ValueId, Accumulation> accumulations;
    for (const Member& member : step.members) {
      if (plan_.values[member.value].kind() == Kind::accumulate)
        accumulations.try_emplace(member.value, member, step, tiling, around);
    }
    std::string tile;
    for (const std::vector<Tiling::Phase>& level : tiling.levels) {
      const std::size_t length = tile.size();
      for (const Tiling::Phase& phase : level) tile += write_phase(tiling, phase, accumulations);
      // The wait after the last level keeps the next tile out of scratch that is still being read.
      const bool is_followed =
          &level != &tiling.levels.back() || (tiling.scratch_bytes > 0 && !tiling.rows.empty());
      if (tile.size() > length && is_followed) tile += "__syncthreads();\n";
    }
    add_kernel("_clear", around.clear);
    if (!tile.empty()) add_kernel("", write_tiles(tiling, tile, around), tiling.blocks);
    add_kernel("_reduce", around.reduce);
    add_kernel("_finish", around.finish);
    code_.steps.back().tile_rows = tiling.tile_rows;
    code_.steps.back().blocks = tiling.blocks;
  }

  std::string write_phase(const Tiling& tiling, const Tiling::Phase& phase,
                          std::map<ValueId, Accumulation>& accumulations) {
    CodeBlock block(table_);
    const Member& member = *phase.members[0];
    const Node& node = *plan_.values[member.value].node.node();
    if (phase.is_lanewise) {
      write_lanewise(block, tiling, phase, accumulations);
    } else if (node.op.kind == Kind::accumulate) {
      accumulations.at(member.value).write_phase(block);
    } else if (node.type.shape.size() > 0) {
      const RowSite site{block, member.value, node, tiling.operands(block, member)};
      const std::string units = tiling.range(block, teamwork(node, plan_.sizes).units);
      block.add("{}", write_team_call(site, units, tiling.result(block, member)));
    }
    return block.empty() ? "" : "{\n" + block.text() + "}\n";
  }

  std::string write_tiles(const Tiling& tiling, const std::string& tile, Surroundings& around) {
    CodeBlock& block = around.before;
    if (!tiling.scratch_is_shared()) {
      block.add("char* const scratch = reinterpret_cast<char*>({}) + blockIdx.x * {}L;",
                table_.temporary(tiling.blocks * tiling.scratch_bytes), tiling.scratch_bytes);
    } else if (tiling.has_scratch()) {
      block.add("__shared__ long words[{}];\nchar* const scratch = reinterpret_cast<char*>(words);",
                tiling.scratch_bytes / 8 + 1);
    }
    if (tiling.rows.empty() && tiling.tile_rows == 1) {
      block.add("constexpr Index start = 0, first = 0, last = 1;\n{}", tile);
    } else {
      block.add("const Index rows = {}, tile = {}, start = blockIdx.x * tile;", block.size(tiling.rows),
                tiling.tile_rows);
      block.add("for (Index first = start; first < rows; first += gridDim.x * tile) {{");
      block.add("const Index last = least(first + tile, rows);\n{}}}", tile);
    }
    return around.after.empty() ? block.text() : block.text() + "{\n" + around.after.text() + "}\n";
  }

  /// A step writes straight to the first output that is its value. Any other output is a copy.
  void write_copies() {
    Parts copies;
    std::set<ValueId> taken;
    auto buffer = static_cast<BufferId>(plan_.values.size());
    for (const ValueId id : plan_.outputs) {
      const Value& value = plan_.values[id];
      const bool is_copy =
          value.kind() == Kind::input || value.kind() == Kind::constant || !taken.insert(id).second;
      code_.outputs.push_back(is_copy ? buffer++ : id);
      if (!is_copy) continue;
      CodeBlock block(table_);
      const std::string out = block.declare(fmt::format("Output<{}>", type_name(value.node.dtype())), "out",
                                            table_.address(code_.outputs.back()));
      block.add("for_each({}, [&](Index i) {{ {}[i] = {}[i]; }});", block.size(value.node.shape()), out,
                block.input(id));
      copies.add(block, groups_of(plan_.sizes.bound(value.node.shape()), device::block_threads));
    }
    add_kernel("_copy", copies);
  }

  const Plan& plan_;
  DeviceCode code_;
  Table table_;
  std::string kernels_;
};

}  // namespace

DeviceCode generate(const Plan& plan) { return ModuleWriter(plan).write(); }

}  // namespace variate::cuda
