// Runs the policy that policy.py saved in a control loop, one observation at a time, with no allocation.
// Usage: policy MODEL. Each line of the input has 8 numbers, then a 1 or a 0 for each of the 4 gears.
#include <variate/variate.h>

#include <array>
#include <cstdio>

namespace vr = variate;

void control_loop(const char* path) {
  std::array<float, 8> observation{};
  std::array<bool, 4> allowed{};
  std::int64_t gear = 0;
  std::array<float, 2> control{};
  float log_prob = 0;

  const vr::Program model = vr::load_inference_model(path);
  vr::Function act = vr::Executor(vr::CPUPlace{.threads = 1})
                         .compile(model,
                                  {{"observation", vr::Tensor::view(observation.data(), {1, 8})},
                                   {"allowed", vr::Tensor::view(allowed.data(), {1, 4})}},
                                  {model["gear"], model["control"], model["log_prob"]},
                                  {vr::Tensor::view(&gear, {1}), vr::Tensor::view(control.data(), {1, 2}),
                                   vr::Tensor::view(&log_prob, {1})});

  const auto sense = [&] {
    std::fflush(stdout);
    for (float& value : observation) {
      if (std::scanf("%f", &value) != 1) return false;
    }
    for (bool& flag : allowed) {
      int digit = 0;
      if (std::scanf("%d", &digit) != 1) return false;
      flag = digit != 0;
    }
    return true;
  };
  while (sense()) {
    // A bad reading, such as NaN or a mask that allows nothing, must not end the loop.
    if (act.try_run() == vr::Status::ok) {
      std::printf("%d %.9g %.9g %.9g\n", static_cast<int>(gear), control[0], control[1], log_prob);
    } else {
      std::puts("hold");
    }
  }
  if (std::feof(stdin) == 0) throw vr::Error("the input has something other than numbers");
}

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: policy MODEL\n", stderr);
    return 2;
  }
  try {
    control_loop(argv[1]);
  } catch (const vr::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
