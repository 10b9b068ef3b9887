#include "rafter/matrix_market.hpp"

#include <regex>
#include <sstream>

#include "base/files.hpp"
#include "kernels/each_target.hpp"
#include "kernels/matrices.hpp"
#include "kernels/sparse/generators.hpp"
#include "kernels/sparse/reference.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::kernels {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class MatrixMarket : public testing::Test {
 protected:
  void SetUp() override { omp_set_num_threads(3); }

  std::string file_with(const std::string& text) const {
    replace_file(folder / "a.mtx", text);
    return folder / "a.mtx";
  }

  // By rows.
  template <class T = double>
  std::vector<T> dense(const std::string& text) const {
    const auto a = read_matrix_market<T>(file_with(text));
    std::vector<T> values(a.rows() * a.cols());
    for (size_t row = 0; row < a.rows(); ++row) {
      for (int32_t entry = a.row_starts()[row]; entry < a.row_starts()[row + 1]; ++entry)
        values[row * a.cols() + a.columns()[entry]] = a.values()[entry];
    }
    return values;
  }

  template <class T = double>
  std::string refusal(const std::string& text) const {
    try {
      read_matrix_market<T>(file_with(text));
    } catch (const MatrixMarketError& error) {
      return error.what();
    }
    return "it was read";
  }

  static std::string kind(const std::string& words) { return "%%MatrixMarket matrix " + words + "\n"; }

  support::ScratchFolder folder;
  const std::string general = kind("coordinate real general");
  const std::string clean = general + "2 2 3\n1 1 1\n2 1 -2.5\n2 2 300\n";
};

TEST_F(MatrixMarket, ReadsEachKind) {
  EXPECT_THAT(dense(clean), ElementsAre(1, 0, -2.5, 300));
  EXPECT_THAT(dense(kind("coordinate pattern symmetric") + "2 2 2\n1 1\n2 1\n"), ElementsAre(1, 1, 1, 0));
  EXPECT_THAT(dense(kind("coordinate integer skew-symmetric") + "2 2 1\n2 1 7\n"), ElementsAre(0, -7, 7, 0));
  EXPECT_THAT(dense(kind("array real general") + "2 3\n1\n2\n3\n4\n5\n6\n"), ElementsAre(1, 3, 5, 2, 4, 6));
  EXPECT_THAT(dense(kind("array real symmetric") + "2 2\n1\n2\n3\n"), ElementsAre(1, 2, 2, 3));
  EXPECT_THAT(dense(kind("array real skew-symmetric") + "3 3\n1\n2\n3\n"),
              ElementsAre(0, -1, -2, 1, 0, -3, 2, 3, 0));
  EXPECT_THAT(dense(general + "0 0 0\n"), ElementsAre());
  using Complex = std::complex<float>;
  EXPECT_THAT(dense<Complex>(kind("coordinate complex hermitian") + "2 2 1\n1 2 3 4\n"),
              ElementsAre(0.0F, Complex(3, 4), Complex(3, -4), 0.0F));
  EXPECT_THAT(dense<Complex>(kind("array complex symmetric") + "2 2\n1 0\n3 4\n0 0\n"),
              ElementsAre(1.0F, Complex(3, 4), Complex(3, 4), 0.0F));
}

TEST_F(MatrixMarket, ReadsFilesAsPeopleSaveThem) {
  const auto changed = [&](const char* pattern, const char* replacement) {
    return std::regex_replace(clean, std::regex(pattern), replacement);
  };
  std::string utf16 = "\xff\xfe";
  for (const char letter : changed("\n", "\r\n")) utf16 += {letter, '\0'};
  for (const std::string& text :
       {changed("\n", "\r\n"), changed("\n", "\r"), changed("\n", " \n\n \t"), changed(" ", "\t "),
        "\xef\xbb\xbf" + clean, utf16, "\n" + clean, changed("\n", "\n% note\n"),
        clean.substr(0, clean.size() - 1),
        changed("MatrixMarket matrix coordinate real", "MATRIXMARKET Matrix COORDINATE Real"),
        general + "2 2 3\n+1 +1 +1\n2 1 -2.5D+00\n2.0 2e0 .3d3\n",
        general + "2 2 3\n1 1 1.00000000000000000000000000000\n2 1 -0.25+001\n000000000000000000000000000002 "
                  "2 300\n",
        general + "2 2 5\n2 2 100\n2 1 -2.5\n1 1 1\n2 2 200\n1 2 1e-999\n"}) {
    EXPECT_THAT(dense(text), ElementsAre(1, 0, -2.5, 300)) << text;
  }
  EXPECT_THAT(dense(kind("coordinate integer general") + "1 1 1\n1 1 123456789012345678901234567890\n"),
              ElementsAre(123456789012345678901234567890.0));
  EXPECT_THAT(dense(kind("coordinate real symmetric") + "2 2 1\n1 2 5\n"), ElementsAre(0, 5, 5, 0));
  EXPECT_THAT(dense(general + "1 2 2\n1 1 -Inf\n1 2 +nan\n"), ElementsAre(-INFINITY, testing::IsNan()));
}

