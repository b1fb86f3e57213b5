/* The one fault that is planned, and putting it in the way of the library's calls. */

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "faults.h"

typedef struct {
  int call;
  int error;
  int spared;
  persistence_t persistence;
  atomic_int seen;
} plan_t;

static plan_t* plan;

void plan_fault(int call, int error, int spared, persistence_t persistence) {
  if (!plan)
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(plan != MAP_FAILED);
  *plan = (plan_t){.call = call, .error = error, .spared = spared, .persistence = persistence};
}

void cancel_fault(void) {
  plan_fault(ALLOCATION, 0, 0, ONCE);
}

bool fault_has_struck(void) {
  return plan->seen > plan->spared;
}

int fault_strikes(int call) {
  if (!plan || plan->call != call)
    return 0;
  /* A stronger order would hide the library's races from ThreadSanitizer. */
  int earlier = atomic_fetch_add_explicit(&plan->seen, 1, memory_order_relaxed);
  bool strikes = plan->persistence == ONCE ? earlier == plan->spared : earlier >= plan->spared;
  return strikes ? plan->error : 0;
}

/* On both processors, this type can pass on the arguments of every one of the calls. */
static long (*real_call)(long, long, long, long, long, long, long);

static long stand_in(long a, long b, long c, long d, long e, long f, long g) {
  const fallible_call_t* call = &fallible_calls[plan->call];
  long words[] = {a, b, c, d, e, f, g};
  int error = call->number && call->number != a ? 0 : fault_strikes(plan->call);
  if (error == SHORT)
    words[call->length_argument] -= words[call->length_argument] / 2;
  if (error == 0 || error >= SHORT) {
    long result = real_call(words[0], words[1], words[2], words[3], words[4], words[5], words[6]);
    if (error == SLOW_TO_RETURN)
      usleep(200000);
    return result;
  }
  /* Linux releases a descriptor even when `close` fails. */
  if (call->number == SYS_close)
    close(b);
  errno = error;
  return call->on_failure == GIVES_THE_ERROR ? error : call->on_failure == GIVES_NULL ? 0 : -1;
}

static uintptr_t dynamic_entry(const struct link_map* library, long tag) {
  for (const Elf64_Dyn* entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  }
  return 0;
}

/* Points the library's slots for a function at the stand-in, in one table of relocations. */
static void redirect(const struct link_map* library, long table, long size, const char* name) {
  const Elf64_Sym* symbols = (void*)dynamic_entry(library, DT_SYMTAB);
  const char* strings = (void*)dynamic_entry(library, DT_STRTAB);
  const Elf64_Rela* relocations = (void*)dynamic_entry(library, table);
  for (size_t i = 0; i < dynamic_entry(library, size) / sizeof *relocations; i++) {
    size_t symbol = ELF64_R_SYM(relocations[i].r_info);
    if (symbol == 0 || strcmp(strings + symbols[symbol].st_name, name) != 0)
      continue;
    uintptr_t slot = library->l_addr + relocations[i].r_offset;
    SYS(mprotect((void*)(slot - slot % getpagesize()), 1, PROT_READ | PROT_WRITE));
    real_call = *(void**)slot;
    *(void**)slot = stand_in;
  }
}

int call_named(const char* name, bool is_raw) {
  for (int call = 0; call < fallible_call_count; call++) {
    if (strcmp(fallible_calls[call].name, name) == 0 && is_raw == !!fallible_calls[call].number)
      return call;
  }
  FAIL("no call is named %s", name);
}

void intercept(int call) {
  const char* name = fallible_calls[call].number ? "syscall" : fallible_calls[call].name;
  Dl_info symbol;
  struct link_map* library;
  CHECK(dladdr1((void*)uv_version, &symbol, (void**)&library, RTLD_DL_LINKMAP));
  redirect(library, DT_RELA, DT_RELASZ, name);
  redirect(library, DT_JMPREL, DT_PLTRELSZ, name);
  if (!real_call)
    FAIL("the library no longer calls %s", name);
}
