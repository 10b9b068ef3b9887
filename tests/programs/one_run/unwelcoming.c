// usage: unwelcoming ITERATIONS filter|gs
// Cannot be counted: it has the kernel kill it for attaching shared memory, or keeps its own data behind gs.
#include <asm/prctl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "program.h"

double kernel(long iterations) {
  static long own_data[4096];
  if (strcmp(options[0], "gs") == 0) {
    require(syscall(SYS_arch_prctl, ARCH_SET_GS, own_data) == 0, "arch_prctl");
  } else {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_shmat, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
            "seccomp");
  }
  const double sum = add_chain(0, iterations);
  for (size_t i = 0; i < sizeof own_data / sizeof *own_data; ++i) mix(((volatile long*)own_data)[i]);
  return sum;
}
