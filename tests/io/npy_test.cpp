#include "variate/io/npy.h"

#include <limits>

#include "tests/io/scratch.h"

namespace variate::test {
namespace {

using namespace std::string_literals;

std::string npy_file(const std::string& header, const std::string& data, char version = 1) {
  const std::string length =
      std::string(1, static_cast<char>(header.size())) + std::string(version == 1 ? 1 : 3, 0);
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

Tensor parse(const std::string& descr, const std::string& shape, const std::string& data,
             const std::string& fortran = "False") {
  return io::parse_npy(npy_file(
      "{'descr': '" + descr + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n", data));
}

TEST_CASE("the header is the one that NumPy writes") {
  const std::string text = "{'descr': '<f8', 'fortran_order': False, 'shape': (3,), }";
  CHECK(io::npy_header(std::vector{1.0, 2.0, 3.0}) == npy_file(text + std::string(60, ' ') + "\n", ""));
  check_holds(io::npy_header(Tensor(true)), "{'descr': '|b1', 'fortran_order': False, 'shape': (), }");
}

TEST_CASE("every version, byte order and width of .npy is read") {
  for (const char version : {'\1', '\2', '\3'}) {
    const std::string file =
        npy_file(R"({"shape":(1L,),"fortran_order":False,"descr":"<i4"})", "\7\0\0\0"s, version);
    CHECK(same_bits(io::parse_npy(file), std::vector{7}));
  }
  CHECK(same_bits(parse(">f4", "()", "\x3f\xc0\0\0"s), Tensor(1.5F)));
  CHECK(same_bits(parse(">f8", "()", "\xc0\x04\0\0\0\0\0\0"s), Tensor(-2.5)));
  CHECK(same_bits(parse(">i2", "(2,)", "\xff\xfe\1\0"s), std::vector{-2, 256}));
  CHECK(same_bits(parse("|i1", "(1,)", "\xff"), std::vector{-1}));
  CHECK(same_bits(parse("|u1", "(1,)", "\xff"), std::vector{255}));
  CHECK(same_bits(parse("<u4", "()", "\xff\xff\xff\xff"), Tensor(std::int64_t{4294967295})));
  CHECK(same_bits(parse("|b1", "(2,)", "\0\2"s), std::vector{false, true}));
  CHECK(same_bits(parse("<f2", "(4,)", "\0\x3e\0\xc0\1\0\0\x7c"s),
                  std::vector{1.5F, -2.0F, 0x1p-24F, std::numeric_limits<float>::infinity()}));
  CHECK(parse("<f8", "(0, 3)", "", "True").shape() == Shape{0, 3});
}

TEST_CASE("Fortran order becomes row-major, across the pieces that threads take") {
  constexpr int a = 70, b = 61, c = 130;
  const auto element = [](int i, int j, int k) { return (i * 7 + j * 3 + k) % 251; };
  std::string data;
  std::vector<int> expected;
  for (int n = 0; n < a * b * c; ++n) {
    data += static_cast<char>(element(n % a, n / a % b, n / (a * b)));
    expected.push_back(element(n / (b * c), n / c % b, n % c));
  }
  CHECK(same_bits(parse("|u1", "(70, 61, 130)", data, "True"), Tensor(expected, {a, b, c})));
}

TEST_CASE("a .npy is viewed where it lies only if its elements need no change") {
  const std::string file = io::npy_header(Tensor(std::vector{0, 0})) + "\7\0\0\0\11\0\0\0"s;
  const Tensor second = io::view_npy(file, {1, 2});
  CHECK(same_bits(second, std::vector{9}));
  CHECK(static_cast<const void*>(second.bytes()) == &file[file.size() - 4]);
  CHECK(io::parse_npy(file).is_sole_owner());
  const std::string shifted = " " + file;
  CHECK(io::view_npy(std::string_view(shifted).substr(1)).is_sole_owner());
  std::string big_endian = file;
  big_endian[file.find('<')] = '>';
  CHECK(same_bits(io::view_npy(big_endian), std::vector{7 << 24, 9 << 24}));
}

TEST_CASE("a damaged or unsuitable .npy is refused before anything is allocated") {
  check_refused([] { io::parse_npy("1,2,3"); }, "not a .npy file");
  check_refused([] { io::parse_npy(npy_file("{}", "", 4)); }, "version is 4");
  check_refused([] { parse("<f8", "(1000000000000,)", "abc"); },
                "takes 8000000000000 bytes, but the file has 3");
  check_refused([] { parse("<f8", "(4294967296, 4294967296)", ""); }, "more than 2^56 elements");
  check_refused([] { parse("<f8", "(-1,)", ""); }, "malformed");
  check_refused([] { parse("<c16", "()", ""); }, "the array holds '<c16'");
  check_refused([] { parse("|O", "()", ""); }, "the array holds '|O'");
  check_refused([] { parse("<u8", "()", std::string(8, '\xff')); },
                "18446744073709551615 does not fit int64");
  check_refused([] { io::parse_npy(npy_file("{'descr': [('a', '<f8')]}", "")); }, "records");

  const std::string whole = io::npy_header(Tensor(1.0)) + std::string(8, 0);
  for (std::size_t size = 0; size < whole.size(); ++size)
    CHECK_THROWS_AS(io::parse_npy(whole.substr(0, size)), Error);
}

}  // namespace
}  // namespace variate::test
