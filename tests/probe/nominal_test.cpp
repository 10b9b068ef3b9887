#include "probe/nominal.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"

namespace rafter::probe {
namespace {

using testing::HasSubstr;

void put_word(std::string& fields, size_t offset, int value) {
  fields[offset] = static_cast<char>(value);
  fields[offset + 1] = static_cast<char>(value >> 8);
}

std::string structure(char type, char length) {
  std::string fields(length, '\0');
  fields[0] = type;
  fields[1] = length;
  return fields;
}

std::string processor(int megahertz) {
  std::string fields = structure(4, 0x30);
  put_word(fields, 0x16, megahertz);
  return fields + '\0' + '\0';
}

std::string memory_slot(const std::string& locator, const std::string& bank, int configured_speed,
                        int mebibytes = 8192) {
  std::string fields = structure(17, 0x28);
  put_word(fields, 0x08, 72);
  put_word(fields, 0x0a, 64);
  put_word(fields, 0x0c, mebibytes);
  fields[0x10] = 1;
  fields[0x11] = 2;
  put_word(fields, 0x15, configured_speed > 0 ? 4800 : 0);
  put_word(fields, 0x20, configured_speed);
  return fields + locator + '\0' + bank + '\0' + '\0';
}

NominalFigure bandwidth_of(const std::string& table, const Machine& machine = {}) {
  return nominal_figures(machine, parse_smbios(table)).dram_gbytes_per_s;
}

}  // namespace

TEST(Nominal, PeakIsClockTimesFlopsPerCycleTimesCoresNotThreads) {
  const Machine machine{.threads = 32, .grant = {.cores = 16}};
  EXPECT_EQ(nominal_figures(machine, {}, {.clock_ghz = 2.5, .fp64_flops_per_cycle = 8}).fp64_gflops.value,
            320);
}

TEST(Nominal, BandwidthIsTransfersTimesWidthTimesChannels) {
  const Nominal nominal = nominal_figures({}, {}, {.megatransfers_per_s = 1333, .channels = 2});
  EXPECT_NEAR(nominal.dram_gbytes_per_s.value.value(), 21.33, 0.005);
}

TEST(Nominal, AFigureThatLacksItsPartnerIsRefused) {
  EXPECT_THROW(nominal_figures({}, {}, {.fp64_flops_per_cycle = 16}), UserError);
  EXPECT_THROW(nominal_figures({}, {}, {.channels = 8}), UserError);
  EXPECT_THROW(nominal_figures({}, {}, {.megatransfers_per_s = 3200}), UserError);
}

TEST(Nominal, FlagsCorrectTheFirmware) {
  const Firmware firmware =
      parse_smbios(processor(2600) + memory_slot("A1", "-", 3200) + memory_slot("A2", "-", 3200));
  EXPECT_EQ(nominal_figures({}, firmware).clock_ghz.value, 2.6);
  const Nominal nominal = nominal_figures({}, firmware, {.clock_ghz = 3, .channels = 1});
  EXPECT_EQ(nominal.clock_ghz.value, 3);
  EXPECT_EQ(nominal.dram_gbytes_per_s.value, 25.6);
}

TEST(Smbios, ModulesOfOneChannelCountOnceAndEmptySlotsNever) {
  const std::string table =
      memory_slot("DIMM 0", "P0 CHANNEL A", 3200) + memory_slot("DIMM 1", "P0 CHANNEL A", 3200) +
      memory_slot("DIMM 0", "P1 CHANNEL A", 3200) + memory_slot("DIMM 0", "P1 CHANNEL B", 3200, 0);
  EXPECT_EQ(bandwidth_of(table).value, 51.2);
  EXPECT_EQ(bandwidth_of(memory_slot("ChannelA-DIMM0", "BANK 0", 3200) +
                         memory_slot("ChannelA-DIMM1", "BANK 1", 3200))
                .value,
            25.6);
}

TEST(Smbios, SaysWhenItMustGuessTheChannels) {
  const NominalFigure figure = bandwidth_of(memory_slot("A1", "-", 3200) + memory_slot("A2", "-", 3200));
  EXPECT_EQ(figure.value, 51.2);
  EXPECT_THAT(figure.source, HasSubstr("a channel for each module"));
}

TEST(Smbios, AVirtualMachinesModulesGiveNoFigure) {
  EXPECT_EQ(bandwidth_of(memory_slot("DIMM 0", "-", 0)).value, std::nullopt);
  const Machine faster{.memory = {{.gbytes_per_s = 40}}};
  EXPECT_EQ(bandwidth_of(memory_slot("DIMM 0", "-", 3200), faster).source,
            "SMBIOS states less than was measured");
}

TEST(Smbios, ATableThatIsCutShortGivesItsWholeStructures) {
  const std::string first = processor(2600);
  const std::string table = first + memory_slot("A1", "-", 3200);
  for (size_t bytes = 0; bytes < table.size(); ++bytes) {
    const Firmware firmware = parse_smbios(table.substr(0, bytes));
    EXPECT_EQ(firmware.clock_ghz.has_value(), bytes >= first.size());
    EXPECT_TRUE(firmware.channels.empty());
  }
}

TEST(Smbios, AMissingTableIsTheReasonForUnknownFigures) {
  const Nominal nominal = nominal_figures({}, read_firmware("/no/such/table"));
  EXPECT_EQ(nominal.clock_ghz.value, std::nullopt);
  EXPECT_EQ(nominal.clock_ghz.source, "there is no SMBIOS table");
}

}  // namespace rafter::probe
