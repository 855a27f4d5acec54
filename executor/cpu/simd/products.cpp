// Matrix products. A tile of the result stays in registers while its sums run: each step multiplies a row of
// a narrow panel of y by one number from each of a few rows of x.

#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/executor/cpu/simd/product_piece.h"

namespace variate::cpu::VARIATE_ISA {
namespace {

/// A panel of this depth and a strip of x this high fit in the second-level cache together.
constexpr std::int64_t panel_depth = 256, strip_rows = 128;
/// Six rows of so many sums leave a few registers free.
constexpr int panel_packs = register_count / 8;
template <class T>
constexpr std::int64_t line_elements = 64 / sizeof(T);

VARIATE_INLINE std::int64_t smaller(std::int64_t a, std::int64_t b) { return a < b ? a : b; }

/// `x` starts at row i, and `panel` at column j.
template <int Rows, int Packs, class T>
VARIATE_INLINE void multiply_tile(const Piece<T>& piece, const MatrixView<const T>& x, const T* panel,
                                  std::int64_t panel_step, std::int64_t i, std::int64_t j) {
  using P = Pack<T>;
  P sums[Rows][Packs];
#pragma GCC unroll 24
  for (int at = 0; at < Rows * Packs; ++at) sums[at / Packs][at % Packs] = T(0);
  piece.template prefetch<Rows>(i, j);
  const T *left = x.data, *right = panel;
#pragma GCC unroll 2
  for (std::int64_t terms = x.columns; terms > 0; --terms, left += x.across, right += panel_step) {
#pragma GCC unroll 24
    for (int at = 0; at < Rows * Packs; ++at) {
      P& sum = sums[at / Packs][at % Packs];
      sum = fma(P(left[at / Packs * x.down]), P::load(right + at % Packs * P::size), sum);
    }
  }
  piece.write(sums, i, j);
}

template <int Packs, class T>
__attribute__((noinline, flatten)) void multiply_panel(const Piece<T>& piece,
                                                       const MatrixView<const T>& strip, const T* panel,
                                                       std::int64_t panel_step, std::int64_t i,
                                                       std::int64_t j) {
  MatrixView<const T> x = strip;
  const auto take = [&]<int Rows>(std::integral_constant<int, Rows>) {
    // Fewer than eight sums cannot hide the latency, so eight rows go as two fours and not as six and two.
    for (; x.rows >= Rows && !(Rows == 6 && x.rows == 8); x.rows -= Rows, x.data += Rows * x.down, i += Rows)
      multiply_tile<Rows, Packs>(piece, x, panel, panel_step, i, j);
  };
  take(std::integral_constant<int, (Packs == 1 ? 8 : 6)>());
  take(std::integral_constant<int, 4>());
  take(std::integral_constant<int, 1>());
}

/// Copies y to rows of whole packs that lie `step` apart.
template <class T>
__attribute__((noinline)) MatrixView<const T> packed(const MatrixView<const T> y, T* to, std::int64_t step) {
  using P = Pack<T>;
  if (y.across == 1) {
    const std::int64_t last = (y.columns - 1) / P::size * P::size;
    const PartialLoad<T> load_last(y.columns - last);
    for (std::int64_t l = 0; l < y.rows; ++l) {
      const T* row = y.data + l * y.down;
      for (std::int64_t j = 0; j < last; j += P::size) P::load(row + j).store(to + l * step + j);
      load_last(row + last).store(to + l * step + last);
    }
    return {to, y.rows, y.columns, step, 1};
  }
  for (std::int64_t j = 0; j < y.columns; j += P::size) {
    for (std::int64_t l = 0; l < y.rows; l += P::size) {
      const PartialLoad<T> load(y.rows - l);
      P square[P::size];
#pragma GCC unroll 16
      for (int at = 0; at < P::size; ++at) square[at] = load(&y(l, smaller(j + at, y.columns - 1)));
      transpose(square);
#pragma GCC unroll 16
      for (int at = 0; at < P::size; ++at) square[at].store(to + (l + at) * step + j);
    }
  }
  return {to, y.rows, y.columns, step, 1};
}

/// `Rows` rows of `multiply_in_pairs`, from row i of the result on.
template <int Rows, int... Lane>
VARIATE_INLINE void multiply_paired_tile(const Piece<float>& piece, const MatrixView<const float>& x,
                                         const Pack<float>* panel, std::int64_t i,
                                         std::integer_sequence<int, Lane...> /*lanes*/) {
  using P = Pack<float>;
  P sums[Rows][1];
#pragma GCC unroll 8
  for (auto& sum : sums) sum[0] = 0.0F;
#pragma GCC unroll 2
  for (std::int64_t l = 0; l < x.columns / 2; ++l) {
#pragma GCC unroll 8
    for (int row = 0; row < Rows; ++row) {
      std::uint64_t both = 0;
      std::memcpy(&both, x.data + row * x.down + 2 * l, sizeof(both));
      sums[row][0] = fma(P(Vector<float>(both + Words{})), panel[l], sums[row][0]);
    }
  }
#pragma GCC unroll 8
  for (auto& sum : sums) {
    const auto whole = (sum[0] + swap_lanes<1>(sum[0], LaneNumbers<float>())).lanes;
    sum[0] = P(__builtin_shufflevector(whole, whole, (2 * Lane % P::size)...));
  }
  piece.write(sums, i, 0);
}

/// For rows of float32 that fill at most half a pack. Neighbouring lanes take neighbouring terms of one sum,
/// and each step loads two numbers of x as one. y is in rows of whole packs.
template <int... Lane>
__attribute__((noinline, flatten)) void multiply_in_pairs(const Piece<float>& piece,
                                                          const MatrixView<const float>& strip,
                                                          const MatrixView<const float>& y, std::int64_t i,
                                                          std::integer_sequence<int, Lane...> lanes) {
  using P = Pack<float>;
  P panel[panel_depth / 2];
  for (std::int64_t l = 0; l < y.rows / 2; ++l) {
    const P first = P::load(&y(2 * l, 0)), second = P::load(&y(2 * l + 1, 0));
    panel[l] = P(__builtin_shufflevector(first.lanes, second.lanes, (Lane / 2 + Lane % 2 * P::size)...));
  }
  MatrixView<const float> x = strip;
  for (; x.rows >= 8; x.rows -= 8, x.data += 8 * x.down, i += 8)
    multiply_paired_tile<8>(piece, x, panel, i, lanes);
  for (; x.rows > 0; --x.rows, x.data += x.down, ++i) multiply_paired_tile<1>(piece, x, panel, i, lanes);
}

/// Whether the rows lie so far apart that a column of them would crowd into a few sets of the cache.
template <class T>
VARIATE_INLINE bool is_sprawling(const MatrixView<const T>& x) {
  return x.down > 4 * line_elements<T> && x.rows > 16;
}

/// `strip` is x from row i on, and `band` is y from column j on, in rows of whole packs.
template <class T>
VARIATE_INLINE void multiply_band(const Piece<T>& piece, const MatrixView<const T>& strip,
                                  const MatrixView<const T>& band, std::int64_t i, std::int64_t j) {
  constexpr std::int64_t lanes = Pack<T>::size;
  if constexpr (math::is_single<T>) {
    if (2 * piece.y.columns <= lanes && strip.across == 1 && strip.columns % 2 == 0 && strip.columns >= 8)
      return multiply_in_pairs(piece, strip, band, i, LaneNumbers<T>());
  }
  std::int64_t at = 0;
  const auto take = [&]<int Packs>(std::integral_constant<int, Packs>) {
    for (; band.columns - at > (Packs - 1) * lanes; at += Packs * lanes)
      multiply_panel<Packs>(piece, strip, band.data + at, band.down, i, j + at);
  };
  take(std::integral_constant<int, panel_packs>());
  take(std::integral_constant<int, 2>());
  take(std::integral_constant<int, 1>());
}

template <class T>
__attribute__((noinline)) void multiply_strip(const Piece<T>& piece, const MatrixView<const T>& strip,
                                              std::int64_t i) {
  // Copying several cache lines of a row at a time keeps more of them in flight. Rows that lie an odd number
  // of lines apart then spread over the whole cache.
  constexpr std::int64_t width = 4 * line_elements<T>, step = width + line_elements<T>;
  alignas(Pack<T>) T copy[panel_depth * step];
  for (std::int64_t j = 0; j < piece.y.columns; j += width) {
    const MatrixView<const T> band = piece.y.block(0, j, piece.depth(), smaller(width, piece.y.columns - j));
    const bool is_usable =
        band.across == 1 && band.columns % Pack<T>::size == 0 && (strip.rows <= 16 || !is_sprawling(band));
    multiply_band(piece, strip, is_usable ? band : packed(band, copy, step), i, j);
  }
}

template <class T, class F>
VARIATE_INLINE void for_each_strip(const Piece<T>& whole, std::int64_t depth, F f) {
  whole.for_each_slice(depth, [&](const Piece<T>& piece) {
    for (std::int64_t i = 0; i < piece.x.rows; i += strip_rows)
      f(piece, piece.x.block(i, 0, smaller(strip_rows, piece.x.rows - i), piece.depth()), i);
  });
}

/// For a large x that is stored by columns.
template <class T>
__attribute__((noinline)) void multiply_copied_strips(const Piece<T>& whole) {
  constexpr std::int64_t depth = panel_depth / 2, step = strip_rows + line_elements<T>;
  alignas(Pack<T>) T copy[depth * step];
  for_each_strip(whole, depth, [&](const Piece<T>& piece, const MatrixView<const T>& strip, std::int64_t i) {
    multiply_strip(piece, packed(strip.transposed(), copy, step).transposed(), i);
  });
}

/// A row times a matrix that is stored by columns: as many dot products at a time as a pack has lanes.
template <class T, int... Lane>
__attribute__((noinline, flatten)) void dot_columns(const Piece<T>& piece,
                                                    std::integer_sequence<int, Lane...> /*lanes*/) {
  using P = Pack<T>;
  const MatrixView<const T> y = piece.y;
  const T* x = piece.x.data;
  const std::int64_t whole = y.rows / P::size * P::size;
  const PartialLoad<T> load_rest(y.rows - whole);
  for (std::int64_t j = 0; j < y.columns; j += P::size) {
    const T* const columns[] = {y.data + smaller(j + Lane, y.columns - 1) * y.across...};
    P sums[] = {P(T(0 * Lane))...};
    for (std::int64_t l = 0; l < whole; l += P::size)
      ((sums[Lane] = fma(P::load(x + l), P::load(columns[Lane] + l), sums[Lane])), ...);
    if (whole < y.rows) {
      const P rest = load_rest(x + whole);
      ((sums[Lane] = fma(rest, load_rest(columns[Lane] + whole), sums[Lane])), ...);
    }
    piece.template write<1, 1>({{fold_each<P::size>(sums, [](P a, P b) { return a + b; })}}, 0, j);
  }
}

/// A row times a matrix that is stored by rows, from column j on. Neighbouring rows add to separate sums.
template <int Packs, class T, class Load>
VARIATE_INLINE void weigh_rows(const Piece<T>& piece, std::int64_t j, Load load) {
  using P = Pack<T>;
  constexpr int chains = Packs == 1 ? 4 : 2;
  const MatrixView<const T> x = piece.x, y = piece.y;
  P sums[chains][1][Packs];
#pragma GCC unroll 8
  for (int at = 0; at < chains * Packs; ++at) sums[at / Packs][0][at % Packs] = T(0);
  const auto add_row = [&](P* to, std::int64_t l) {
#pragma GCC unroll 4
    for (int at = 0; at < Packs; ++at)
      to[at] = fma(P(x(0, l)), load(y.data + l * y.down + j + at * P::size), to[at]);
  };
  std::int64_t l = 0;
  for (; l + chains <= y.rows; l += chains) {
#pragma GCC unroll 4
    for (int chain = 0; chain < chains; ++chain) add_row(sums[chain][0], l + chain);
  }
  for (; l < y.rows; ++l) add_row(sums[0][0], l);
#pragma GCC unroll 8
  for (int at = Packs; at < chains * Packs; ++at) sums[0][0][at % Packs] += sums[at / Packs][0][at % Packs];
  piece.write(sums[0], 0, j);
}

template <class T>
__attribute__((noinline, flatten)) void weigh_rows(const Piece<T>& piece) {
  constexpr std::int64_t lanes = Pack<T>::size;
  const std::int64_t columns = piece.y.columns;
  const auto load = [](const T* from) { return Pack<T>::load(from); };
  std::int64_t j = 0;
  for (; j + 4 * lanes <= columns; j += 4 * lanes) weigh_rows<4>(piece, j, load);
  for (; j + lanes <= columns; j += lanes) weigh_rows<1>(piece, j, load);
  if (j < columns) weigh_rows<1>(piece, j, PartialLoad<T>(columns - j));
}

/// A product with a column is taken as the transposed one, with a row.
template <class T>
VARIATE_INLINE void multiply(Piece<T> piece) {
  MatrixView<const T>& x = piece.x;
  MatrixView<const T>& y = piece.y;
  if (y.columns == 1 && piece.out_step == 1) {
    const MatrixView<const T> row = y.transposed();
    y = x.transposed();
    x = row;
  }
  if (x.rows == 1 && x.across == 1 && y.down == 1) {
    piece.for_each_slice(128 * Pack<T>::size,
                         [](const Piece<T>& slice) { dot_columns(slice, LaneNumbers<T>()); });
  } else if (x.rows == 1 && y.across == 1) {
    piece.for_each_slice(is_sprawling(y) ? 32 : 128, [](const Piece<T>& slice) { weigh_rows(slice); });
  } else if (is_sprawling(x.transposed()) && y.columns > 4 * Pack<T>::size) {
    multiply_copied_strips(piece);
  } else {
    for_each_strip(piece, panel_depth, multiply_strip<T>);
  }
}

/// Up to these sizes, setting up tiles would cost more than a product.
constexpr int tiny_width = 8, tiny_depth = 4, tiny_terms = 400, small_depth = 16;

/// With its width known, a row of the result stays in registers. `Depth` is 0 if it is not known too. Returns
/// NaN if any entry of the result is.
template <int Depth, int Width, class T>
T multiply_tiny(T* __restrict out, const Product<T>& product, std::int64_t count, std::int64_t y_step) {
  MatrixView<const T> x = product.x, y = product.y;
  const std::int64_t depth = Depth > 0 ? Depth : x.columns;
  T totals[Width] = {};
  for (; count > 0; --count, x.data += x.rows * depth, y.data += y_step) {
    T copy[small_depth * Width];
    const bool is_copied = Depth > 0 || y.across != 1;
    const std::int64_t copied_rows = is_copied ? depth : 0;
#pragma GCC unroll 4
    for (std::int64_t l = 0; l < copied_rows; ++l) {
#pragma GCC unroll 8
      for (int j = 0; j < Width; ++j) copy[l * Width + j] = y(l, j);
    }
    const T* right = is_copied ? copy : y.data;
    for (std::int64_t i = 0; i < x.rows; ++i, out += Width) {
      T row[Width] = {};
#pragma GCC unroll 4
      for (std::int64_t l = 0; l < depth; ++l) {
#pragma GCC unroll 8
        for (int j = 0; j < Width; ++j) row[j] += x(i, l) * right[l * Width + j];
      }
#pragma GCC unroll 8
      for (int j = 0; j < Width; ++j) totals[j] += out[j] = row[j];
    }
  }
  for (int j = 1; j < Width; ++j) totals[0] += totals[j];
  return totals[0];
}

template <class T, int... Size>
auto tiny_kernel(std::int64_t depth, std::int64_t width, std::integer_sequence<int, Size...> /*sizes*/) {
  using Kernel = decltype(&multiply_tiny<0, 1, T>);
  static constexpr Kernel by_width[] = {multiply_tiny<0, Size % tiny_width + 1, T>...};
  static constexpr Kernel by_size[] = {multiply_tiny<Size / tiny_depth + 1, Size % tiny_depth + 1, T>...};
  return depth <= tiny_depth && width <= tiny_depth ? by_size[(depth - 1) * tiny_depth + width - 1]
                                                    : by_width[width - 1];
}

template <class T>
void multiply_batch(T* out, const Product<T>& product, std::int64_t count, bool shares_y) {
  const std::int64_t m = product.x.rows, k = product.x.columns, n = product.y.columns;
  const std::int64_t y_step = shares_y ? 0 : k * n, terms = m * k * n;
  if (terms > 0 && terms <= tiny_terms && n <= tiny_width && k <= small_depth) {
    const auto kernel = tiny_kernel<T>(k, n, std::make_integer_sequence<int, tiny_depth * tiny_depth>());
    if (!__builtin_isnan(kernel(out, product, count, y_step)) || !product.strong) return;
  }
  Piece<T> piece{product, Write::set, out, nullptr, n};
  for (; count > 0; --count, piece.out += m * n, piece.x.data += m * k, piece.y.data += y_step)
    multiply(piece);
}

template <class T>
void subtract(const MatrixView<T>& out, const Product<T>& product) {
  const Product<T> transposed{product.y.transposed(), product.x.transposed(), product.strong};
  const bool by_rows = out.across == 1;
  multiply<T>(
      {by_rows ? product : transposed, Write::subtract, out.data, nullptr, by_rows ? out.down : out.across});
}

template <class T>
void add_to_totals(double* totals, const Product<T>& product) {
  multiply<T>({product, Write::add_to_totals, nullptr, totals, product.y.columns});
}

}  // namespace

constinit const variate::kernels::Products products{
    {multiply_batch<float>, subtract<float>, add_to_totals<float>},
    {multiply_batch<double>, subtract<double>, add_to_totals<double>}};

}  // namespace variate::cpu::VARIATE_ISA
