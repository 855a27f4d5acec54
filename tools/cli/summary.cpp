#include "summary.h"

#include <tbb/parallel_sort.h>

#include <cmath>

#include "variate/core/fail.h"
#include "variate/core/listing.h"
#include "variate/io/json_tensor.h"

namespace variate::cli {
namespace {

/// Finite, in order, and at least one.
using Sorted = std::span<const double>;

/// Between the two nearest values, as NumPy's default is.
double quantile(Sorted values, double level) {
  const double position = level * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - std::floor(position));
}

/// Six digits, and as many more as show a difference of `gap`.
std::string number_text(double x, double gap) {
  const double needed = gap > 0 && x != 0 ? std::log10(std::abs(x) / gap) + 3 : 0;
  return fmt::format("{:.{}g}", x, static_cast<int>(std::clamp(needed, 6.0, 17.0)));
}

std::string statistics(Sorted values) {
  // In this unit no sum overflows.
  const double largest = std::max(-values.front(), values.back());
  const double unit = largest > 0 ? std::scalbn(1.0, std::ilogb(largest)) : 1;
  const double centre = quantile(values, 0.5) / unit, count = static_cast<double>(values.size());
  double offset = 0, squares = 0;
  for (const double x : values) offset += x / unit - centre;
  offset /= count;
  for (const double x : values) squares += (x / unit - centre - offset) * (x / unit - centre - offset);
  const double deviation = count > 1 ? unit * std::sqrt(squares / (count - 1)) : 0;
  std::string text =
      fmt::format("  mean {}, deviation {:.6g}\n  min {}", number_text(unit * (centre + offset), deviation),
                  deviation, number_text(values.front(), deviation));
  for (const double percent : {2.5, 25.0, 50.0, 75.0, 97.5})
    text += fmt::format(", {}% {}", percent, number_text(quantile(values, percent / 100), deviation));
  return text + fmt::format(", max {}\n", number_text(values.back(), deviation));
}

/// The least of 1, 2 and 5 times a power of ten that is no less than x.
double rounded_up(double x) {
  const double power = std::pow(10.0, std::floor(std::log10(x)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= x) return factor * power;
  }
  return 10 * power;
}

struct Bin {
  std::string label;
  std::int64_t count;
};

/// They have round edges, and span all but the outermost values, which a heavy tail puts far away.
std::vector<Bin> bins_of(Sorted values) {
  constexpr int most_bins = 20;
  const std::size_t outliers = values.size() / 200;
  const double low = values[outliers], high = values[values.size() - 1 - outliers];
  const bool whole = std::ranges::all_of(values, [](double x) { return x == std::floor(x); });
  const double least_width = std::max(whole ? 1 : 1e-300, 1e-14 * std::max(-low, high));
  const double width = rounded_up(std::max(high / most_bins - low / most_bins, least_width));
  // 0.3 / 0.1 is just short of 3, but belongs to the bin that starts there.
  const auto bin_of = [&](double x) { return std::floor(x / width + 1e-12); };
  const double first = bin_of(low), last = bin_of(high);

  std::vector<Bin> bins;
  auto next = values.begin();
  const auto add = [&](std::string label, double end) {
    const auto after = std::partition_point(next, values.end(), [&](double x) { return bin_of(x) < end; });
    bins.push_back({std::move(label), after - std::exchange(next, after)});
  };
  const auto edge = [&](double index) { return number_text(index * width + 0.0, width); };
  if (bin_of(values.front()) < first) add("below " + edge(first), first);
  for (int i = 0; i <= last - first; ++i) {
    const double at = first + i;
    add(whole && width == 1 ? edge(at) : fmt::format("[{}, {})", edge(at), edge(at + 1)), at + 1);
  }
  if (next != values.end()) bins.push_back({"from " + edge(last + 1), values.end() - next});
  return bins;
}

std::string histogram(const std::vector<Bin>& bins) {
  constexpr std::int64_t longest_bar = 40;
  const std::int64_t most = std::ranges::max(bins, {}, &Bin::count).count;
  std::size_t margin = 0;
  for (const Bin& bin : bins) margin = std::max(margin, bin.label.size());
  std::string text;
  for (const Bin& bin : bins) {
    const std::string bar((bin.count * longest_bar + most - 1) / most, '#');
    text += fmt::format("  {:>{}} |{:<{}} {}\n", bin.label, margin, bar, longest_bar, bin.count);
  }
  return text;
}

}  // namespace

std::string summary_of(const std::string& name, const Tensor& tensor) {
  std::string text = fmt::format("{} : {}{}", shown(name), tensor.dtype(), tensor.shape());
  if (tensor.size() == 1) return fmt::format("{} = {}\n", text, io::tensor_to_json(tensor));
  text += '\n';
  Tensor copy = tensor.dtype() == DType::float64 ? tensor.clone() : tensor.to(DType::float64);
  double *first = copy.data<double>(), *end = first + copy.size();
  double* finite_end = std::partition(first, end, [](double x) { return std::isfinite(x); });
  if (finite_end != end) {
    const auto nans = std::count_if(finite_end, end, [](double x) { return std::isnan(x); });
    text += fmt::format("  left out: {} nan, {} infinite\n", nans, end - finite_end - nans);
  }
  if (first == finite_end) return text;
  tbb::parallel_sort(first, finite_end);
  const Sorted values(first, finite_end);
  return text + statistics(values) + (values.front() < values.back() ? histogram(bins_of(values)) : "");
}

}  // namespace variate::cli
