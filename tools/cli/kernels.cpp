#include "kernels.h"

#include <fmt/ranges.h>

#include "variate/executor/cuda/compiler.h"
#include "variate/executor/cuda/listing.h"

namespace variate::cli {

std::string explain_kernels(const Job& job) {
  constexpr auto architecture = "sm_90";
  std::string text;
  for (const cuda::Listing& listing : cuda::list_kernels({job.program, job.feeds, job.fetches})) {
    text += fmt::format("{}: compiled for {} to {} bytes\n",
                        text.empty() ? "// The program" : "\n// A loop's body", architecture,
                        cuda::compile(listing.source, architecture).size());
    for (std::size_t step = 0; step < listing.steps.size(); ++step)
      text += fmt::format("//\n// step {}\n//   {}\n", step + 1, fmt::join(listing.steps[step], "\n//   "));
    text += "\n" + listing.source;
  }
  return text;
}

}  // namespace variate::cli