TEST_F(MatrixMarket, SumsRepeatsAndKeepsStoredZeros) {
  MatrixMarketReader reader(file_with(kind("coordinate real symmetric") + "2 2 3\n2 1 1\n1 2 -1\n2 2 0\n"));
  EXPECT_EQ(reader.read<double>().nnz(), 3);
  EXPECT_EQ(reader.summed_entries(), 2);
  EXPECT_TRUE(reader.may_be_doubled());
}

TEST_F(MatrixMarket, RefusesWithFileLineAndCause) {
  const std::pair<std::string, const char*> faults[] = {
      {"", "a.mtx:1: the file is empty"},
      {"1 1 1\n", "a.mtx:1: it begins with '1'"},
      {kind("coordinate real symetric"), "a.mtx:1: 'symetric' is no symmetry"},
      {general + "% only this\n", "a.mtx:2: the file ends before its size line"},
      {general + "2 2\n", "a.mtx:2: the number of entries is missing"},
      {general + "2 -2 1\n", "a.mtx:2: the number of columns '-2' is negative"},
      {kind("coordinate real symmetric") + "2 3 0\n", "a.mtx:2: a matrix of 2 by 3 cannot"},
      {general + "2 2 3\n1 1 1\n", "a.mtx:3: the file ends after 1 of the 3 entries"},
      {general + "2 2 2\n1 1 1\n2 1", "a.mtx:4: the value is missing"},
      {general + "2 2 1\n1 1 1\n\n2 2 1\n", "a.mtx:5: there are more entries than the 1"},
      {general + "2 2 1\n0 1 1\n", "a.mtx:3: the row index is 0; Matrix Market counts from 1"},
      {general + "2 2 1\n1 3 1\n", "a.mtx:3: the column index 3 is out of range"},
      {general + "2 2 1\n1.5 1 1\n", "a.mtx:3: the row index '1.5' is not a whole"},
      {general + "2 2 1\n18446744073709551617 1 1\n",
       "a.mtx:3: the row index '18446744073709551617' is too large"},
      {general + "2 2 1\n1 1 1,5\n", "a.mtx:3: the value '1,5' has a comma"},
      {general + "2 2 1\n1 1 1-5\n", "a.mtx:3: the value '1-5' is not a number"},
      {general + "2 2 1\n1 1 1e999\n", "a.mtx:3: the value '1e999' is too large"},
      {general + "2 2 1\n1 1 1 2\n", "a.mtx:3: '2' follows a whole entry"},
      {general + "2 2 1\n1 1 \x1b[m\n", "a.mtx:3: the value '\\x1b[m'"},
      {kind("coordinate real skew-symmetric") + "2 2 1\n1 1 1\n",
       "a.mtx:3: a skew-symmetric matrix has only zeros"},
      {kind("coordinate complex general") + "1 1 0\n", "the matrix is complex"},
      {general + "9999999999999 2 1\n1 1 1\n",
       "a.mtx:2: a matrix of 9999999999999 by 2 with 1 entries needs at least"},
      {general + "2 2 99999999999999\n", "a.mtx:2: a matrix of 2 by 2 with 99999999999999 entries needs"},
      {kind("array real general") + "4294967296 4294967296\n", "a.mtx:2: an array of"},
      {general + "1 3000000000 0\n", "too large for 32-bit indices"},
      {std::string(3 << 20, 'x'), "a.mtx:1: the line is longer"},
  };
  for (const auto& [text, cause] : faults) EXPECT_THAT(refusal(text), HasSubstr(cause));
  EXPECT_THAT(refusal<float>(general + "1 1 1\n1 1 1e39\n"), HasSubstr("too large for single precision"));
  EXPECT_THAT(refusal<std::complex<double>>(kind("coordinate complex hermitian") + "1 1 1\n1 1 4 3\n"),
              HasSubstr("real diagonal"));
  EXPECT_THROW(read_matrix_market(folder / "none.mtx"), MatrixMarketError);
  EXPECT_THROW(read_matrix_market(folder.path()), MatrixMarketError);
}

