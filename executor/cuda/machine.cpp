#include "variate/executor/machine.h"

#include <bit>
#include <map>
#include <set>

#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/executor/arena.h"
#include "variate/executor/cuda/ports.h"
#include "variate/executor/cuda/products.h"
#include "variate/executor/cuda/stream.h"
#include "variate/executor/fault.h"
#include "variate/executor/repetition.h"

namespace variate::cuda {
namespace {

class Machine final : public variate::Machine {
 public:
  /// The GPU must be current.
  Machine(const Subgraph& graph, std::span<const Shape> input_shapes, const Gpu& gpu)
      : variate::Machine(make_device_plan(graph, input_shapes), gpu.place()),
        gpu_(gpu),
        code_(generate(plan_)),
        module_(gpu, code_.source),
        stream_(make_stream(gpu)),
        ports_(gpu, plan_, code_),
        addresses_(plan_.values.size() + plan_.outputs.size()) {
    lay_out_workspace();
    divide_into_segments();
    resize({});
  }

  void resize(const Sizes& sizes) override {
    set_sizes(sizes);
    ports_.resize(sizes_);
    for (std::size_t i = 0; i < code_.arguments.size(); ++i) {
      if (const auto* number = std::get_if<Number>(&code_.arguments[i]))
        ports_.table()[i] = (*number)(sizes_);
    }
    loop_bytes_ = 0;
    for (const auto& [step, loop] : loops_) {
      loop->resize(sizes_);
      loop_bytes_ += loop->own_bytes();
    }
    count_bytes();
  }

  void set_input(std::size_t index, const std::byte* data, Memory memory) override {
    ports_.set_input(index, data, memory);
  }
  void set_output(std::size_t index, std::byte* data, Memory memory) override {
    ports_.set_output(index, data, memory);
  }

  Status run(const RunKey& key) override {
    const Gpu::Current current(gpu_);
    ports_.send(addresses_);
    count_bytes();
    failed_loop_ = nullptr;
    fill_table(key);
    for (Segment& segment : segments_) {
      check(driver().launch_graph(graph_of(segment), thread_stream), "launch a graph");
      if (&segment == &segments_.back()) ports_.start_large_outputs();
      wait_for();
      if (ports_.fault().key != device::FaultRecord::none) return fault().status;
      if (&segment == &segments_.back()) break;
      Repetition& loop = *loops_.at(segment.end);
      if (const Status status = loop.run(key); status != Status::ok) {
        failed_loop_ = &loop;
        return status;
      }
    }
    ports_.unpack();
    return Status::ok;
  }

  std::string describe_fault() const override {
    return failed_loop_ != nullptr ? failed_loop_->describe_fault() : fault().describe(plan_, sizes_);
  }

  Profile profile(const RunKey& key, double seconds) override {
    if (run(key) != Status::ok) throw Error(describe_fault());
    Profile profile{gpu_.architecture(), {}, workspace_bytes_};
    for (std::size_t step = 0; step < plan_.steps.size(); ++step) {
      const StepCode& code = code_.steps[step];
      profile.steps.push_back(
          {sizes_(plan_.steps[step].rows), code.tile_rows, code.blocks, device::block_threads});
    }
    const Gpu::Current current(gpu_);
    time_steps(profile, seconds, [&](std::size_t step) {
      if (loops_.contains(step)) loops_.at(step)->run(key);
      start_step(step);
      wait_for(stream_.get());
    });
    return profile;
  }

 private:
  /// By step.
  using Products = std::map<std::size_t, Product>;
  /// Unlike kernels, cuBLAS does not read its addresses and sizes from the table.
  struct Recording {
    Products products;
    Resource graph;
  };
  /// The steps between two while loops, which are launched as one graph.
  struct Segment {
    std::size_t begin, end;
    Products products{};
    /// The last few, since a parameter or a loop's value takes turns between buffers.
    std::vector<Recording> recordings{};
  };

  const Value& first_value(std::size_t step) const {
    return plan_.values[plan_.steps[step].members[0].value];
  }

  void lay_out_workspace() {
    Arena arena;
    const std::int64_t temporaries = arena.take(code_.temporary_bytes).offset;
    std::vector<Arena::Region> regions(plan_.values.size());
    const auto make_room = [&](ValueId id) {
      const Expr& node = plan_.values[id].node;
      regions[id] = arena.take(plan_.sizes.bound(node.shape()) * size_of(node.dtype()));
    };
    std::vector<ValueId> constants;
    for (ValueId id = 0; id < std::ssize(plan_.values); ++id) {
      if (plan_.values[id].kind() == Kind::constant) make_room(constants.emplace_back(id));
    }
    const std::vector<std::vector<ValueId>> ending = last_reads(plan_);
    const std::set<BufferId> outputs(code_.outputs.begin(), code_.outputs.end());
    for (std::size_t step = 0; step < plan_.steps.size(); ++step) {
      for (const Member& member : plan_.steps[step].members) {
        if (member.stored && regions[member.value].offset < 0 && !outputs.contains(member.value))
          make_room(member.value);
      }
      for (const ValueId id : ending[step]) {
        if (regions[id].offset >= 0 && plan_.values[id].kind() != Kind::constant)
          arena.give_back(regions[id]);
      }
    }
    own_bytes_ = arena.size();
    workspace_ = gpu_.allocate(own_bytes_);
    temporaries_ = workspace_.get() + temporaries;
    for (std::size_t id = 0; id < regions.size(); ++id) {
      if (regions[id].offset >= 0) addresses_[id] = workspace_.get() + regions[id].offset;
    }
    for (const ValueId id : constants) {
      const Tensor& value = *constant_value(plan_.values[id].node);
      start_copy(addresses_[id], value.bytes(), value.byte_size());
    }
    wait_for();
  }

