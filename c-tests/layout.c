/* Sizes and offsets, and the private fields that real programs touch. The numbers are stock's. */
#include "test.h"

#include <stddef.h>

static void needs_x86_64(void) {
#ifndef __x86_64__
  skip("the numbers are those of x86-64");
#endif
}

TEST(sizes_and_offsets) {
  needs_x86_64();
  CHECK_EQ(sizeof(uv_loop_t), 848);
  CHECK_EQ(offsetof(uv_loop_t, data), 0);
  CHECK_EQ(offsetof(uv_loop_t, active_handles), 8);
  CHECK_EQ(offsetof(uv_loop_t, handle_queue), 16);
  CHECK_EQ(offsetof(uv_loop_t, active_reqs), 32);
  CHECK_EQ(offsetof(uv_loop_t, stop_flag), 48);
  CHECK_EQ(sizeof(uv_handle_t), 96);
  CHECK_EQ(offsetof(uv_handle_t, data), 0);
  CHECK_EQ(offsetof(uv_handle_t, loop), 8);
  CHECK_EQ(offsetof(uv_handle_t, type), 16);
  CHECK_EQ(offsetof(uv_handle_t, close_cb), 24);
  CHECK_EQ(offsetof(uv_handle_t, handle_queue), 32);
  CHECK_EQ(offsetof(uv_handle_t, u), 48);
  CHECK_EQ(offsetof(uv_handle_t, flags), 88);
  CHECK_EQ(sizeof(uv_stream_t), 248);
  CHECK_EQ(offsetof(uv_stream_t, write_queue_size), 96);
  CHECK_EQ(offsetof(uv_stream_t, alloc_cb), 104);
  CHECK_EQ(offsetof(uv_stream_t, read_cb), 112);
  CHECK_EQ(sizeof(uv_tcp_t), 248);
  CHECK_EQ(offsetof(uv_tcp_t, write_queue_size), 96);
  CHECK_EQ(sizeof(uv_pipe_t), 264);
  CHECK_EQ(offsetof(uv_pipe_t, ipc), 248);
  CHECK_EQ(offsetof(uv_pipe_t, pipe_fname), 256);
  CHECK_EQ(sizeof(uv_tty_t), 312);
  CHECK_EQ(offsetof(uv_tty_t, write_queue_size), 96);
  CHECK_EQ(sizeof(uv_udp_t), 216);
  CHECK_EQ(offsetof(uv_udp_t, send_queue_size), 96);
  CHECK_EQ(offsetof(uv_udp_t, send_queue_count), 104);
  CHECK_EQ(sizeof(uv_poll_t), 160);
  CHECK_EQ(offsetof(uv_poll_t, poll_cb), 96);
  CHECK_EQ(sizeof(uv_timer_t), 152);
  CHECK_EQ(sizeof(uv_prepare_t), 120);
  CHECK_EQ(sizeof(uv_check_t), 120);
  CHECK_EQ(sizeof(uv_idle_t), 120);
  CHECK_EQ(sizeof(uv_async_t), 128);
  CHECK_EQ(sizeof(uv_process_t), 136);
  CHECK_EQ(offsetof(uv_process_t, exit_cb), 96);
  CHECK_EQ(offsetof(uv_process_t, pid), 104);
  CHECK_EQ(sizeof(uv_fs_event_t), 136);
  CHECK_EQ(offsetof(uv_fs_event_t, path), 96);
  CHECK_EQ(sizeof(uv_fs_poll_t), 104);
  CHECK_EQ(sizeof(uv_signal_t), 152);
  CHECK_EQ(offsetof(uv_signal_t, signal_cb), 96);
  CHECK_EQ(offsetof(uv_signal_t, signum), 104);
  CHECK_EQ(sizeof(uv_req_t), 64);
  CHECK_EQ(offsetof(uv_req_t, data), 0);
  CHECK_EQ(offsetof(uv_req_t, type), 8);
  CHECK_EQ(sizeof(uv_getaddrinfo_t), 160);
  CHECK_EQ(offsetof(uv_getaddrinfo_t, loop), 64);
  CHECK_EQ(offsetof(uv_getaddrinfo_t, addrinfo), 144);
  CHECK_EQ(sizeof(uv_getnameinfo_t), 1320);
  CHECK_EQ(offsetof(uv_getnameinfo_t, loop), 64);
  CHECK_EQ(offsetof(uv_getnameinfo_t, host), 252);
  CHECK_EQ(offsetof(uv_getnameinfo_t, service), 1277);
  CHECK_EQ(sizeof(uv_shutdown_t), 80);
  CHECK_EQ(offsetof(uv_shutdown_t, handle), 64);
  CHECK_EQ(offsetof(uv_shutdown_t, cb), 72);
  CHECK_EQ(sizeof(uv_write_t), 192);
  CHECK_EQ(offsetof(uv_write_t, cb), 64);
  CHECK_EQ(offsetof(uv_write_t, send_handle), 72);
  CHECK_EQ(offsetof(uv_write_t, handle), 80);
  CHECK_EQ(sizeof(uv_connect_t), 96);
  CHECK_EQ(offsetof(uv_connect_t, cb), 64);
  CHECK_EQ(offsetof(uv_connect_t, handle), 72);
  CHECK_EQ(sizeof(uv_udp_send_t), 320);
  CHECK_EQ(offsetof(uv_udp_send_t, handle), 64);
  CHECK_EQ(offsetof(uv_udp_send_t, cb), 72);
  CHECK_EQ(sizeof(uv_fs_t), 440);
  CHECK_EQ(offsetof(uv_fs_t, fs_type), 64);
  CHECK_EQ(offsetof(uv_fs_t, loop), 72);
  CHECK_EQ(offsetof(uv_fs_t, cb), 80);
  CHECK_EQ(offsetof(uv_fs_t, result), 88);
  CHECK_EQ(offsetof(uv_fs_t, ptr), 96);
  CHECK_EQ(offsetof(uv_fs_t, path), 104);
  CHECK_EQ(offsetof(uv_fs_t, statbuf), 112);
  CHECK_EQ(offsetof(uv_fs_t, bufs), 296);
  CHECK_EQ(sizeof(uv_work_t), 128);
  CHECK_EQ(offsetof(uv_work_t, loop), 64);
  CHECK_EQ(offsetof(uv_work_t, work_cb), 72);
  CHECK_EQ(offsetof(uv_work_t, after_work_cb), 80);
  CHECK_EQ(sizeof(uv_random_t), 144);
  CHECK_EQ(offsetof(uv_random_t, loop), 64);
  CHECK_EQ(sizeof(uv_buf_t), 16);
  CHECK_EQ(offsetof(uv_buf_t, base), 0);
  CHECK_EQ(offsetof(uv_buf_t, len), 8);
  CHECK_EQ(sizeof(uv_stat_t), 160);
  CHECK_EQ(offsetof(uv_stat_t, st_mode), 8);
  CHECK_EQ(offsetof(uv_stat_t, st_ino), 48);
  CHECK_EQ(offsetof(uv_stat_t, st_size), 56);
  CHECK_EQ(offsetof(uv_stat_t, st_gen), 88);
  CHECK_EQ(offsetof(uv_stat_t, st_atim), 96);
  CHECK_EQ(offsetof(uv_stat_t, st_birthtim), 144);
  CHECK_EQ(sizeof(uv_statfs_t), 88);
  CHECK_EQ(offsetof(uv_statfs_t, f_bsize), 8);
  CHECK_EQ(offsetof(uv_statfs_t, f_ffree), 48);
  CHECK_EQ(offsetof(uv_statfs_t, f_frsize), 56);
  CHECK_EQ(sizeof(uv_dir_t), 56);
  CHECK_EQ(offsetof(uv_dir_t, dirents), 0);
  CHECK_EQ(offsetof(uv_dir_t, nentries), 8);
  CHECK_EQ(sizeof(uv_dirent_t), 16);
  CHECK_EQ(offsetof(uv_dirent_t, type), 8);
  CHECK_EQ(sizeof(uv_process_options_t), 64);
  CHECK_EQ(offsetof(uv_process_options_t, file), 8);
  CHECK_EQ(offsetof(uv_process_options_t, args), 16);
  CHECK_EQ(offsetof(uv_process_options_t, env), 24);
  CHECK_EQ(offsetof(uv_process_options_t, cwd), 32);
  CHECK_EQ(offsetof(uv_process_options_t, flags), 40);
  CHECK_EQ(offsetof(uv_process_options_t, stdio_count), 44);
  CHECK_EQ(offsetof(uv_process_options_t, stdio), 48);
  CHECK_EQ(offsetof(uv_process_options_t, uid), 56);
  CHECK_EQ(offsetof(uv_process_options_t, gid), 60);
  CHECK_EQ(sizeof(uv_stdio_container_t), 16);
  CHECK_EQ(offsetof(uv_stdio_container_t, data), 8);
  CHECK_EQ(sizeof(uv_cpu_info_t), 56);
  CHECK_EQ(offsetof(uv_cpu_info_t, speed), 8);
  CHECK_EQ(offsetof(uv_cpu_info_t, cpu_times), 16);
  CHECK_EQ(sizeof(uv_interface_address_t), 80);
  CHECK_EQ(offsetof(uv_interface_address_t, phys_addr), 8);
  CHECK_EQ(offsetof(uv_interface_address_t, is_internal), 16);
  CHECK_EQ(offsetof(uv_interface_address_t, address), 20);
  CHECK_EQ(offsetof(uv_interface_address_t, netmask), 48);
  CHECK_EQ(sizeof(uv_passwd_t), 40);
  CHECK_EQ(offsetof(uv_passwd_t, uid), 8);
  CHECK_EQ(offsetof(uv_passwd_t, gid), 16);
  CHECK_EQ(offsetof(uv_passwd_t, shell), 24);
  CHECK_EQ(offsetof(uv_passwd_t, homedir), 32);
  CHECK_EQ(sizeof(uv_group_t), 24);
  CHECK_EQ(offsetof(uv_group_t, gid), 8);
  CHECK_EQ(offsetof(uv_group_t, members), 16);
  CHECK_EQ(sizeof(uv_utsname_t), 1024);
  CHECK_EQ(offsetof(uv_utsname_t, machine), 768);
  CHECK_EQ(sizeof(uv_env_item_t), 16);
  CHECK_EQ(offsetof(uv_env_item_t, value), 8);
  CHECK_EQ(sizeof(uv_rusage_t), 144);
  CHECK_EQ(offsetof(uv_rusage_t, ru_maxrss), 32);
  CHECK_EQ(offsetof(uv_rusage_t, ru_nivcsw), 136);
  CHECK_EQ(sizeof(uv_metrics_t), 128);
  CHECK_EQ(offsetof(uv_metrics_t, events), 8);
  CHECK_EQ(offsetof(uv_metrics_t, events_waiting), 16);
  CHECK_EQ(sizeof(uv_timespec64_t), 16);
  CHECK_EQ(offsetof(uv_timespec64_t, tv_nsec), 8);
  CHECK_EQ(sizeof(uv_timeval64_t), 16);
  CHECK_EQ(offsetof(uv_timeval64_t, tv_usec), 8);
  CHECK_EQ(sizeof(uv_thread_options_t), 16);
  CHECK_EQ(offsetof(uv_thread_options_t, stack_size), 8);
  CHECK_EQ(sizeof(uv_lib_t), 16);
  CHECK_EQ(offsetof(uv_lib_t, errmsg), 8);
  CHECK_EQ(sizeof(uv_mutex_t), 40);
  CHECK_EQ(sizeof(uv_rwlock_t), 56);
  CHECK_EQ(sizeof(uv_sem_t), 32);
  CHECK_EQ(sizeof(uv_cond_t), 48);
  CHECK_EQ(sizeof(uv_barrier_t), 32);
  CHECK_EQ(sizeof(uv_once_t), 4);
  CHECK_EQ(sizeof(uv_key_t), 4);
}

