/* Idle, prepare and check handles, which differ only in their phase. */
#include "test.h"

#define SCENARIOS(kind)                                                        \
  static uv_##kind##_t kind##s[4];                                             \
                                                                               \
  static void note_##kind(uv_##kind##_t* handle) {                             \
    note("%d", (int)(handle - kind##s));                                       \
  }                                                                            \
                                                                               \
  static void kind##_disturbs_others(uv_##kind##_t* handle) {                  \
    note_##kind(handle);                                                       \
    CHECK_OK(uv_##kind##_stop(handle));                                        \
    CHECK_OK(uv_##kind##_stop(&kind##s[2]));                                   \
    CHECK_OK(uv_##kind##_start(&kind##s[2], note_##kind));                     \
    uv_close(HANDLE(&kind##s[1]), note_close);                                 \
  }                                                                            \
                                                                               \
  static void kind##_scenario(void) {                                          \
    for (int i = 0; i < 4; i++)                                                \
      CHECK_OK(uv_##kind##_init(LOOP, &kind##s[i]));                           \
    CHECK_EQ(uv_##kind##_start(kind##s, NULL), UV_EINVAL);                     \
    CHECK_OK(uv_##kind##_stop(kind##s));                                       \
    for (int i = 0; i < 3; i++)                                                \
      CHECK_OK(uv_##kind##_start(&kind##s[i], note_##kind));                   \
                                                                               \
    /* A second start keeps the first callback. The newest handle is first. */ \
    CHECK_OK(uv_##kind##_start(kind##s, kind##_disturbs_others));              \
    CHECK_OK(uv_##kind##_start(kind##s, NULL));                                \
    run_turns(2);                                                              \
    CHECK_NOTES("2 1 0 2 1 0");                                                \
                                                                               \
    /* A handle that is restarted during the phase waits for the next turn. */ \
    CHECK_OK(uv_##kind##_start(&kind##s[3], kind##_disturbs_others));          \
    run_turns(2);                                                              \
    CHECK_NOTES("3 0 close 2 0");                                              \
    finish_loop(LOOP);                                                         \
  }

SCENARIOS(idle)
SCENARIOS(prepare)
SCENARIOS(check)

TEST(idle) {
  idle_scenario();
}

TEST(prepare) {
  prepare_scenario();
}

TEST(check) {
  check_scenario();
}

TEST(an_idle_handle_keeps_the_loop_from_waiting_even_when_unreferenced) {
  uv_async_t keeps_alive;
  CHECK_OK(uv_async_init(LOOP, &keeps_alive, NULL));
  CHECK_OK(uv_idle_init(LOOP, idles));
  CHECK_OK(uv_idle_start(idles, note_idle));
  uv_unref(HANDLE(idles));
  CHECK_NE(uv_run(LOOP, UV_RUN_ONCE), 0);
  CHECK_NOTES("0");
  finish_loop(LOOP);
}