  void divide_into_segments() {
    segments_.push_back({0, 0});
    for (std::size_t step = 0; step < plan_.steps.size(); ++step) {
      if (goes_to_cublas(first_value(step), plan_.sizes)) {
        if (!multiplier_) multiplier_.emplace(gpu_, stream_.get());
        segments_.back().products.emplace(step, product_of(step));
      }
      if (first_value(step).kind() != Kind::loop) continue;
      segments_.back().end = step;
      loops_.emplace(step, Repetition::make(plan_, plan_.steps[step], services()));
      segments_.push_back({step + 1, 0});
    }
    segments_.back().end = code_.steps.size();
    if (multiplier_) own_bytes_ += Multiplier::workspace_bytes;
  }

  RepetitionServices services() {
    return {.back_end = back_end(gpu_.place()),
            .address = [this](ValueId id) { return addresses_[id]; },
            .allocate =
                [this](std::int64_t bytes) {
                  const Allocation memory = gpu_.allocate(bytes);
                  return std::shared_ptr<std::byte[]>(memory, memory.get());
                },
            .copy = [this](std::byte* to, Memory, const std::byte* from, Memory,
                           std::int64_t bytes) { gpu_.copy(to, from, bytes); }};
  }

  void count_bytes() { workspace_bytes_ = own_bytes_ + loop_bytes_ + ports_.device_bytes(); }

  void fill_table(const RunKey& key) {
    for (std::size_t i = 0; i < code_.arguments.size(); ++i) {
      const Argument& argument = code_.arguments[i];
      std::int64_t& word = ports_.table()[i];
      if (const auto* buffer = std::get_if<BufferId>(&argument)) {
        word = std::bit_cast<std::int64_t>(addresses_[*buffer]);
      } else if (const auto* temporary = std::get_if<Temporary>(&argument)) {
        word = std::bit_cast<std::int64_t>(temporaries_ + temporary->offset);
      } else if (const auto* draw = std::get_if<DrawKey>(&argument)) {
        word = std::bit_cast<std::int64_t>(draw->in(key));
      }
    }
  }

  Product product_of(std::size_t step) const {
    const Value& value = first_value(step);
    Product product(*value.node.node(), sizes_);
    product.x = addresses_[value.operands[0]];
    product.y = addresses_[value.operands[1]];
    product.out = addresses_[plan_.steps[step].members[0].value];
    return product;
  }

  void start_step(std::size_t step) {
    if (step < plan_.steps.size() && goes_to_cublas(first_value(step), plan_.sizes))
      multiplier_->start(product_of(step));
    for (const Launch& launch : code_.steps[step].launches)
      module_.start(launch, ports_.device_table(), ports_.device_fault(), stream_.get());
  }

  Handle graph_of(Segment& segment) {
    constexpr std::size_t max_recordings = 8;
    for (auto& [step, product] : segment.products) product = product_of(step);
    std::vector<Recording>& recordings = segment.recordings;
    const auto found = std::ranges::find(recordings, segment.products, &Recording::products);
    if (found != recordings.end()) return found->graph.get();
    if (recordings.size() == max_recordings) recordings.erase(recordings.begin());
    const Resource graph = record_graph(gpu_, stream_.get(), [&] {
      if (segment.begin == 0) ports_.start_parcel_out(stream_.get());
      for (std::size_t step = segment.begin; step < segment.end; ++step) start_step(step);
      ports_.start_parcel_back(stream_.get());
    });
    recordings.push_back({segment.products, graph});
    return graph.get();
  }

  Fault fault() const {
    constexpr int bits = device::FaultRecord::position_bits;
    const device::FaultRecord& record = ports_.fault();
    const ValueId id = code_.fault_sites[record.key >> bits];
    const Kind kind = plan_.values[id].kind();
    return {kind == Kind::check || kind == Kind::rows ? Status::bad_value : Status::bad_index, id,
            static_cast<std::int64_t>(record.key % (1ULL << bits)), record.number};
  }

  const Gpu& gpu_;
  DeviceCode code_;
  Module module_;
  /// For recording and for timing. Graphs are launched on the calling thread's stream.
  Resource stream_;
  Ports ports_;
  /// By BufferId.
  std::vector<std::byte*> addresses_;
  Allocation workspace_;
  std::byte* temporaries_ = nullptr;
  std::int64_t own_bytes_ = 0, loop_bytes_ = 0;
  std::optional<Multiplier> multiplier_;
  std::vector<Segment> segments_;
  /// By step.
  std::map<std::size_t, std::unique_ptr<Repetition>> loops_;
  const Repetition* failed_loop_ = nullptr;
};

}  // namespace
}  // namespace variate::cuda

variate::BackEnd variate::back_end(const CUDAPlace& place) {
  return [&gpu = cuda::Gpu::at(place)](const Subgraph& graph, std::span<const Shape> input_shapes) {
    const cuda::Gpu::Current current(gpu);
    return std::make_unique<cuda::Machine>(graph, input_shapes, gpu);
  };
}