TEST(the_library_reports_the_sizes_in_the_header) {
#define CHECK_HANDLE_SIZE(type, name) CHECK_EQ(uv_handle_size(UV_##type), sizeof(uv_##name##_t));
#define CHECK_REQUEST_SIZE(type, name) CHECK_EQ(uv_req_size(UV_##type), sizeof(uv_##name##_t));
  UV_HANDLE_TYPE_MAP(CHECK_HANDLE_SIZE)
  UV_REQ_TYPE_MAP(CHECK_REQUEST_SIZE)
  CHECK_EQ(uv_loop_size(), sizeof(uv_loop_t));
  CHECK_EQ(uv_handle_size(UV_FILE), SIZE_MAX);
  CHECK_EQ(uv_req_size(UV_UNKNOWN_REQ), SIZE_MAX);
}

/* Compiled programs know these fields by their offsets alone. */
#define FIELD(type, pointer, offset) (*(type*)((char*)(pointer) + (offset)))

enum {
  ACTIVE = 0x4,
  REFERENCED = 0x8,
  BOUND = 0x2000,
  READABLE = 0x4000,
  WRITABLE = 0x8000,
  BLOCKING_WRITES = 0x100000,
};

static void never(uv_timer_t* timer) {
  FAIL("the timer fired");
}

