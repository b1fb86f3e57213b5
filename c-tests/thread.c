/* Threads and locks. */
#include "test.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum { THREADS = 4 };

static uv_mutex_t mutex;
static uv_rwlock_t rwlock;
static uv_sem_t semaphore;
static uv_cond_t condition;
static uv_barrier_t barrier;
static int counter;

static void on_threads(int count, uv_thread_cb body) {
  uv_thread_t threads[THREADS];
  for (int i = 0; i < count; i++)
    CHECK_OK(uv_thread_create(&threads[i], body, &threads[i]));
  for (int i = 0; i < count; i++)
    CHECK_OK(uv_thread_join(&threads[i]));
}

static void report_self(void* self) {
  *(uv_thread_t*)self = uv_thread_self();
}

TEST(identity) {
  uv_thread_t thread;
  uv_thread_t reported;
  uv_thread_t self = uv_thread_self();
  CHECK_OK(uv_thread_create(&thread, report_self, &reported));
  CHECK_OK(uv_thread_join(&thread));
  CHECK(uv_thread_equal(&thread, &reported) && !uv_thread_equal(&thread, &self));
}

static void report_stack_size(void* size) {
  pthread_attr_t attributes;
  CHECK_OK(pthread_getattr_np(pthread_self(), &attributes));
  CHECK_OK(pthread_attr_getstacksize(&attributes, size));
  CHECK_OK(pthread_attr_destroy(&attributes));
}

static size_t stack_for(unsigned flags, size_t wanted) {
  uv_thread_t thread;
  size_t size;
  uv_thread_options_t options = {.flags = flags, .stack_size = wanted};
  CHECK_OK(uv_thread_create_ex(&thread, &options, report_stack_size, &size));
  CHECK_OK(uv_thread_join(&thread));
  return size;
}

TEST(stack_sizes_are_rounded_up) {
  CHECK_GE(stack_for(UV_THREAD_HAS_STACK_SIZE, 1), PTHREAD_STACK_MIN);
  CHECK_EQ(stack_for(UV_THREAD_HAS_STACK_SIZE, (1 << 20) + 1), (1 << 20) + getpagesize());
  CHECK_EQ(stack_for(UV_THREAD_HAS_STACK_SIZE, 0), stack_for(UV_THREAD_NO_FLAGS, 1));
}

TEST(the_default_stack_follows_the_limit) {
  needs_real_kernel("an emulator ignores RLIMIT_STACK");
  SYS(setrlimit(RLIMIT_STACK, &(struct rlimit){3 << 20, 3 << 20}));
  CHECK_EQ(stack_for(UV_THREAD_NO_FLAGS, 0), 3 << 20);
}

static void wait_for_post(void* unused) {
  uv_sem_wait(&semaphore);
}

TEST(a_detached_thread_cannot_be_joined) {
  uv_thread_t thread;
  pthread_attr_t attributes;
  int state;
  CHECK_OK(uv_sem_init(&semaphore, 0));
  CHECK_OK(uv_thread_create(&thread, wait_for_post, NULL));
  CHECK_OK(uv_thread_detach(&thread));
  CHECK_OK(pthread_getattr_np(thread, &attributes));
  CHECK_OK(pthread_attr_getdetachstate(&attributes, &state));
  CHECK_OK(pthread_attr_destroy(&attributes));
  CHECK_EQ(state, PTHREAD_CREATE_DETACHED);
  uv_sem_post(&semaphore);
}

TEST(names_are_cut_to_fit) {
  char name[32];
  uv_thread_t self = uv_thread_self();
  CHECK_EQ(uv_thread_setname(NULL), UV_EINVAL);
  CHECK_OK(uv_thread_setname("a name of more than fifteen bytes"));
  CHECK_OK(uv_thread_getname(&self, name, sizeof name));
  CHECK_STR(name, "a name of more ");
  CHECK_OK(uv_thread_getname(&self, name, 4));
  CHECK_STR(name, "a n");
  CHECK_EQ(uv_thread_getname(&self, name, 0), UV_EINVAL);
  CHECK_EQ(uv_thread_getname(&self, NULL, 4), UV_EINVAL);
}

TEST(affinity) {
  char wanted[CPU_SETSIZE] = {0};
  char before[CPU_SETSIZE];
  char now[CPU_SETSIZE];
  uv_thread_t self = uv_thread_self();
  int cpu = uv_thread_getcpu();
  CHECK_GE(cpu, 0);
  CHECK_EQ(uv_cpumask_size(), CPU_SETSIZE);
  CHECK_EQ(uv_thread_getaffinity(&self, now, CPU_SETSIZE - 1), UV_EINVAL);
  CHECK_EQ(uv_thread_setaffinity(&self, wanted, NULL, CPU_SETSIZE), UV_EINVAL);
  wanted[cpu] = 1;
  CHECK_OK(uv_thread_setaffinity(&self, wanted, before, CPU_SETSIZE));
  CHECK_EQ(before[cpu], 1);
  CHECK_OK(uv_thread_getaffinity(&self, now, CPU_SETSIZE));
  CHECK_OK(memcmp(now, wanted, CPU_SETSIZE));
  CHECK_EQ(uv_thread_getcpu(), cpu);
  CHECK_EQ(uv_available_parallelism(), 1);
}

TEST(priority_is_a_nice_value) {
  int priority;
  if (getpriority(PRIO_PROCESS, 0) > 4)
    skip("the process is too nice already");
  CHECK_EQ(uv_thread_setpriority(uv_thread_self(), 3), UV_EINVAL);
  CHECK_EQ(uv_thread_getpriority(uv_thread_self(), NULL), UV_EINVAL);
  CHECK_OK(uv_thread_setpriority(uv_thread_self(), UV_THREAD_PRIORITY_LOWEST));
  CHECK_OK(uv_thread_getpriority(uv_thread_self(), &priority));
  CHECK_EQ(priority, 4);
  CHECK_EQ(getpriority(PRIO_PROCESS, 0), 4);
}

