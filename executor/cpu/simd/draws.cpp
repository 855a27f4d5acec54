#include "variate/executor/cpu/simd/draw_block.h"
#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/ops/lane_types.h"

namespace variate::cpu::VARIATE_ISA {
namespace {

template <class O, class T>
void run_draw(math::Key key, std::uint64_t first, std::int64_t count, std::byte* const* params,
              unsigned uniform, std::byte* out) {
  const T* const typed[] = {reinterpret_cast<const T*>(params[0]), reinterpret_cast<const T*>(params[1])};
  draw_block<O, T>(key, first, count, typed, uniform, reinterpret_cast<T*>(out));
  leave_kernel();
}

template <class O>
DrawKernel kernel_for(DType dtype) {
  if constexpr (op::takes<O, float>) {
    if (dtype == DType::float32) return run_draw<O, float>;
  }
  return run_draw<O, double>;
}

template <class... Ops>
DrawKernel find_draw(op::List<Ops...> /*ops*/, const char* name, DType dtype) {
  DrawKernel found = nullptr;
  ((found = std::strcmp(Ops::name, name) == 0 ? kernel_for<Ops>(dtype) : found), ...);
  return found;
}

}  // namespace

DrawKernel draw_kernel(const char* op, DType dtype) { return find_draw(op::Draws{}, op, dtype); }

}  // namespace variate::cpu::VARIATE_ISA