TEST(the_loops_counts_and_a_timers_due_time) {
  uv_timer_t timer;
  uv_work_t work;
  CHECK_OK(uv_timer_init(LOOP, &timer));
  CHECK_EQ(FIELD(unsigned, LOOP, 8), 0);
  CHECK_OK(uv_timer_start(&timer, never, 54321, 0));
  CHECK_OK(uv_queue_work(LOOP, &work, empty_job, NULL));
  CHECK_EQ(FIELD(uint64_t, &timer, 128), uv_now(LOOP) + 54321);
  CHECK_EQ(timer.flags, ACTIVE | REFERENCED);
  CHECK_EQ(FIELD(unsigned, LOOP, 8), 1);
  CHECK_EQ(FIELD(unsigned, LOOP, 32), 1);
  uv_unref(HANDLE(&timer));
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_EQ(LOOP->active_handles, 0);
  CHECK_EQ(LOOP->active_reqs.count, 0);
  finish_loop(LOOP);
}

TEST(a_handles_descriptor) {
  uv_tcp_t tcp;
  uv_udp_t udp;
  CHECK_OK(uv_tcp_init(LOOP, &tcp));
  CHECK_EQ(FIELD(int, &tcp, 184), -1);
  CHECK_OK(uv_tcp_open(&tcp, SYS(socket(AF_INET, SOCK_STREAM, 0))));
  CHECK_EQ(FIELD(int, &tcp, 184), descriptor_of(&tcp));
  CHECK_OK(uv_udp_init_ex(LOOP, &udp, AF_INET));
  CHECK_EQ(FIELD(int, &udp, 176), descriptor_of(&udp));
  finish_loop(LOOP);
}

