#include "profile/x86/instruction_work.hpp"

#include <gtest/gtest.h>

namespace rafter::profile::x86 {
namespace {

struct Amount {
  uint64_t flops = 0, load_bytes = 0, store_bytes = 0, other_ops = 0;

  bool operator==(const Amount&) const = default;
};

Amount amount_of(const Work& work) {
  return {work.flops(), work.load_bytes, work.store_bytes,
          work.min_max_ops + work.compare_ops + work.convert_ops};
}

std::ostream& operator<<(std::ostream& out, const Amount& amount) {
  return out << amount.flops << " FLOPs, " << amount.load_bytes << " bytes loaded, " << amount.store_bytes
             << " stored, " << amount.other_ops << " other operations";
}

struct Case {
  const char* text;
  std::string_view hex;
  Amount fixed;
  ZydisRegister mask = ZYDIS_REGISTER_NONE;
  int lanes = 0;
  Amount per_lane;
};

// Decoding needs no such processor, so this checks AVX-512 on any machine.
const std::vector<Case> cases{
    {"vfmadd231pd zmm0, zmm1, [rax]", "62f2f548b800", {16, 64}},
    {"vfmadd231ps zmm0, zmm1, dword bcst [rax]", "62f27558b800", {32, 4}},
    {"vaddpd zmm0, zmm1, zmm2, {rn-sae}", "62f1f51858c2", {8}},
    {"vaddsd xmm16, xmm1, xmm2, {rz-sae}", "62e1f77858c2", {1}},
    {"vmulph zmm0, zmm1, zmm2", "62f5744859c2", {32}},
    {"vaddpd zmm0{k1}, zmm1, [rax]", "62f1f5495800", {}, ZYDIS_REGISTER_K1, 8, {1, 8}},
    {"vfnmadd213ps ymm0{k7}{z}, ymm1, ymm2", "62f275afacc2", {}, ZYDIS_REGISTER_K7, 8, {2}},
    {"vmulpd xmm0{k2}, xmm1, qword bcst [rax]", "62f1f51a5900", {0, 8}, ZYDIS_REGISTER_K2, 2, {1}},
    {"vdivsd xmm0{k1}, xmm1, [rax]", "62f1f7095e00", {}, ZYDIS_REGISTER_K1, 1, {1, 8}},
    {"vmovupd zmm0{k1}{z}, [rax]", "62f1fdc91000", {}, ZYDIS_REGISTER_K1, 8, {0, 8}},
    {"vmovups [rax]{k3}, zmm0", "62f17c4b1100", {}, ZYDIS_REGISTER_K3, 16, {0, 0, 4}},
    {"vmovdqu8 zmm0{k1}, [rax]", "62f17f496f00", {}, ZYDIS_REGISTER_K1, 64, {0, 1}},
    {"vmovdqu16 [rax]{k1}, zmm0", "62f1ff497f00", {}, ZYDIS_REGISTER_K1, 32, {0, 0, 2}},
    {"vmovapd zmm0{k1}, zmm1", "62f1fd4928c1", {}},
    {"vcompresspd [rax]{k1}, zmm0", "62f2fd498a00", {}, ZYDIS_REGISTER_K1, 8, {0, 0, 8}},
    {"vexpandps zmm0{k1}, [rax]", "62f27d498800", {}, ZYDIS_REGISTER_K1, 16, {0, 4}},
    {"vpermpd zmm0{k1}, zmm1, [rax]", "62f2f5491600", {0, 64}},
    {"vbroadcastsd zmm0{k1}, [rax]", "62f2fd491900", {0, 8}},
    {"vgatherdpd zmm0{k1}, [rax+ymm1*8]", "62f2fd499204c8", {}, ZYDIS_REGISTER_K1, 8, {0, 8}},
    {"vgatherqps ymm0{k1}, [rax+zmm1*4]", "62f27d49930488", {}, ZYDIS_REGISTER_K1, 8, {0, 4}},
    {"vpgatherdd zmm0{k2}, [rax+zmm1*4]", "62f27d4a900488", {}, ZYDIS_REGISTER_K2, 16, {0, 4}},
    {"vscatterqpd [rax+zmm1*8]{k1}, zmm0", "62f2fd49a304c8", {}, ZYDIS_REGISTER_K1, 8, {0, 0, 8}},
    {"vgatherqps xmm0, [rax+xmm1*4], xmm2", "c4e269930488", {}, ZYDIS_REGISTER_XMM2, 2, {0, 4}},
    {"vcmppd k1{k2}, zmm0, [rax], 1", "62f1fd4ac20801", {}, ZYDIS_REGISTER_K2, 8, {0, 8, 0, 1}},
    {"vcvtps2pd zmm0{k1}, [rax]", "62f17c495a00", {}, ZYDIS_REGISTER_K1, 8, {0, 4, 0, 1}},
    {"vcvtpd2ps ymm0, zmm1", "62f1fd485ac1", {0, 0, 0, 8}},
    {"cvtsi2sd xmm0, rax", "f2480f2ac0", {0, 0, 0, 1}},
    {"vmaxps zmm0, zmm1, zmm2", "62f174485fc2", {0, 0, 0, 16}},
    {"vrsqrt14pd zmm0, zmm1", "62f2fd484ec1", {8}},
    {"vpaddd zmm0, zmm1, zmm2", "62f17548fec2", {}},
    {"vpmaxsd ymm0, ymm1, ymm2", "c4e2753dc2", {}},
    {"vxorpd zmm0, zmm0, zmm0", "62f1fd4857c0", {}},
    {"kmovw k1, [rax]", "c5f89008", {0, 2}},
    {"dpps xmm0, xmm1, 0x71", "660f3a40c171", {5}},
    {"cmpsd", "a7", {0, 8}},
    {"add [rax], rcx", "480108", {0, 8, 8}},
    {"lea rax, [rax+rcx]", "488d0408", {}},
    {"prefetcht0 [rax]", "0f1808", {}},
    {"nop dword ptr [rax]", "0f1f00", {}},
};

}  // namespace

TEST(InstructionWork, FollowsTheCountingRules) {
  for (const Case& expected : cases) {
    SCOPED_TRACE(expected.text);
    std::vector<uint8_t> bytes;
    for (size_t i = 0; i < expected.hex.size(); i += 2) {
      bytes.push_back(std::stoi(std::string(expected.hex.substr(i, 2)), nullptr, 16));
    }
    const InstructionWork work = work_of(decode(bytes, 0).value());
    EXPECT_EQ(work.fixed.instructions, 1U);
    EXPECT_EQ(amount_of(work.fixed), expected.fixed);
    EXPECT_EQ(work.multiplier.value_or(Multiplier{}).source, expected.mask);
    EXPECT_EQ(work.multiplier.value_or(Multiplier{}).lanes, expected.lanes);
    EXPECT_EQ(amount_of(work.per_unit), expected.per_lane);
  }
}

}  // namespace rafter::profile::x86
