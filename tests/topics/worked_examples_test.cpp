#include "topics/calls.hpp"

namespace rafter {
namespace {

TEST(WorkedExamples, Rooflines) {
  expect_figures("roofline --peak 16 --bandwidth 16 --intensity 0.5",
                 {{"gflops", "8"}, {"bound", "memory"}, {"ridge", "1"}});
  expect_figures("roofline --machine opteron-x2 --intensity 4", {{"gflops", "16"}, {"bound", "compute"}});
  const std::string triad = "roofline --peak 3 --bandwidth 4.7 --flops 2 --bytes 12";
  expect_figures(triad, {{"intensity", "0.166667"}, {"gflops", "0.783"}, {"ridge", "0.638"}});
  expect_figures(triad + " --allocated-bytes 4", {{"intensity", "0.125"}, {"gflops", "0.5875"}});
  const std::string diffusion = "roofline --peak 1TFLOP/s --bandwidth 19.2 --flops 6 --bytes ";
  expect_figures(diffusion + "16", {{"intensity", "0.375"}, {"gflops", "7.2"}});
  expect_figures(diffusion + "12 --useful 256/272", {{"intensity", "0.4706"}, {"gflops", "9.04"}});
}

TEST(WorkedExamples, TunedResultsOf2008LieUnderTheirRoofs) {
  const std::string all =
      "roofline --machine xeon-e5345 --machine opteron-x4-2356 --machine ultrasparc-t2-5140 --machine "
      "cell-qs20";
  const nlohmann::json spmv = modelled(all + " --intensity 0.25")["machines"],
                       lbmhd = modelled(all + " --intensity 1.07")["machines"];
  const std::array<std::array<double, 4>, 4> known{
      {{8, 9.375, 1.5, 5.6}, {5, 14.8, 3.6, 14.1}, {1.0 / 3, 66, 4.1, 10.5}, {0.75, 38.67, 6.4, 16.7}}};
  for (size_t i = 0; i < known.size(); ++i) {
    EXPECT_NEAR(spmv[i]["ridge"].get<double>(), known[i][0], 1e-3);
    EXPECT_NEAR(spmv[i]["gbytes_per_s"].get<double>(), known[i][1], 5e-3);
    EXPECT_GT(spmv[i]["gflops"].get<double>(), known[i][2]);
    EXPECT_GT(lbmhd[i]["gflops"].get<double>(), known[i][3]);
  }
}

TEST(WorkedExamples, NominalFiguresAndGrades) {
  expect_figures("peak --clock 2.5 --lanes 4 --cores 16", {{"gflops", "320"}});
  expect_figures("peak --machine opteron-x2 --measured-gflops 4", {{"gflops", "16"}, {"peak_share", "0.25"}});
  expect_figures("peak --transfers 1333 --channels 2", {{"gbytes_per_s", "21.33"}});
  expect_figures("peak --transfers 1.3GT/s --channels 2", {{"gbytes_per_s", "20.8"}});
  expect_figures("peak --bandwidth 40 --measured-bandwidth 12.5",
                 {{"bandwidth_share", "0.3125"}, {"grade", "poor"}});
  for (const auto& [measured, grade] :
       {std::pair{"16", "OK"}, {"24", "good"}, {"30", "good"}, {"31", "excellent"}})
    expect_figures(std::string("peak --bandwidth 40 --measured-bandwidth ") + measured, {{"grade", grade}});
}

TEST(WorkedExamples, Intensities) {
  const std::string call = "intensity --peak 80 --bandwidth 10 --size 1e6";
  expect_figures(call, {{"kernels/1/intensity", "0.125"},
                        {"kernels/2/intensity", "0.25000"},
                        {"kernels/2/crossing", "null"},
                        {"kernels/4/intensity", "1.083"},
                        {"kernels/6/intensity", "62500"},
                        {"kernels/6/crossing", "128"}});
  expect_figures(call + " --write-allocate", {{"kernels/4/intensity", "0.722"}});
  expect_figures("spmv --rows 1e6 --nnz 1e8 --bandwidth 1", {{"intensity_limit", "0.166667"}});
  expect_figures("spmv --rows 1e6 --nnz 1e8 --bandwidth 1 --index-bytes 0", {{"intensity_limit", "0.25"}});
}

TEST(WorkedExamples, SpmvCgAndLayers) {
  expect_figures(
      "spmv --rows 26.5e6 --nnz 225e6 --value-bytes 4 --index-bytes 4 --bandwidth 1.3TB/s --measured-bytes "
      "2.3GB --measured-gflops 190",
      {{"bytes", "2224000000"},
       {"bytes_per_flop", "4.9422"},
       {"gflops", "263.04"},
       {"seconds", "0.0017108"},
       {"measured_bytes_per_flop", "5.1111"},
       {"alpha", "0.2022"},
       {"loads_of_x", "1.717"},
       {"used_gbytes_per_s", "971.1"},
       {"bandwidth_share", "0.747"},
       {"roof_fraction", "0.722"}});
  expect_figures("loops --bandwidth 73", {{"bytes_per_update", "112"}, {"mlups", "651.8"}});
  expect_figures("loops --bandwidth 73 --write-allocate", {{"bytes_per_update", "120"}, {"mlups", "608.3"}});
  expect_figures(
      "stencil --nx 20000 --caches 1.25MB",
      {{"row_bytes", "480000"}, {"holds", "true"}, {"bytes_per_update", "24"}, {"longest_row", "26041"}});
  expect_figures("stencil --nx 26042 --caches 1.25MB", {{"holds", "false"}, {"bytes_per_update", "40"}});
  for (const auto& [cache, bytes] : {std::pair{"32MiB", "24"}, {"1MiB", "56"}, {"32KiB", "88"}})
    expect_figures(std::string("stencil --dimensions 3 --radius 2 --nx 500 --caches ") + cache,
                   {{"bytes_per_update", bytes}});
}

TEST(WorkedExamples, MemoryHierarchy) {
  expect_figures(
      "cache --hit '4 14 50' --miss-rate 0.1,50%,0.2 --memory 300 --instructions 1e9 --accesses 0.3 --clock "
      "2GHz",
      {{"access_cycles", "10.9"}, {"stall_cycles", "6.9"}, {"seconds", "1.535"}});
  const std::string matrix = "paging --rows 128 --cols 128 --element-bytes 4 --page-bytes 1024 ";
  expect_figures(matrix + "--frames 2 --order column", {{"faults", "8192"}});
  expect_figures(matrix + "--frames 2 --order row", {{"faults", "64"}});
  expect_figures(matrix + "--frames 63 --order column", {{"faults", "8192"}});
  expect_figures(matrix + "--frames 64 --order column", {{"faults", "64"}});
  expect_figures(matrix + "--frames 2 --order column --layout column", {{"faults", "64"}});
  expect_figures(matrix + "--frames 2 --order blocked --block 16", {{"faults", "512"}});
}

TEST(WorkedExamples, FiveBitFloats) {
  const std::string format = "float --exponent-bits 2 --fraction-bits 2 --specials none ";
  for (const auto& [value, bits] : {std::pair<std::string, std::string>{"0.5", "0 00 00"},
                                    {"0.75", "0 00 10"},
                                    {"1", "0 01 00"},
                                    {"1.25", "0 01 01"},
                                    {"3", "0 10 10"},
                                    {"4", "0 11 00"},
                                    {"5", "0 11 01"}}) {
    expect_figures(
        std::string(format).append("--encode ").append(value).append(" --decode '").append(bits).append("'"),
        {{"codes/0/bits", bits}, {"codes/1/value", value}});
  }
  // Four orders each for ties to even, ties away and toward zero.
  expect_figures(format + "--sum '0.5 4'", {{"sums/0/sum", "4"}, {"sums/4/sum", "5"}, {"sums/8/sum", "4"}});
  expect_figures(format + "--sum 3,1,0.5,0.75", {{"exact_sum", "5.25"},
                                                 {"sums/0/sum", "5"},
                                                 {"sums/1/sum", "5"},
                                                 {"sums/2/sum", "5"},
                                                 {"sums/4/sum", "6"},
                                                 {"sums/5/sum", "5"},
                                                 {"sums/6/sum", "6"},
                                                 {"sums/8/sum", "4"},
                                                 {"sums/9/sum", "5"},
                                                 {"sums/10/sum", "5"}});
  expect_figures("float --decode 0x7fc00000 --decode 0x7fa00000",
                 {{"codes/0/kind", "quiet NaN"}, {"codes/1/kind", "signalling NaN"}});
  expect_figures("float --format fp8-e4m3", {{"largest", "448"}, {"least_positive", "0.001953125"}});
  expect_figures("float --format fp16 --sum '2048 1 1 1 1'", {{"sums/0/error", "-4"}, {"sums/3/error", "0"}});
}

TEST(WorkedExamples, ScalingAndNetworks) {
  const std::string scaling = "scaling --serial 0.05 --communication 0.02 --processors 16";
  expect_figures(scaling,
                 {{"speedup", "7.7295"}, {"relative_time", "0.129375"}, {"gustafson_speedup", "15.25"}});
  expect_figures(scaling + " --slowdown 0.5", {{"speedup", "8.3770"}, {"relative_time", "0.23875"}});
  for (const auto& [name, links, bisection, diameter] : {std::array{"bus", "1", "1", "1"},
                                                         {"ring", "64", "2", "32"},
                                                         {"torus", "128", "16", "8"},
                                                         {"hypercube", "192", "32", "6"},
                                                         {"fully-connected", "2016", "1024", "1"}}) {
    expect_figures(std::string("network --nodes 64 --topology ") + name,
                   {{"links", links}, {"bisection", bisection}, {"diameter", diameter}});
  }
  expect_figures("network --topology crossbar --nodes 8", {{"crosspoints", "64"}});
  expect_figures("network --topology omega --nodes 8", {{"crosspoints", "48"},
                                                        {"switches", "12"},
                                                        {"diameter", "3"},
                                                        {"routable_permutations", "4096"},
                                                        {"permutations", "40320"}});
}

TEST(WorkedExamples, Occupancy) {
  const std::string call = "occupancy --max-registers 8192 --threads 512 --registers ";
  expect_figures(call + "16",
                 {{"warps", "16"}, {"blocks", "1"}, {"most_registers", "16"}, {"limit", "registers"}});
  expect_figures(call + "17", {{"blocks", "0"}});
}

}  // namespace
}  // namespace rafter