/* uvloop learns this way that the reader of a pipe has gone. */
TEST(the_readable_flag_allows_reading_a_write_only_pipe) {
  uv_pipe_t writer;
  int ends[2];
  SYS(pipe(ends));
  CHECK_OK(uv_pipe_init(LOOP, &writer, 0));
  writer.flags |= READABLE;
  CHECK_OK(uv_pipe_open(&writer, ends[1]));
  CHECK_EQ(writer.flags, REFERENCED | READABLE | WRITABLE);
  CHECK_OK(uv_read_start(STREAM(&writer), alloc_static, note_read));
  close(ends[0]);
  CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
  CHECK_NOTES("read:EBADF");
  finish_loop(LOOP);
}

static void note_datagram(uv_udp_t* udp, ssize_t count, const uv_buf_t* buffer,
                          const struct sockaddr* sender, unsigned flags) {
  note("%.*s", (int)count, buffer->base);
  CHECK_OK(uv_udp_recv_stop(udp));
}

TEST(flags_can_be_copied_from_a_bound_handle_to_one_on_another_loop) {
  uv_loop_t other_loop;
  uv_udp_t bound;
  uv_udp_t copy;
  struct sockaddr_in address = bind_udp_on_loopback(&bound, AF_INET);
  CHECK_EQ(bound.flags, REFERENCED | BOUND);
  CHECK_OK(uv_loop_init(&other_loop));
  CHECK_OK(uv_udp_init(&other_loop, &copy));
  CHECK_OK(uv_udp_open(&copy, SYS(dup(descriptor_of(&bound)))));
  copy.flags = bound.flags;
  CHECK_OK(uv_udp_recv_start(&copy, alloc_static, note_datagram));
  SYS(write(dial(SOCK_DGRAM, address), "hello", 5));
  CHECK_OK(uv_run(&other_loop, UV_RUN_DEFAULT));
  CHECK_NOTES("hello");
  finish_loop(&other_loop);
  finish_loop(LOOP);
}

TEST(a_bound_tcp_handle_and_a_pipe_show_their_state) {
  uv_tcp_t tcp;
  uv_pipe_t named;
  struct sockaddr_in address = loopback(0);
  CHECK_OK(uv_tcp_init(LOOP, &tcp));
  CHECK_OK(uv_tcp_bind(&tcp, ADDRESS(&address), 0));
  CHECK_EQ(tcp.flags, REFERENCED | BOUND);
  CHECK_OK(uv_pipe_init(LOOP, &named, 0));
  CHECK_OK(uv_pipe_bind(&named, "socket"));
  CHECK_STR(named.pipe_fname, "socket");
  finish_loop(LOOP);
}

TEST(a_tty_that_could_not_be_reopened_has_blocking_writes) {
  uv_tty_t tty;
  CHECK_OK(uv_tty_init(LOOP, &tty, SYS(posix_openpt(O_RDWR | O_NOCTTY)), 0));
  CHECK(tty.flags & BLOCKING_WRITES);
  finish_loop(LOOP);
}

TEST(the_field_macro_rebuilds_a_handle) {
  struct handle {
    UV_HANDLE_FIELDS
  };
  CHECK_EQ(sizeof(struct handle), sizeof(uv_handle_t));
  CHECK_EQ(offsetof(struct handle, flags), offsetof(uv_handle_t, flags));
}