TEST_F(MatrixMarket, CountsLinesAcrossThreadsAndChunks) {
  std::string entries;
  for (int line = 0; line < 600'000; ++line) entries += "1 1 0.250000000000000000000000000000000000\n";
  EXPECT_THAT(dense(general + "1 1 600000\n" + entries), ElementsAre(150'000));
  EXPECT_THAT(refusal(general + "1 1 555555\n" + entries), HasSubstr("a.mtx:555558: there are more"));
  EXPECT_THAT(refusal(general + "1 1 1200001\n" + entries + "1 2 1\n" + entries),
              HasSubstr("a.mtx:600003: the column"));
}

TEST_F(MatrixMarket, ReadsBackWhatItWritesExactly) {
  const auto expect_same = [&]<class T, class Index>(const CsrMatrix<T, Index>& a, const char* name) {
    write_matrix_market(folder / name, a);
    const auto read = read_matrix_market<T, Index>(folder / name);
    EXPECT_EQ(read.cols(), a.cols());
    EXPECT_TRUE(std::ranges::equal(read.row_starts(), a.row_starts()) &&
                std::ranges::equal(read.columns(), a.columns()) &&
                std::ranges::equal(read.values(), a.values()))
        << name;
  };
  expect_same(generate<double, int32_t>(power_law(9000)), "a.mtx");
  expect_same(generate<float, int64_t>(random_band(300)), "a.mtx.gz");
  expect_same(
      matrix_with<std::complex<double>>(4, 9, [](size_t row) { return std::vector{row, 2 * row + 1}; }),
      "complex.mtx");

  const std::string packed = try_read_file(folder / "a.mtx.gz").value();
  EXPECT_TRUE(packed.starts_with("\x1f\x8b"));
  EXPECT_THAT(refusal(packed.substr(0, packed.size() / 2)), HasSubstr("cut short"));

  const std::vector<double> vector{0.1, 0, -1e-310};
  write_matrix_market_vector(folder / "x.mtx", vector);
  EXPECT_TRUE(std::ranges::equal(read_matrix_market_vector(folder / "x.mtx"), vector));
  EXPECT_THROW(read_matrix_market_vector(folder / "a.mtx.gz"), MatrixMarketError);
  EXPECT_THROW(write_matrix_market_vector<double>(folder / "no/folder.mtx", vector), MatrixMarketError);
}

TEST_F(MatrixMarket, PublicMatricesHaveTheirCountsAndMultiply) {
  const auto table = try_read_file(RAFTER_PUBLIC_MATRICES "/README.md");
  if (!table) GTEST_SKIP() << "the public test matrices are not at " RAFTER_PUBLIC_MATRICES;
  const std::regex row(R"(\| (\S+\.mtx) \|.*\| (\d+) \| (\d+) \| (\d+) \| (\d+) \| .*)");
  std::istringstream lines(*table);
  int files = 0;
  for (std::string line; std::getline(lines, line);) {
    std::smatch fields;
    if (!std::regex_match(line, fields, row)) continue;
    SCOPED_TRACE(fields[1]);
    ++files;
    MatrixMarketReader reader(RAFTER_PUBLIC_MATRICES "/" + fields.str(1));
    const auto check = [&]<class T>(const CsrMatrix<T>& a) {
      EXPECT_THAT((std::vector<uint64_t>{a.rows(), a.cols(), reader.header().entries, a.nnz()}),
                  ElementsAre(std::stoul(fields[2]), std::stoul(fields[3]), std::stoul(fields[4]),
                              std::stoul(fields[5])));
      const Array<T> x = random_array<T>(a.cols(), 1);
      Array<T> y(a.rows());
      SpmvPlan(a).multiply(1, x, 0, y);
      EXPECT_TRUE(reference::Product<T>(1, a, x).verify(y));
    };
    reader.header().field == MatrixMarketHeader::Field::complex ? check(reader.read<std::complex<double>>())
                                                                : check(reader.read<double>());
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace rafter::kernels