static void count_under_mutex(void* unused) {
  for (int i = 0; i < 20000; i++) {
    uv_mutex_lock(&mutex);
    counter++;
    uv_mutex_unlock(&mutex);
  }
}

static void find_mutex_taken(void* unused) {
  CHECK_EQ(uv_mutex_trylock(&mutex), UV_EBUSY);
}

TEST(mutex) {
  CHECK_OK(uv_mutex_init(&mutex));
  CHECK_OK(uv_mutex_trylock(&mutex));
  find_mutex_taken(NULL);
  uv_mutex_unlock(&mutex);
  on_threads(THREADS, count_under_mutex);
  CHECK_EQ(counter, THREADS * 20000);
  uv_mutex_destroy(&mutex);
}

TEST(recursive_mutex) {
  CHECK_OK(uv_mutex_init_recursive(&mutex));
  uv_mutex_lock(&mutex);
  CHECK_OK(uv_mutex_trylock(&mutex));
  uv_mutex_unlock(&mutex);
  on_threads(1, find_mutex_taken);
  uv_mutex_unlock(&mutex);
  on_threads(1, count_under_mutex);
  uv_mutex_destroy(&mutex);
}

static void note_what_can_be_locked(void* unused) {
  int reading = uv_rwlock_tryrdlock(&rwlock);
  if (reading == 0)
    uv_rwlock_rdunlock(&rwlock);
  int writing = uv_rwlock_trywrlock(&rwlock);
  if (writing == 0)
    uv_rwlock_wrunlock(&rwlock);
  note("%s/%s", status_name(reading), status_name(writing));
}

TEST(rwlock) {
  CHECK_OK(uv_rwlock_init(&rwlock));
  uv_rwlock_rdlock(&rwlock);
  on_threads(1, note_what_can_be_locked);
  uv_rwlock_rdunlock(&rwlock);
  uv_rwlock_wrlock(&rwlock);
  on_threads(1, note_what_can_be_locked);
  uv_rwlock_wrunlock(&rwlock);
  on_threads(1, note_what_can_be_locked);
  CHECK_NOTES("ok/EBUSY EBUSY/EBUSY ok/ok");
  uv_rwlock_destroy(&rwlock);
}

TEST(semaphore) {
  CHECK_OK(uv_sem_init(&semaphore, 2));
  uv_sem_post(&semaphore);
  on_threads(2, wait_for_post);
  CHECK_OK(uv_sem_trywait(&semaphore));
  CHECK_EQ(uv_sem_trywait(&semaphore), UV_EAGAIN);
  uv_sem_destroy(&semaphore);
}

static void wait_for_everyone(void* unused) {
  uv_mutex_lock(&mutex);
  if (++counter == THREADS)
    uv_cond_broadcast(&condition);
  while (counter < THREADS)
    uv_cond_wait(&condition, &mutex);
  uv_mutex_unlock(&mutex);
}

static void signal_one(void* unused) {
  uv_mutex_lock(&mutex);
  counter = 0;
  uv_cond_signal(&condition);
  uv_mutex_unlock(&mutex);
}

TEST(condition) {
  uv_thread_t signaller;
  CHECK_OK(uv_mutex_init(&mutex));
  CHECK_OK(uv_cond_init(&condition));
  on_threads(THREADS, wait_for_everyone);
  uv_mutex_lock(&mutex);
  uint64_t start = uv_hrtime();
  CHECK_EQ(uv_cond_timedwait(&condition, &mutex, 5000000), UV_ETIMEDOUT);
  CHECK_GE(uv_hrtime() - start, 5000000);
  CHECK_OK(uv_thread_create(&signaller, signal_one, NULL));
  while (counter > 0)
    CHECK_OK(uv_cond_timedwait(&condition, &mutex, 1000000000000));
  uv_mutex_unlock(&mutex);
  CHECK_OK(uv_thread_join(&signaller));
  uv_cond_destroy(&condition);
  uv_mutex_destroy(&mutex);
}

static atomic_int chosen;

static void pass_barriers(void* unused) {
  for (int round = 0; round < 100; round++) {
    chosen += uv_barrier_wait(&barrier) > 0;
    CHECK_GE(chosen, round);
  }
}

TEST(a_barrier_chooses_one_thread_a_round) {
  CHECK_EQ(uv_barrier_init(&barrier, 0), UV_EINVAL);
  CHECK_OK(uv_barrier_init(&barrier, THREADS));
  on_threads(THREADS, pass_barriers);
  CHECK_EQ(chosen, 100);
  uv_barrier_destroy(&barrier);
}

static void count_slowly(void) {
  uv_sleep(5);
  counter++;
}

static void count_once(void* unused) {
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, count_slowly);
  CHECK_EQ(counter, 1);
}

TEST(once_makes_the_others_wait) {
  on_threads(THREADS, count_once);
}

static uv_key_t key;

static void use_key(void* own) {
  CHECK_PTR(uv_key_get(&key), NULL);
  uv_key_set(&key, own);
  CHECK_PTR(uv_key_get(&key), own);
}

TEST(each_thread_has_its_own_value_of_a_key) {
  CHECK_OK(uv_key_create(&key));
  use_key(&counter);
  on_threads(THREADS, use_key);
  CHECK_PTR(uv_key_get(&key), &counter);
  uv_key_delete(&key);
}
