/* The API of libuv, as uvite implements it. uvite's own additions are in uvite.h.
 * Generated from the Rust source by `make headers`. Do not edit. */

#ifndef UV_H
#define UV_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "uv/errno.h"
#include "uv/unix.h"
#include "uv/version.h"

#ifndef UV_EXTERN
#define UV_EXTERN __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** Calls XX(code, message) for every error. */
#define UV_ERRNO_MAP(XX) \
  XX(E2BIG, "argument list too long") \
  XX(EACCES, "permission denied") \
  XX(EADDRINUSE, "address already in use") \
  XX(EADDRNOTAVAIL, "address not available") \
  XX(EAFNOSUPPORT, "address family not supported") \
  XX(EAGAIN, "resource temporarily unavailable") \
  XX(EAI_ADDRFAMILY, "address family not supported") \
  XX(EAI_AGAIN, "temporary failure") \
  XX(EAI_BADFLAGS, "bad ai_flags value") \
  XX(EAI_BADHINTS, "invalid value for hints") \
  XX(EAI_CANCELED, "request canceled") \
  XX(EAI_FAIL, "permanent failure") \
  XX(EAI_FAMILY, "ai_family not supported") \
  XX(EAI_MEMORY, "out of memory") \
  XX(EAI_NODATA, "no address") \
  XX(EAI_NONAME, "unknown node or service") \
  XX(EAI_OVERFLOW, "argument buffer overflow") \
  XX(EAI_PROTOCOL, "resolved protocol is unknown") \
  XX(EAI_SERVICE, "service not available for socket type") \
  XX(EAI_SOCKTYPE, "socket type not supported") \
  XX(EALREADY, "connection already in progress") \
  XX(EBADF, "bad file descriptor") \
  XX(EBUSY, "resource busy or locked") \
  XX(ECANCELED, "operation canceled") \
  XX(ECHARSET, "invalid Unicode character") \
  XX(ECONNABORTED, "software caused connection abort") \
  XX(ECONNREFUSED, "connection refused") \
  XX(ECONNRESET, "connection reset by peer") \
  XX(EDESTADDRREQ, "destination address required") \
  XX(EEXIST, "file already exists") \
  XX(EFAULT, "bad address in system call argument") \
  XX(EFBIG, "file too large") \
  XX(EHOSTUNREACH, "host is unreachable") \
  XX(EINTR, "interrupted system call") \
  XX(EINVAL, "invalid argument") \
  XX(EIO, "i/o error") \
  XX(EISCONN, "socket is already connected") \
  XX(EISDIR, "illegal operation on a directory") \
  XX(ELOOP, "too many symbolic links encountered") \
  XX(EMFILE, "too many open files") \
  XX(EMSGSIZE, "message too long") \
  XX(ENAMETOOLONG, "name too long") \
  XX(ENETDOWN, "network is down") \
  XX(ENETUNREACH, "network is unreachable") \
  XX(ENFILE, "file table overflow") \
  XX(ENOBUFS, "no buffer space available") \
  XX(ENODEV, "no such device") \
  XX(ENOENT, "no such file or directory") \
  XX(ENOMEM, "not enough memory") \
  XX(ENONET, "machine is not on the network") \
  XX(ENOPROTOOPT, "protocol not available") \
  XX(ENOSPC, "no space left on device") \
  XX(ENOSYS, "function not implemented") \
  XX(ENOTCONN, "socket is not connected") \
  XX(ENOTDIR, "not a directory") \
  XX(ENOTEMPTY, "directory not empty") \
  XX(ENOTSOCK, "socket operation on non-socket") \
  XX(ENOTSUP, "operation not supported on socket") \
  XX(EOVERFLOW, "value too large for defined data type") \
  XX(EPERM, "operation not permitted") \
  XX(EPIPE, "broken pipe") \
  XX(EPROTO, "protocol error") \
  XX(EPROTONOSUPPORT, "protocol not supported") \
  XX(EPROTOTYPE, "protocol wrong type for socket") \
  XX(ERANGE, "result too large") \
  XX(EROFS, "read-only file system") \
  XX(ESHUTDOWN, "cannot send after transport endpoint shutdown") \
  XX(ESPIPE, "invalid seek") \
  XX(ESRCH, "no such process") \
  XX(ETIMEDOUT, "connection timed out") \
  XX(ETXTBSY, "text file is busy") \
  XX(EXDEV, "cross-device link not permitted") \
  XX(UNKNOWN, "unknown error") \
  XX(EOF, "end of file") \
  XX(ENXIO, "no such device or address") \
  XX(EMLINK, "too many links") \
  XX(EHOSTDOWN, "host is down") \
  XX(EREMOTEIO, "remote I/O error") \
  XX(ENOTTY, "inappropriate ioctl for device") \
  XX(EFTYPE, "inappropriate file type or format") \
  XX(EILSEQ, "illegal byte sequence") \
  XX(ESOCKTNOSUPPORT, "socket type not supported") \
  XX(ENODATA, "no data available") \
  XX(EUNATCH, "protocol driver not attached") \
  XX(ENOEXEC, "exec format error")

/** Calls XX(TYPE, name) for every type of handle. */
#define UV_HANDLE_TYPE_MAP(XX) \
  XX(ASYNC, async) \
  XX(CHECK, check) \
  XX(FS_EVENT, fs_event) \
  XX(FS_POLL, fs_poll) \
  XX(HANDLE, handle) \
  XX(IDLE, idle) \
  XX(NAMED_PIPE, pipe) \
  XX(POLL, poll) \
  XX(PREPARE, prepare) \
  XX(PROCESS, process) \
  XX(STREAM, stream) \
  XX(TCP, tcp) \
  XX(TIMER, timer) \
  XX(TTY, tty) \
  XX(UDP, udp) \
  XX(SIGNAL, signal)

/** Calls XX(TYPE, name) for every type of request. */
#define UV_REQ_TYPE_MAP(XX) \
  XX(REQ, req) \
  XX(CONNECT, connect) \
  XX(WRITE, write) \
  XX(SHUTDOWN, shutdown) \
  XX(UDP_SEND, udp_send) \
  XX(FS, fs) \
  XX(WORK, work) \
  XX(GETADDRINFO, getaddrinfo) \
  XX(GETNAMEINFO, getnameinfo) \
  XX(RANDOM, random)

/** The error codes, which are all negative. */
typedef enum {
  UV_E2BIG = -7,
  UV_EACCES = -13,
  UV_EADDRINUSE = -98,
  UV_EADDRNOTAVAIL = -99,
  UV_EAFNOSUPPORT = -97,
  UV_EAGAIN = -11,
  UV_EAI_ADDRFAMILY = -3000,
  UV_EAI_AGAIN = -3001,
  UV_EAI_BADFLAGS = -3002,
  UV_EAI_BADHINTS = -3013,
  UV_EAI_CANCELED = -3003,
  UV_EAI_FAIL = -3004,
  UV_EAI_FAMILY = -3005,
  UV_EAI_MEMORY = -3006,
  UV_EAI_NODATA = -3007,
  UV_EAI_NONAME = -3008,
  UV_EAI_OVERFLOW = -3009,
  UV_EAI_PROTOCOL = -3014,
  UV_EAI_SERVICE = -3010,
  UV_EAI_SOCKTYPE = -3011,
  UV_EALREADY = -114,
  UV_EBADF = -9,
  UV_EBUSY = -16,
  UV_ECANCELED = -125,
  UV_ECHARSET = -4080,
  UV_ECONNABORTED = -103,
  UV_ECONNREFUSED = -111,
  UV_ECONNRESET = -104,
  UV_EDESTADDRREQ = -89,
  UV_EEXIST = -17,
  UV_EFAULT = -14,
  UV_EFBIG = -27,
  UV_EHOSTUNREACH = -113,
  UV_EINTR = -4,
  UV_EINVAL = -22,
  UV_EIO = -5,
  UV_EISCONN = -106,
  UV_EISDIR = -21,
  UV_ELOOP = -40,
  UV_EMFILE = -24,
  UV_EMSGSIZE = -90,
  UV_ENAMETOOLONG = -36,
  UV_ENETDOWN = -100,
  UV_ENETUNREACH = -101,
  UV_ENFILE = -23,
  UV_ENOBUFS = -105,
  UV_ENODEV = -19,
  UV_ENOENT = -2,
  UV_ENOMEM = -12,
  UV_ENONET = -64,
  UV_ENOPROTOOPT = -92,
  UV_ENOSPC = -28,
  UV_ENOSYS = -38,
  UV_ENOTCONN = -107,
  UV_ENOTDIR = -20,
  UV_ENOTEMPTY = -39,
  UV_ENOTSOCK = -88,
  UV_ENOTSUP = -95,
  UV_EOVERFLOW = -75,
  UV_EPERM = -1,
  UV_EPIPE = -32,
  UV_EPROTO = -71,
  UV_EPROTONOSUPPORT = -93,
  UV_EPROTOTYPE = -91,
  UV_ERANGE = -34,
  UV_EROFS = -30,
  UV_ESHUTDOWN = -108,
  UV_ESPIPE = -29,
  UV_ESRCH = -3,
  UV_ETIMEDOUT = -110,
  UV_ETXTBSY = -26,
  UV_EXDEV = -18,
  UV_UNKNOWN = -4094,
  UV_EOF = -4095,
  UV_ENXIO = -6,
  UV_EMLINK = -31,
  UV_EHOSTDOWN = -112,
  UV_EREMOTEIO = -121,
  UV_ENOTTY = -25,
  UV_EFTYPE = -4028,
  UV_EILSEQ = -84,
  UV_ESOCKTNOSUPPORT = -94,
  UV_ENODATA = -61,
  UV_EUNATCH = -49,
  UV_ENOEXEC = -8,
  UV_ERRNO_MAX = UV_EOF - 1
} uv_errno_t;

/** A place in one of the library's lists. */
struct uv__queue {
  struct uv__queue *next;
  struct uv__queue *prev;
};

typedef struct uv_active_reqs_s uv_active_reqs_t;
typedef struct uv_async_s uv_async_t;
typedef struct uv_buf_t uv_buf_t;
typedef struct uv_check_s uv_check_t;
typedef struct uv_connect_s uv_connect_t;
typedef struct uv_cpu_info_s uv_cpu_info_t;
typedef struct uv_dir_s uv_dir_t;
typedef struct uv_dirent_s uv_dirent_t;
typedef struct uv_env_item_s uv_env_item_t;
typedef struct uv_fs_event_s uv_fs_event_t;
typedef struct uv_fs_poll_s uv_fs_poll_t;
typedef struct uv_fs_s uv_fs_t;
typedef struct uv_getaddrinfo_s uv_getaddrinfo_t;
typedef struct uv_getnameinfo_s uv_getnameinfo_t;
typedef struct uv_group_s uv_group_t;
typedef struct uv_handle_s uv_handle_t;
typedef struct uv_idle_s uv_idle_t;
typedef struct uv_interface_address_s uv_interface_address_t;
typedef struct uv_loop_s uv_loop_t;
typedef struct uv_metrics_s uv_metrics_t;
typedef struct uv_passwd_s uv_passwd_t;
typedef struct uv_pipe_s uv_pipe_t;
typedef struct uv_poll_s uv_poll_t;
typedef struct uv_prepare_s uv_prepare_t;
typedef struct uv_process_options_s uv_process_options_t;
typedef struct uv_process_s uv_process_t;
typedef struct uv_random_s uv_random_t;
typedef struct uv_req_s uv_req_t;
typedef struct uv_shutdown_s uv_shutdown_t;
typedef struct uv_signal_s uv_signal_t;
typedef struct uv_statfs_s uv_statfs_t;
typedef struct uv_stdio_container_s uv_stdio_container_t;
typedef struct uv_stream_s uv_stream_t;
typedef struct uv_tcp_s uv_tcp_t;
typedef struct uv_thread_options_s uv_thread_options_t;
typedef struct uv_timer_s uv_timer_t;
typedef struct uv_tty_s uv_tty_t;
typedef struct uv_udp_s uv_udp_t;
typedef struct uv_udp_send_s uv_udp_send_t;
typedef struct uv_utsname_s uv_utsname_t;
typedef struct uv_work_s uv_work_t;
typedef struct uv_write_s uv_write_t;

#define UV_PRIORITY_LOW 19

#define UV_PRIORITY_BELOW_NORMAL 10

#define UV_PRIORITY_NORMAL 0

#define UV_PRIORITY_ABOVE_NORMAL -7

#define UV_PRIORITY_HIGH -14

#define UV_PRIORITY_HIGHEST -20

/**
 * For `uv_fs_copyfile`: fail with `UV_EEXIST` if the destination exists.
 */
#define UV_FS_COPYFILE_EXCL 1

/**
 * For `uv_fs_copyfile`: share the source's blocks where the file system can.
 */
#define UV_FS_COPYFILE_FICLONE 2

/**
 * For `uv_fs_copyfile`: share the source's blocks, or fail.
 */
#define UV_FS_COPYFILE_FICLONE_FORCE 4

/**
 * For `uv_fs_symlink` on Windows: the link leads to a directory.
 */
#define UV_FS_SYMLINK_DIR 1

/**
 * For `uv_fs_symlink` on Windows: make a junction point.
 */
#define UV_FS_SYMLINK_JUNCTION 2

enum uv_fs_event {
  /**
   * A file has appeared, gone or moved.
   */
  UV_RENAME = 1,
  /**
   * A file's contents or attributes have changed.
   */
  UV_CHANGE = 2,
};

enum uv_fs_event_flags {
  /**
   * Has no effect.
   */
  UV_FS_EVENT_WATCH_ENTRY = 1,
  /**
   * Has no effect.
   */
  UV_FS_EVENT_STAT = 2,
  /**
   * Watch every folder below the path too, but follow no links there.
   */
  UV_FS_EVENT_RECURSIVE = 4,
};

enum {
  /**
   * Refuse a socket's name that is too long, rather than cutting it.
   */
  UV_PIPE_NO_TRUNCATE = 1,
};

enum {
  UV_THREAD_PRIORITY_HIGHEST = 2,
  UV_THREAD_PRIORITY_ABOVE_NORMAL = 1,
  UV_THREAD_PRIORITY_NORMAL = 0,
  UV_THREAD_PRIORITY_BELOW_NORMAL = -1,
  UV_THREAD_PRIORITY_LOWEST = -2,
};

/**
 * A clock for `uv_clock_gettime`.
 */
typedef enum {
  /**
   * Counts from some moment in the past, and never goes back.
   */
  UV_CLOCK_MONOTONIC,
  /**
   * Counts from the start of 1970, and jumps when the date is set.
   */
  UV_CLOCK_REALTIME,
} uv_clock_id;

/**
 * The type of a directory's entry. Some file systems call them all unknown.
 */
typedef enum {
  UV_DIRENT_UNKNOWN,
  UV_DIRENT_FILE,
  UV_DIRENT_DIR,
  UV_DIRENT_LINK,
  UV_DIRENT_FIFO,
  UV_DIRENT_SOCKET,
  UV_DIRENT_CHAR,
  UV_DIRENT_BLOCK,
} uv_dirent_type_t;

/**
 * Which call a file system request was made by.
 */
typedef enum {
  UV_FS_UNKNOWN = -1,
  UV_FS_CUSTOM,
  UV_FS_OPEN,
  UV_FS_CLOSE,
  UV_FS_READ,
  UV_FS_WRITE,
  UV_FS_SENDFILE,
  UV_FS_STAT,
  UV_FS_LSTAT,
  UV_FS_FSTAT,
  UV_FS_FTRUNCATE,
  UV_FS_UTIME,
  UV_FS_FUTIME,
  UV_FS_ACCESS,
  UV_FS_CHMOD,
  UV_FS_FCHMOD,
  UV_FS_FSYNC,
  UV_FS_FDATASYNC,
  UV_FS_UNLINK,
  UV_FS_RMDIR,
  UV_FS_MKDIR,
  UV_FS_MKDTEMP,
  UV_FS_RENAME,
  UV_FS_SCANDIR,
  UV_FS_LINK,
  UV_FS_SYMLINK,
  UV_FS_READLINK,
  UV_FS_CHOWN,
  UV_FS_FCHOWN,
  UV_FS_REALPATH,
  UV_FS_COPYFILE,
  UV_FS_LCHOWN,
  UV_FS_OPENDIR,
  UV_FS_READDIR,
  UV_FS_CLOSEDIR,
  UV_FS_STATFS,
  UV_FS_MKSTEMP,
  UV_FS_LUTIME,
} uv_fs_type;

/**
 * The type of a handle, or of a descriptor as `uv_guess_handle` sees it.
 */
typedef enum {
  UV_UNKNOWN_HANDLE = 0,
  UV_ASYNC,
  UV_CHECK,
  UV_FS_EVENT,
  UV_FS_POLL,
  UV_HANDLE,
  UV_IDLE,
  UV_NAMED_PIPE,
  UV_POLL,
  UV_PREPARE,
  UV_PROCESS,
  UV_STREAM,
  UV_TCP,
  UV_TIMER,
  UV_TTY,
  UV_UDP,
  UV_SIGNAL,
  UV_FILE,
  UV_HANDLE_TYPE_MAX,
} uv_handle_type;

/**
 * What `uv_loop_configure` can set.
 */
typedef enum {
  UV_LOOP_BLOCK_SIGNAL = 0,
  UV_METRICS_IDLE_TIME,
  UV_LOOP_USE_IO_URING_SQPOLL,
} uv_loop_option;

/**
 * Whether to leave or join a multicast group.
 */
typedef enum {
  UV_LEAVE_GROUP = 0,
  UV_JOIN_GROUP,
} uv_membership;

/**
 * What a poll handle can wait for.
 */
enum uv_poll_event {
  UV_READABLE = 1,
  UV_WRITABLE = 2,
  /**
   * The peer has stopped writing.
   */
  UV_DISCONNECT = 4,
  /**
   * Urgent data, or a change in a sysfs file.
   */
  UV_PRIORITIZED = 8,
};

/**
 * The bits of `uv_process_options_t.flags`. Those for Windows are accepted and change nothing.
 */
enum uv_process_flags {
  /**
   * Runs the child as `uid`, with no supplementary groups.
   */
  UV_PROCESS_SETUID = 1,
  /**
   * Runs the child as `gid`, with no supplementary groups.
   */
  UV_PROCESS_SETGID = 2,
  UV_PROCESS_WINDOWS_VERBATIM_ARGUMENTS = 4,
  /**
   * Gives the child a session and process group of its own.
   */
  UV_PROCESS_DETACHED = 8,
  UV_PROCESS_WINDOWS_HIDE = 16,
  UV_PROCESS_WINDOWS_HIDE_CONSOLE = 32,
  UV_PROCESS_WINDOWS_HIDE_GUI = 64,
  UV_PROCESS_WINDOWS_FILE_PATH_EXACT_NAME = 128,
};

/**
 * The type of a request.
 */
typedef enum {
  UV_UNKNOWN_REQ = 0,
  UV_REQ,
  UV_CONNECT,
  UV_WRITE,
  UV_SHUTDOWN,
  UV_UDP_SEND,
  UV_FS,
  UV_WORK,
  UV_GETADDRINFO,
  UV_GETNAMEINFO,
  UV_RANDOM,
  UV_REQ_TYPE_MAX,
} uv_req_type;

/**
 * How long `uv_run` goes on.
 */
typedef enum {
  /**
   * Until nothing keeps the loop alive, or `uv_stop` is called.
   */
  UV_RUN_DEFAULT = 0,
  /**
   * For one turn, which waits if there is nothing to do yet.
   */
  UV_RUN_ONCE,
  /**
   * For one turn that does not wait.
   */
  UV_RUN_NOWAIT,
} uv_run_mode;

/**
 * How a child's descriptor is set up, and the modes of a pipe's ends. These are bits to combine.
 */
typedef enum {
  UV_IGNORE = 0,
  UV_CREATE_PIPE = 1,
  UV_INHERIT_FD = 2,
  UV_INHERIT_STREAM = 4,
  /**
   * With `UV_CREATE_PIPE`: the child can read from the pipe.
   */
  UV_READABLE_PIPE = 16,
  /**
   * With `UV_CREATE_PIPE`: the child can write to the pipe.
   */
  UV_WRITABLE_PIPE = 32,
  /**
   * The child's end, or the given end, does not block.
   */
  UV_NONBLOCK_PIPE = 64,
  /**
   * An older name for `UV_NONBLOCK_PIPE`.
   */
  UV_OVERLAPPED_PIPE = UV_NONBLOCK_PIPE,
} uv_stdio_flags;

/**
 * Flags for `uv_tcp_bind`.
 */
enum uv_tcp_flags {
  /**
   * An IPv6 socket takes no IPv4 connections.
   */
  UV_TCP_IPV6ONLY = 1,
  /**
   * Share the port, and its connections, with other sockets that have this flag.
   */
  UV_TCP_REUSEPORT = 2,
};

/**
 * Which fields of `uv_thread_options_t` are set.
 */
typedef enum {
  UV_THREAD_NO_FLAGS = 0,
  UV_THREAD_HAS_STACK_SIZE = 1,
} uv_thread_create_flags;

/**
 * How a terminal treats its input and output.
 */
typedef enum {
  /**
   * As it was found.
   */
  UV_TTY_MODE_NORMAL,
  /**
   * Each key at once, with no echo and no signals.
   */
  UV_TTY_MODE_RAW,
  /**
   * No processing in either direction.
   */
  UV_TTY_MODE_IO,
  /**
   * The same as `UV_TTY_MODE_RAW`, except on Windows.
   */
  UV_TTY_MODE_RAW_VT,
} uv_tty_mode_t;

/**
 * Whether a Windows console understands escape sequences.
 */
typedef enum {
  UV_TTY_SUPPORTED,
  UV_TTY_UNSUPPORTED,
} uv_tty_vtermstate_t;

/**
 * Flags for `uv_udp_init_ex`, `uv_udp_bind` and the receive callback.
 */
enum uv_udp_flags {
  /**
   * An IPv6 socket takes no IPv4 datagrams.
   */
  UV_UDP_IPV6ONLY = 1,
  /**
   * The datagram did not fit in the buffer; the rest is lost.
   */
  UV_UDP_PARTIAL = 2,
  /**
   * Others with this flag may bind the address too; the last gets the traffic.
   */
  UV_UDP_REUSEADDR = 4,
  /**
   * The buffer is a part of the one that was allocated, and must not be freed.
   */
  UV_UDP_MMSG_CHUNK = 8,
  /**
   * No more parts follow: the buffer can be freed.
   */
  UV_UDP_MMSG_FREE = 16,
  /**
   * Report ICMP errors, which then come with this flag and the address of their sender.
   */
  UV_UDP_LINUX_RECVERR = 32,
  /**
   * Share the port, and its traffic, with other sockets that have this flag.
   */
  UV_UDP_REUSEPORT = 64,
  /**
   * Receive a datagram into each 64 KiB of the buffer, with one system call.
   */
  UV_UDP_RECVMMSG = 256,
};

/**
 * The figures of a file system, as statfs(2) describes them.
 */
struct uv_statfs_s {
  uint64_t f_type;
  uint64_t f_bsize;
  uint64_t f_blocks;
  uint64_t f_bfree;
  uint64_t f_bavail;
  uint64_t f_files;
  uint64_t f_ffree;
  uint64_t f_frsize;
  uint64_t f_spare[3];
};

/**
 * A span of the caller's memory, laid out as a `struct iovec`.
 */
struct uv_buf_t {
  char *base;
  size_t len;
};

/**
 * A replacement for `malloc`.
 */
typedef void *(*uv_malloc_func)(size_t size);

/**
 * A replacement for `realloc`.
 */
typedef void *(*uv_realloc_func)(void *ptr, size_t size);

/**
 * A replacement for `calloc`.
 */
typedef void *(*uv_calloc_func)(size_t count, size_t size);

/**
 * A replacement for `free`.
 */
typedef void (*uv_free_func)(void *ptr);

/**
 * A user's entry in the password database.
 */
struct uv_passwd_s {
  char *username;
  unsigned long uid;
  unsigned long gid;
  char *shell;
  char *homedir;
};

/**
 * A user id.
 */
typedef uid_t uv_uid_t;

/**
 * An entry in the group database.
 */
struct uv_group_s {
  char *groupname;
  unsigned long gid;
  /**
   * The members' names, then NULL.
   */
  char **members;
};

/**
 * A time in seconds and nanoseconds.
 */
typedef struct {
  int64_t tv_sec;
  int32_t tv_nsec;
} uv_timespec64_t;

/**
 * A time in seconds and microseconds.
 */
typedef struct {
  int64_t tv_sec;
  int32_t tv_usec;
} uv_timeval64_t;

/**
 * The milliseconds that a CPU has spent in each state since the system started.
 */
struct uv_cpu_times_s {
  uint64_t user;
  uint64_t nice;
  uint64_t sys;
  uint64_t idle;
  uint64_t irq;
};

/**
 * One CPU.
 */
struct uv_cpu_info_s {
  /**
   * Its name, or "unknown".
   */
  const char *model;
  /**
   * In MHz, or 0 if the kernel does not say.
   */
  int speed;
  struct uv_cpu_times_s cpu_times;
};

/**
 * The kernel's description of itself.
 */
struct uv_utsname_s {
  char sysname[256];
  char release[256];
  char version[256];
  char machine[256];
};

/**
 * An interface's address, in the member that its family names.
 */
union uv__interface_ip {
  struct sockaddr_in address4;
  struct sockaddr_in6 address6;
};

/**
 * The mask that goes with an interface's address.
 */
union uv__interface_netmask {
  struct sockaddr_in netmask4;
  struct sockaddr_in6 netmask6;
};

/**
 * One address of a network interface.
 */
struct uv_interface_address_s {
  char *name;
  /**
   * The hardware address, or zeros.
   */
  char phys_addr[6];
  /**
   * 1 for a loopback interface.
   */
  int is_internal;
  union uv__interface_ip address;
  union uv__interface_netmask netmask;
};

/**
 * A file descriptor, as the file system calls take it.
 */
typedef int uv_file;

/**
 * A socket descriptor.
 */
typedef int uv_os_sock_t;

/**
 * A descriptor of any kind.
 */
typedef int uv_os_fd_t;

/**
 * An environment variable.
 */
struct uv_env_item_s {
  char *name;
  char *value;
};

/**
 * A shared library, and the message of the last failure with it.
 */
typedef struct {
  void *handle;
  char *errmsg;
} uv_lib_t;

/**
 * A length of time in seconds and microseconds.
 */
typedef struct {
  long tv_sec;
  long tv_usec;
} uv_timeval_t;

/**
 * What a process or thread has used. See getrusage(2).
 */
typedef struct {
  /**
   * CPU time in the program.
   */
  uv_timeval_t ru_utime;
  /**
   * CPU time in the kernel.
   */
  uv_timeval_t ru_stime;
  /**
   * The most memory that was ever resident, in KiB.
   */
  uint64_t ru_maxrss;
  uint64_t ru_ixrss;
  uint64_t ru_idrss;
  uint64_t ru_isrss;
  /**
   * Page faults that needed no I/O.
   */
  uint64_t ru_minflt;
  /**
   * Page faults that needed I/O.
   */
  uint64_t ru_majflt;
  uint64_t ru_nswap;
  /**
   * Blocks read from storage.
   */
  uint64_t ru_inblock;
  /**
   * Blocks written to storage.
   */
  uint64_t ru_oublock;
  uint64_t ru_msgsnd;
  uint64_t ru_msgrcv;
  uint64_t ru_nsignals;
  /**
   * Times it gave up the CPU to wait.
   */
  uint64_t ru_nvcsw;
  /**
   * Times the CPU was taken from it.
   */
  uint64_t ru_nivcsw;
} uv_rusage_t;

/**
 * A process id.
 */
typedef pid_t uv_pid_t;

/**
 * A thread's identity.
 */
typedef pthread_t uv_thread_t;

/**
 * A point that a set number of threads pass together.
 */
typedef pthread_barrier_t uv_barrier_t;

/**
 * A place where threads wait for news of what a mutex guards.
 */
typedef pthread_cond_t uv_cond_t;

/**
 * A lock that one thread holds at a time.
 */
typedef pthread_mutex_t uv_mutex_t;

/**
 * Names a pointer of which each thread has its own.
 */
typedef pthread_key_t uv_key_t;

/**
 * Remembers whether `uv_once` has run its callback. Initialise it with `UV_ONCE_INIT`.
 */
typedef pthread_once_t uv_once_t;

/**
 * A lock that is held by many readers or by one writer.
 */
typedef pthread_rwlock_t uv_rwlock_t;

/**
 * A count that threads raise, and wait to lower.
 */
typedef sem_t uv_sem_t;

/**
 * What a new thread runs.
 */
typedef void (*uv_thread_cb)(void *arg);

/**
 * How to start a thread.
 */
struct uv_thread_options_s {
  /**
   * Bits of `uv_thread_create_flags`.
   */
  unsigned int flags;
  /**
   * In bytes, rounded up to whole pages and to the system's minimum. 0 means the default.
   */
  size_t stack_size;
};

/**
 * Called once a handle is closed; its memory can then be freed.
 */
typedef void (*uv_close_cb)(uv_handle_t *handle);

/**
 * The start of every handle. A handle must not move until its close callback has run.
 */
struct uv_handle_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
};

/**
 * How many requests await their callbacks.
 */
struct uv_active_reqs_s {
  unsigned int count;
};

/**
 * An event loop. It must not move once initialised.
 */
struct uv_loop_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * How many handles are active and referenced.
   */
  unsigned int active_handles;
  void *handle_queue[2];
  uv_active_reqs_t active_reqs;
  void *internal_fields;
  /**
   * Set by `uv_stop`.
   */
  unsigned int stop_flag;
  unsigned long flags;
  int backend_fd;
  void *loop_private[92];
  /**
   * Stock's loop holds a mutex, whose size depends on the architecture.
   */
  pthread_mutex_t padding;
};

/**
 * Counts of what a loop has done.
 */
struct uv_metrics_s {
  /**
   * Turns begun.
   */
  uint64_t loop_count;
  /**
   * Events handled in the poll phase.
   */
  uint64_t events;
  /**
   * Those events that were ready before the loop would have waited. They are counted only with
   * `UV_METRICS_IDLE_TIME`.
   */
  uint64_t events_waiting;
  uint64_t *reserved[13];
};

/**
 * The start of every request. A request must not move, or be reused, until its callback runs.
 */
struct uv_req_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  uv_req_type type;
  void *reserved[6];
};

/**
 * Called for each handle by `uv_walk`.
 */
typedef void (*uv_walk_cb)(uv_handle_t *handle, void *arg);

/**
 * Called on the loop's thread after one or more sends.
 */
typedef void (*uv_async_cb)(uv_async_t *handle);

/**
 * A handle through which any thread can have a callback run on the loop's.
 */
struct uv_async_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  uv_async_cb async_cb;
  void *async_private[3];
};

/**
 * A handle that calls back in every turn, before the prepare handles. While one is active the loop never waits.
 */
struct uv_idle_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  void *hook_private[3];
};

/**
 * The callback of an idle handle.
 */
typedef void (*uv_idle_cb)(uv_idle_t *handle);

/**
 * A handle that calls back in every turn, just before the poll phase.
 */
struct uv_prepare_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  void *hook_private[3];
};

/**
 * The callback of a prepare handle.
 */
typedef void (*uv_prepare_cb)(uv_prepare_t *handle);

/**
 * A handle that calls back in every turn, just after the poll phase.
 */
struct uv_check_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  void *hook_private[3];
};

/**
 * The callback of a check handle.
 */
typedef void (*uv_check_cb)(uv_check_t *handle);

/**
 * Called with a set of `uv_fs_event` and a name relative to the watched folder, which lives until it
 * returns. A NULL name means that events were lost: anything may have changed. An error means that
 * the named folder cannot be watched; the others still are.
 */
typedef void (*uv_fs_event_cb)(uv_fs_event_t *handle, const char *filename, int events, int status);

/**
 * A handle that watches a file or a folder.
 */
struct uv_fs_event_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  const char *path;
  uv_fs_event_cb cb;
  void *fs_event_private[3];
};

/**
 * A handle that polls a path, which works on every file system.
 */
struct uv_fs_poll_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  void *fs_poll_private[1];
};

/**
 * A time in seconds and nanoseconds.
 */
typedef struct {
  long tv_sec;
  long tv_nsec;
} uv_timespec_t;

/**
 * What is known of a file.
 */
typedef struct {
  uint64_t st_dev;
  uint64_t st_mode;
  uint64_t st_nlink;
  uint64_t st_uid;
  uint64_t st_gid;
  uint64_t st_rdev;
  uint64_t st_ino;
  uint64_t st_size;
  uint64_t st_blksize;
  uint64_t st_blocks;
  uint64_t st_flags;
  uint64_t st_gen;
  uv_timespec_t st_atim;
  uv_timespec_t st_mtim;
  uv_timespec_t st_ctim;
  uv_timespec_t st_birthtim;
} uv_stat_t;

/**
 * Called with 0 when the file has changed or come back, and once with each new error, for which
 * `curr` is all zeros. The two structs live until it returns.
 */
typedef void (*uv_fs_poll_cb)(uv_fs_poll_t *handle, int status, const uv_stat_t *prev, const uv_stat_t *curr);

/**
 * Asks for a buffer to read into. Leaving it empty makes the read fail with `UV_ENOBUFS`.
 */
typedef void (*uv_alloc_cb)(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buf);

/**
 * Receives `nread` bytes in `buf`; or 0, if there was nothing after all; or `UV_EOF` or an error.
 * In each case the buffer, which may be empty, is the program's again.
 */
typedef void (*uv_read_cb)(uv_stream_t *stream, ssize_t nread, const uv_buf_t *buf);

/**
 * A handle's interest in a descriptor.
 */
struct uv__io_s {
  void *watcher_private[6];
  /**
   * The descriptor, or -1.
   */
  int fd;
};

/**
 * A stream over a Unix socket, a FIFO or a pipe.
 */
struct uv_pipe_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  /**
   * How many bytes wait to be written.
   */
  size_t write_queue_size;
  uv_alloc_cb alloc_cb;
  uv_read_cb read_cb;
  uv_connect_t *connect_req;
  uv_shutdown_t *shutdown_req;
  struct uv__io_s io_watcher;
  void *stream_private[7];
  /**
   * Whether handles can be passed over it.
   */
  int ipc;
  /**
   * The path that it is bound to, which is removed when it closes.
   */
  const char *pipe_fname;
};

/**
 * Called when the writing side has been shut down, or has failed to be.
 */
typedef void (*uv_shutdown_cb)(uv_shutdown_t *req, int status);

/**
 * A request to shut down a stream's writing side.
 */
struct uv_shutdown_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_stream_t *handle;
  uv_shutdown_cb cb;
};

/**
 * The start of a TCP, pipe or terminal handle: a duplex channel of bytes.
 */
struct uv_stream_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  /**
   * How many bytes wait to be written.
   */
  size_t write_queue_size;
  uv_alloc_cb alloc_cb;
  uv_read_cb read_cb;
  uv_connect_t *connect_req;
  uv_shutdown_t *shutdown_req;
  struct uv__io_s io_watcher;
  void *stream_private[7];
};

/**
 * Called when the connection has been made, or has failed.
 */
typedef void (*uv_connect_cb)(uv_connect_t *req, int status);

/**
 * A request to connect a TCP handle or a pipe.
 */
struct uv_connect_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_connect_cb cb;
  uv_stream_t *handle;
  void *connect_private[2];
};

/**
 * Called with 0 and the events that hold; or with an error, after which the handle is stopped.
 */
typedef void (*uv_poll_cb)(uv_poll_t *handle, int status, int events);

/**
 * A handle that watches a descriptor.
 */
struct uv_poll_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  uv_poll_cb poll_cb;
  struct uv__io_s io_watcher;
};

/**
 * Called when the child has ended, with its exit status or the signal that ended it.
 */
typedef void (*uv_exit_cb)(uv_process_t *process, int64_t exit_status, int term_signal);

/**
 * A group id.
 */
typedef gid_t uv_gid_t;

/**
 * Describes a child. Nothing in it is needed after `uv_spawn` returns.
 */
struct uv_process_options_s {
  /**
   * May be NULL.
   */
  uv_exit_cb exit_cb;
  /**
   * The program. A name without a slash is looked up in the `PATH` that the child gets.
   */
  const char *file;
  /**
   * The arguments, from the program's own name to a NULL.
   */
  char **args;
  /**
   * `name=value` entries and then a NULL; or NULL for this process's environment.
   */
  char **env;
  /**
   * The child's directory, or NULL for this process's.
   */
  const char *cwd;
  /**
   * A set of `uv_process_flags`.
   */
  unsigned int flags;
  int stdio_count;
  /**
   * The child's descriptors, from 0. Any of the first three that is left out is `/dev/null`.
   */
  uv_stdio_container_t *stdio;
  uv_uid_t uid;
  uv_gid_t gid;
};

union uv__stdio_data {
  uv_stream_t *stream;
  int fd;
};

/**
 * Describes one of a child's descriptors.
 */
struct uv_stdio_container_s {
  uv_stdio_flags flags;
  union uv__stdio_data data;
};

/**
 * A handle for a child process.
 */
struct uv_process_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  uv_exit_cb exit_cb;
  /**
   * The child's id, or 0 if it could not be started.
   */
  int pid;
  void *process_private[3];
};

/**
 * Called on the loop's thread, once for each time that the signal was caught.
 */
typedef void (*uv_signal_cb)(uv_signal_t *handle, int signum);

/**
 * A handle that watches for a signal.
 */
struct uv_signal_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  uv_signal_cb signal_cb;
  /**
   * The signal being watched for, or 0.
   */
  int signum;
  void *signal_private[5];
};

/**
 * Called with 0 when there is a connection for `uv_accept`, or with the error that has ended the
 * listening.
 */
typedef void (*uv_connection_cb)(uv_stream_t *server, int status);

/**
 * Called when the data has been written, or has failed to be.
 */
typedef void (*uv_write_cb)(uv_write_t *req, int status);

/**
 * A request to write to a stream.
 */
struct uv_write_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_write_cb cb;
  /**
   * The handle to pass along, until it has been.
   */
  uv_stream_t *send_handle;
  /**
   * The stream being written to.
   */
  uv_stream_t *handle;
  void *write_private[13];
};

/**
 * A TCP connection or server.
 */
struct uv_tcp_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  /**
   * How many bytes wait to be written.
   */
  size_t write_queue_size;
  uv_alloc_cb alloc_cb;
  uv_read_cb read_cb;
  uv_connect_t *connect_req;
  uv_shutdown_t *shutdown_req;
  struct uv__io_s io_watcher;
  void *stream_private[7];
};

/**
 * Called when a timer is due.
 */
typedef void (*uv_timer_cb)(uv_timer_t *handle);

/**
 * A handle that calls back after a delay, once or repeatedly.
 */
struct uv_timer_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  uv_timer_cb timer_cb;
  void *alarm_private[3];
  /**
   * When it is due, in the milliseconds of `uv_now`.
   */
  uint64_t timeout;
  uint64_t repeat;
  void *timer_private[1];
};

/**
 * A stream over a terminal.
 */
struct uv_tty_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  /**
   * How many bytes wait to be written.
   */
  size_t write_queue_size;
  uv_alloc_cb alloc_cb;
  uv_read_cb read_cb;
  uv_connect_t *connect_req;
  uv_shutdown_t *shutdown_req;
  struct uv__io_s io_watcher;
  void *stream_private[7];
  void *tty_private[8];
};

/**
 * Receives a datagram of `nread` bytes from `addr`, which lasts only for the call; or 0 and no
 * address, if there was none after all; or an error. `flags` are `uv_udp_flags`.
 */
typedef void (*uv_udp_recv_cb)(uv_udp_t *handle,
                               ssize_t nread,
                               const uv_buf_t *buf,
                               const struct sockaddr *addr,
                               unsigned int flags);

/**
 * A UDP socket.
 */
struct uv_udp_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  /**
   * The loop that the handle belongs to.
   */
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  /**
   * Private, but with libuv's bit values, which some programs rely on.
   */
  unsigned int flags;
  /**
   * How many bytes, and how many requests, await their send callbacks.
   */
  size_t send_queue_size;
  size_t send_queue_count;
  uv_alloc_cb alloc_cb;
  uv_udp_recv_cb recv_cb;
  struct uv__io_s io_watcher;
  void *udp_private[4];
};

/**
 * Called when the datagram has been sent, or has failed to be.
 */
typedef void (*uv_udp_send_cb)(uv_udp_send_t *req, int status);

/**
 * A request to send a datagram.
 */
struct uv_udp_send_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_udp_t *handle;
  uv_udp_send_cb cb;
  void *udp_send_private[30];
};

/**
 * Called when a file system request is done. Pass NULL instead to make the call at once, on this
 * thread: it then needs no loop, and returns `req->result`.
 */
typedef void (*uv_fs_cb)(uv_fs_t *req);

/**
 * A file system request. Release each one with `uv_fs_req_cleanup` once it is done.
 */
struct uv_fs_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_fs_type fs_type;
  uv_loop_t *loop;
  uv_fs_cb cb;
  /**
   * Zero, a count or a descriptor; or a negative error code.
   */
  ssize_t result;
  /**
   * What the call has found, for those that say so.
   */
  void *ptr;
  /**
   * The call's first path.
   */
  const char *path;
  /**
   * What `uv_fs_stat` and its kin have found.
   */
  uv_stat_t statbuf;
  const char *new_path;
  /**
   * The call's descriptor; for `uv_fs_sendfile`, the output.
   */
  uv_file file;
  /**
   * Non-zero if `path` starts a block that holds the request's own copies of its paths.
   */
  int owns_paths;
  void *perform[1];
  uv_buf_t *bufs;
  void *bufs_private[9];
  void *fs_private[8];
};

/**
 * An open directory.
 */
struct uv_dir_s {
  /**
   * The program's array, which `uv_fs_readdir` fills.
   */
  uv_dirent_t *dirents;
  /**
   * The length of that array.
   */
  size_t nentries;
  void *reserved[4];
  void *dir_private[1];
};

/**
 * An entry of a directory.
 */
struct uv_dirent_s {
  const char *name;
  uv_dirent_type_t type;
};

/**
 * Called with 0 and a list to release with `uv_freeaddrinfo`, or with an error and NULL.
 */
typedef void (*uv_getaddrinfo_cb)(uv_getaddrinfo_t *req, int status, struct addrinfo *res);

/**
 * A request for the addresses of a host and a service.
 */
struct uv_getaddrinfo_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  uv_req_type type;
  void *reserved[6];
  /**
   * The loop on which it completes.
   */
  uv_loop_t *loop;
  void *getaddrinfo_private[9];
  /**
   * What was found.
   */
  struct addrinfo *addrinfo;
  int retcode;
};

/**
 * Called with 0 and the names, which live in the request; or with an error and NULLs.
 */
typedef void (*uv_getnameinfo_cb)(uv_getnameinfo_t *req, int status, const char *hostname, const char *service);

/**
 * A request for the names of an address's host and service.
 */
struct uv_getnameinfo_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  uv_req_type type;
  void *reserved[6];
  /**
   * The loop on which it completes.
   */
  uv_loop_t *loop;
  void *getnameinfo_private[22];
  int flags;
  /**
   * The name of the host.
   */
  char host[1025];
  /**
   * The name of the service.
   */
  char service[32];
  int retcode;
};

/**
 * Called with 0 once all of `buf` is filled, or with an error.
 */
typedef void (*uv_random_cb)(uv_random_t *req, int status, void *buf, size_t buflen);

/**
 * A request for random bytes.
 */
struct uv_random_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  uv_req_type type;
  void *reserved[6];
  /**
   * The loop on which it completes.
   */
  uv_loop_t *loop;
  int status;
  void *buf;
  size_t buflen;
  uv_random_cb cb;
  void *random_private[5];
};

/**
 * Does the work, on a thread of the pool.
 */
typedef void (*uv_work_cb)(uv_work_t *req);

/**
 * Called on the loop's thread afterwards, with 0 or `UV_ECANCELED`.
 */
typedef void (*uv_after_work_cb)(uv_work_t *req, int status);

/**
 * A request to run a function on the thread pool.
 */
struct uv_work_s {
  /**
   * For the program's own use; the library never touches it.
   */
  void *data;
  uv_req_type type;
  void *reserved[6];
  /**
   * The loop on which it completes.
   */
  uv_loop_t *loop;
  uv_work_cb work_cb;
  uv_after_work_cb after_work_cb;
  void *work_private[5];
};

/**
 * Returns the name of a type of handle, such as "pipe", or NULL if there is no such type.
 */
UV_EXTERN const char *uv_handle_type_name(uv_handle_type type);

/**
 * Returns the name of a type of request, such as "write", or NULL if there is no such type.
 */
UV_EXTERN const char *uv_req_type_name(uv_req_type type);

/**
 * Makes a buffer that describes `len` bytes at `base`.
 */
UV_EXTERN uv_buf_t uv_buf_init(char *base, unsigned int len);

/**
 * Makes the library allocate through these functions. Returns `UV_EINVAL` if any is NULL.
 *
 * # Safety
 * Call it before any other function, or while the library holds no memory and no other thread is
 * using it. The functions must be thread-safe.
 */
UV_EXTERN
int uv_replace_allocator(uv_malloc_func malloc_func,
                         uv_realloc_func realloc_func,
                         uv_calloc_func calloc_func,
                         uv_free_func free_func);

/**
 * Returns the message for an error code, or "Unknown system error" and its number. The string is
 * never freed. Once 128 different unknown codes have been seen, that of a further one lasts only
 * until this thread asks about another.
 */
UV_EXTERN const char *uv_strerror(int err);

/**
 * Returns the name of an error code, such as "ENOENT". Unknown codes are as for `uv_strerror`.
 */
UV_EXTERN const char *uv_err_name(int err);

/**
 * Stores as much of an error's message as fits before a NUL, and returns `buf`.
 *
 * # Safety
 * `buf` must have room for `buflen` bytes.
 */
UV_EXTERN char *uv_strerror_r(int err, char *buf, size_t buflen);

/**
 * Stores as much of an error's name as fits before a NUL, and returns `buf`.
 *
 * # Safety
 * `buf` must have room for `buflen` bytes.
 */
UV_EXTERN char *uv_err_name_r(int err, char *buf, size_t buflen);

/**
 * Returns the error code for an `errno` value. Zero and error codes are returned as they are.
 */
UV_EXTERN int uv_translate_sys_error(int sys_errno);

/**
 * As `uv_os_get_passwd2`, for the effective user.
 */
UV_EXTERN int uv_os_get_passwd(uv_passwd_t *pwd);

/**
 * Looks a user up. Release the entry with `uv_os_free_passwd`. Returns `UV_ENOENT` if there is no
 * such user, `UV_EINVAL` for NULL, `UV_ENOMEM`, or the error from reading the database.
 */
UV_EXTERN int uv_os_get_passwd2(uv_passwd_t *pwd, uv_uid_t uid);

/**
 * Releases a user's strings and sets them to NULL, so calling it again does no harm.
 *
 * # Safety
 * `pwd` must be NULL, or filled in by `uv_os_get_passwd` or `uv_os_get_passwd2`.
 */
UV_EXTERN void uv_os_free_passwd(uv_passwd_t *pwd);

/**
 * Looks a group up. Release the entry with `uv_os_free_group`. Returns `UV_ENOENT` if there is no
 * such group, `UV_EINVAL` for NULL, `UV_ENOMEM`, or the error from reading the database.
 */
UV_EXTERN int uv_os_get_group(uv_group_t *grp, uv_uid_t gid);

/**
 * Releases a group's strings and sets them to NULL, so calling it again does no harm.
 *
 * # Safety
 * `grp` must be NULL, or filled in by `uv_os_get_group`.
 */
UV_EXTERN void uv_os_free_group(uv_group_t *grp);

/**
 * Returns nanoseconds since some moment in the past, on a clock that never goes back.
 */
UV_EXTERN uint64_t uv_hrtime(void);

/**
 * Reads a clock. Returns `UV_EFAULT` if `ts` is NULL, and `UV_EINVAL` for an unknown clock.
 */
UV_EXTERN int uv_clock_gettime(uv_clock_id clock_id, uv_timespec64_t *ts);

/**
 * Stores the time since the start of 1970. Returns `UV_EINVAL` for NULL.
 */
UV_EXTERN int uv_gettimeofday(uv_timeval64_t *tv);

/**
 * Stores the seconds since the system started. Returns `UV_EINVAL` for NULL.
 */
UV_EXTERN int uv_uptime(double *uptime);

/**
 * Blocks the calling thread for `msec` milliseconds. Signals do not cut that short.
 */
UV_EXTERN void uv_sleep(unsigned int msec);

/**
 * Describes each online CPU. Release the array with `uv_free_cpu_info`. Returns `UV_ENOMEM`, or
 * the error from reading `/proc/stat`. To size a pool of threads, use `uv_available_parallelism`.
 */
UV_EXTERN int uv_cpu_info(uv_cpu_info_t **cpu_infos, int *count);

/**
 * Releases an array from `uv_cpu_info`, with its names.
 *
 * # Safety
 * `cpu_infos` must be NULL or such an array, and must not be used afterwards.
 */
UV_EXTERN void uv_free_cpu_info(uv_cpu_info_t *cpu_infos, int count);

/**
 * Returns how many threads can usefully run at once: the CPUs in the calling thread's affinity
 * mask, capped by the quotas of its cgroup and those above it. It is at least 1.
 */
UV_EXTERN unsigned int uv_available_parallelism(void);

/**
 * Stores the system's load averages over 1, 5 and 15 minutes.
 *
 * # Safety
 * `avg` must have room for three numbers.
 */
UV_EXTERN void uv_loadavg(double *avg);

/**
 * Stores the kernel's name, release and version, and the kind of machine. Returns `UV_EINVAL` for
 * NULL.
 */
UV_EXTERN int uv_os_uname(uv_utsname_t *buffer);

/**
 * Stores the host's name, and its length in `*size`. Returns `UV_EINVAL` for NULL or no room, and
 * `UV_ENOBUFS`, with the size needed in `*size`, for too little.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_os_gethostname(char *buffer, size_t *size);

/**
 * Returns the bytes of memory that programs could take without swapping, or 0 if unknown.
 */
UV_EXTERN uint64_t uv_get_free_memory(void);

/**
 * Returns the bytes of memory that the system has, or 0 if unknown.
 */
UV_EXTERN uint64_t uv_get_total_memory(void);

/**
 * Returns the lowest of the limits on this process's memory, in bytes: its cgroup's, `RLIMIT_AS`
 * and `RLIMIT_DATA`. With none set, returns `UINT64_MAX` in a memory cgroup and 0 outside one.
 */
UV_EXTERN uint64_t uv_get_constrained_memory(void);

/**
 * Returns the bytes left under the limit of this process's cgroup. If there is no limit, or it is
 * more than the system has, this is `uv_get_free_memory`.
 */
UV_EXTERN uint64_t uv_get_available_memory(void);

/**
 * Makes an IPv4 socket address. Returns `UV_EINVAL` unless `ip` is four decimal numbers up to 255,
 * with dots between them and no leading zeros.
 */
UV_EXTERN int uv_ip4_addr(const char *ip, int port, struct sockaddr_in *addr);

/**
 * Makes an IPv6 socket address. `ip` may end in `%` and an interface's name, which sets the scope
 * if there is such an interface. Returns `UV_EINVAL` if it is not an IPv6 address.
 */
UV_EXTERN int uv_ip6_addr(const char *ip, int port, struct sockaddr_in6 *addr);

/**
 * Writes an IPv4 address, without its port, as text. Returns `UV_ENOSPC` if that does not fit.
 *
 * # Safety
 * `dst` must have room for `size` bytes.
 */
UV_EXTERN int uv_ip4_name(const struct sockaddr_in *src, char *dst, size_t size);

/**
 * Writes an IPv6 address, without port or scope, as text. Returns `UV_ENOSPC` if that does not fit.
 *
 * # Safety
 * `dst` must have room for `size` bytes.
 */
UV_EXTERN int uv_ip6_name(const struct sockaddr_in6 *src, char *dst, size_t size);

/**
 * As `uv_ip4_name` or `uv_ip6_name`, by the address's family. Returns `UV_EAFNOSUPPORT` for others.
 *
 * # Safety
 * `src` must be a whole address of its family, and `dst` must have room for `size` bytes.
 */
UV_EXTERN int uv_ip_name(const struct sockaddr *src, char *dst, size_t size);

/**
 * Writes an address of family `AF_INET` or `AF_INET6` as text. Returns `UV_EAFNOSUPPORT` for other
 * families, and `UV_ENOSPC`, leaving `dst` alone, if the text does not fit.
 *
 * # Safety
 * `src` must have the family's 4 or 16 bytes, and `dst` must have room for `size` bytes.
 */
UV_EXTERN int uv_inet_ntop(int af, const void *src, char *dst, size_t size);

/**
 * Reads an address of family `AF_INET` or `AF_INET6`, ignoring the latter's `%` zone. Returns
 * `UV_EAFNOSUPPORT` for other families, and `UV_EINVAL`, leaving `dst` alone, for bad text or NULL.
 *
 * # Safety
 * `dst` must have room for the family's 4 or 16 bytes.
 */
UV_EXTERN int uv_inet_pton(int af, const char *src, void *dst);

/**
 * Lists the IP addresses of the interfaces that are up and running. Release the array with
 * `uv_free_interface_addresses`. Returns `UV_ENOMEM`, or the error from asking the kernel.
 */
UV_EXTERN int uv_interface_addresses(uv_interface_address_t **addresses, int *count);

/**
 * Releases an array from `uv_interface_addresses`, with its names.
 *
 * # Safety
 * `addresses` must be NULL or such an array, and must not be used afterwards.
 */
UV_EXTERN void uv_free_interface_addresses(uv_interface_address_t *addresses, int count);

/**
 * Stores the name of the interface with this index, and its length in `*size`. Returns `UV_ENXIO`
 * if there is none, `UV_EINVAL` for NULL or no room, and `UV_ENOBUFS`, with the size needed in
 * `*size`, for too little.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_if_indextoname(unsigned int ifindex, char *buffer, size_t *size);

/**
 * Stores what follows `%` in a scoped IPv6 address. On Linux, this is `uv_if_indextoname`.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_if_indextoiid(unsigned int ifindex, char *buffer, size_t *size);

/**
 * Returns the kind of handle that suits a descriptor: `UV_TTY`, `UV_NAMED_PIPE`, `UV_TCP`,
 * `UV_UDP`, `UV_FILE`, or `UV_UNKNOWN_HANDLE` for anything else or a closed one.
 */
UV_EXTERN uv_handle_type uv_guess_handle(uv_file file);

/**
 * Makes a close-on-exec pipe: `fds[0]` reads what `fds[1]` writes. An end whose flags have
 * `UV_NONBLOCK_PIPE` does not block. Returns `UV_EMFILE` or `UV_ENFILE` if descriptors run out.
 *
 * # Safety
 * `fds` must have room for two descriptors.
 */
UV_EXTERN int uv_pipe(uv_file *fds, int read_flags, int write_flags);

/**
 * Makes two connected, close-on-exec Unix sockets of a type such as `SOCK_STREAM`. An end whose
 * flags have `UV_NONBLOCK_PIPE` does not block. The errors are those of socketpair(2).
 *
 * # Safety
 * `socket_vector` must have room for two descriptors.
 */
UV_EXTERN int uv_socketpair(int type, int protocol, uv_os_sock_t *socket_vector, int flags0, int flags1);

/**
 * Returns the system's handle for a descriptor. On Linux they are the same.
 */
UV_EXTERN uv_os_fd_t uv_get_osfhandle(int fd);

/**
 * Returns the descriptor for a system's handle. On Linux they are the same.
 */
UV_EXTERN int uv_open_osfhandle(uv_os_fd_t os_fd);

/**
 * Marks every open descriptor close-on-exec, so that children get only those passed to them on
 * purpose. Call it early, to cover what this process has itself inherited.
 */
UV_EXTERN void uv_disable_stdio_inheritance(void);

/**
 * Copies the whole environment. Release the array with `uv_os_free_environ`. Returns `UV_ENOMEM`
 * if memory runs out. No other thread may be changing the environment.
 */
UV_EXTERN int uv_os_environ(uv_env_item_t **envitems, int *count);

/**
 * Releases an array from `uv_os_environ`, with its strings.
 *
 * # Safety
 * `envitems` must be NULL or such an array, and must not be used afterwards.
 */
UV_EXTERN void uv_os_free_environ(uv_env_item_t *envitems, int count);

/**
 * Stores a variable's value, and its length in `*size`. Returns `UV_ENOENT` if it is not set,
 * `UV_EINVAL` for NULL or no room, and `UV_ENOBUFS`, with the size needed in `*size`, for too
 * little. No other thread may be changing the environment.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_os_getenv(const char *name, char *buffer, size_t *size);

/**
 * Sets a variable. Returns `UV_EINVAL` for NULL or for a name that is empty or contains `=`, and
 * `UV_ENOMEM`. No other thread may be using the environment.
 */
UV_EXTERN int uv_os_setenv(const char *name, const char *value);

/**
 * Removes a variable, if it is set. Returns `UV_EINVAL` for NULL or for a name that is empty or
 * contains `=`. No other thread may be using the environment.
 */
UV_EXTERN int uv_os_unsetenv(const char *name);

/**
 * Loads a shared library, or with NULL finds the program itself. Returns 0, or -1 with the reason
 * in `uv_dlerror`. Call `uv_dlclose` afterwards either way.
 */
UV_EXTERN int uv_dlopen(const char *filename, uv_lib_t *lib);

/**
 * Lets go of a library and of its error message. Calling it again does no harm.
 */
UV_EXTERN void uv_dlclose(uv_lib_t *lib);

/**
 * Stores a symbol's address, which may rightly be NULL. Returns 0, or -1 with the reason in
 * `uv_dlerror`.
 */
UV_EXTERN int uv_dlsym(uv_lib_t *lib, const char *name, void **ptr);

/**
 * Returns why the last `uv_dlopen` or `uv_dlsym` on this library failed, or "no error". The string
 * lasts until the next call on the library.
 */
UV_EXTERN const char *uv_dlerror(const uv_lib_t *lib);

/**
 * Stores the working directory, and its length in `*size`. Returns `UV_ENOENT` if it has been
 * removed, `UV_EINVAL` for NULL or no room, and `UV_ENOBUFS`, with the size needed in `*size`, for
 * too little.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_cwd(char *buffer, size_t *size);

/**
 * Changes the working directory. Returns an error such as `UV_ENOENT`, `UV_ENOTDIR` or `UV_EACCES`.
 */
UV_EXTERN int uv_chdir(const char *dir);

/**
 * Stores `$HOME`, or if that is not set the effective user's home directory, and its length in
 * `*size`. The errors are those of `uv_cwd` and `uv_os_get_passwd`.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_os_homedir(char *buffer, size_t *size);

/**
 * Stores the first of `$TMPDIR`, `$TMP`, `$TEMP` and `$TEMPDIR` that is set, or else "/tmp", less
 * any final slash, and its length in `*size`. Returns `UV_EINVAL` and `UV_ENOBUFS` as `uv_cwd` does.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_os_tmpdir(char *buffer, size_t *size);

/**
 * Stores as much of the program's path as fits before a NUL, and that length in `*size`. Returns
 * `UV_EINVAL` for NULL or no room, and `UV_ENOENT` if `/proc` is not mounted.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_exepath(char *buffer, size_t *size);

/**
 * Stores what the whole process has used. Returns `UV_EINVAL` for NULL.
 */
UV_EXTERN int uv_getrusage(uv_rusage_t *rusage);

/**
 * Stores what the calling thread has used. Returns `UV_EINVAL` for NULL.
 */
UV_EXTERN int uv_getrusage_thread(uv_rusage_t *rusage);

/**
 * Stores how many bytes of the process are in physical memory. Returns `UV_EINVAL` for NULL, or
 * the error from reading `/proc`.
 */
UV_EXTERN int uv_resident_set_memory(size_t *rss);

/**
 * Returns this process's id.
 */
UV_EXTERN uv_pid_t uv_os_getpid(void);

/**
 * Returns the id of this process's parent.
 */
UV_EXTERN uv_pid_t uv_os_getppid(void);

/**
 * Stores a process's nice value, from -20 (most favoured) to 19. A `pid` of 0 means the caller.
 * Returns `UV_ESRCH` if there is no such process, and `UV_EINVAL` for NULL.
 */
UV_EXTERN int uv_os_getpriority(uv_pid_t pid, int *priority);

/**
 * Sets a process's nice value. Returns `UV_EINVAL` unless it is from `UV_PRIORITY_HIGHEST` to
 * `UV_PRIORITY_LOW`, `UV_ESRCH` if there is no such process, and `UV_EACCES` or `UV_EPERM` if the
 * change is not allowed.
 */
UV_EXTERN int uv_os_setpriority(uv_pid_t pid, int priority);

/**
 * Takes over the memory of `main`'s arguments, to hold the process's title, and returns a copy for
 * the program to use until `uv_library_shutdown`. Call it once, at start-up. If memory runs out,
 * it returns `argv`, and the title cannot be used.
 *
 * # Safety
 * `argv` must hold `argc` writable strings that last as long as the process.
 */
UV_EXTERN char **uv_setup_args(int argc, char **argv);

/**
 * Stores the process's title, which is `argv[0]` until it is set. Returns `UV_EINVAL` for NULL or
 * no room, and `UV_ENOBUFS` for too little room or if `uv_setup_args` has not been called.
 *
 * # Safety
 * `buffer` must have room for `size` bytes.
 */
UV_EXTERN int uv_get_process_title(char *buffer, size_t size);

/**
 * Sets the title that `ps` shows, cut to the length of the original arguments, and names the
 * calling thread after it. Returns `UV_ENOBUFS` if `uv_setup_args` has not been called, and
 * `UV_EINVAL` for NULL.
 */
UV_EXTERN int uv_set_process_title(const char *title);

/**
 * Returns how many bytes an affinity mask has: one for each CPU.
 */
UV_EXTERN int uv_cpumask_size(void);

/**
 * Stores 1 in `cpumask` for each CPU that the thread may run on, and 0 for the rest. Returns
 * `UV_EINVAL` if `mask_size` is less than `uv_cpumask_size()`.
 *
 * # Safety
 * `cpumask` must have room for `mask_size` bytes.
 */
UV_EXTERN int uv_thread_getaffinity(uv_thread_t *tid, char *cpumask, size_t mask_size);

/**
 * Confines a thread to the CPUs whose bytes in `cpumask` are not 0, first storing its present mask
 * in `oldmask` unless that is NULL. Returns `UV_EINVAL` if `mask_size` is less than
 * `uv_cpumask_size()` or none of the CPUs can be used.
 *
 * # Safety
 * Each mask must have `mask_size` bytes.
 */
UV_EXTERN int uv_thread_setaffinity(uv_thread_t *tid, char *cpumask, char *oldmask, size_t mask_size);

/**
 * Returns the number of the CPU that the calling thread is running on, or an error code.
 */
UV_EXTERN int uv_thread_getcpu(void);

/**
 * Makes a barrier for `count` threads. Returns `UV_EINVAL` for NULL or a count of zero.
 */
UV_EXTERN int uv_barrier_init(uv_barrier_t *barrier, unsigned int count);

/**
 * Ends the life of a barrier, once the threads that it last released have left it.
 */
UV_EXTERN void uv_barrier_destroy(uv_barrier_t *barrier);

/**
 * Waits for the other threads to arrive. Returns 1 to one of them, which may then destroy the
 * barrier, and 0 to the rest.
 */
UV_EXTERN int uv_barrier_wait(uv_barrier_t *barrier);

/**
 * Makes a condition variable, whose timeouts ignore changes to the date. Returns 0.
 */
UV_EXTERN int uv_cond_init(uv_cond_t *cond);

/**
 * Ends the life of a condition variable that nobody is waiting on.
 */
UV_EXTERN void uv_cond_destroy(uv_cond_t *cond);

/**
 * Wakes at least one waiter, if there is any.
 */
UV_EXTERN void uv_cond_signal(uv_cond_t *cond);

/**
 * Wakes every waiter.
 */
UV_EXTERN void uv_cond_broadcast(uv_cond_t *cond);

/**
 * Releases `mutex`, waits to be woken, and takes `mutex` again. It may also wake for no reason,
 * so call it in a loop that checks what you are waiting for.
 */
UV_EXTERN void uv_cond_wait(uv_cond_t *cond, uv_mutex_t *mutex);

/**
 * As `uv_cond_wait`, but returns `UV_ETIMEDOUT`, holding `mutex`, after `timeout` nanoseconds.
 */
UV_EXTERN int uv_cond_timedwait(uv_cond_t *cond, uv_mutex_t *mutex, uint64_t timeout);

/**
 * Makes a key whose value is NULL in every thread. Returns `UV_EAGAIN` if no keys are left.
 */
UV_EXTERN int uv_key_create(uv_key_t *key);

/**
 * Gives a key up. What its values point to is not freed.
 */
UV_EXTERN void uv_key_delete(uv_key_t *key);

/**
 * Returns this thread's value for the key.
 */
UV_EXTERN void *uv_key_get(uv_key_t *key);

/**
 * Sets this thread's value for the key. Aborts, saying why, if the value cannot be stored.
 */
UV_EXTERN void uv_key_set(uv_key_t *key, void *value);

/**
 * Makes an unlocked mutex. Returns 0.
 */
UV_EXTERN int uv_mutex_init(uv_mutex_t *handle);

/**
 * Makes a mutex that its holder may lock again, and must unlock as many times. Returns 0.
 */
UV_EXTERN int uv_mutex_init_recursive(uv_mutex_t *handle);

/**
 * Ends the life of an unlocked mutex.
 */
UV_EXTERN void uv_mutex_destroy(uv_mutex_t *handle);

/**
 * Waits for the mutex and takes it. Aborts, saying why, if the mutex is broken.
 */
UV_EXTERN void uv_mutex_lock(uv_mutex_t *handle);

/**
 * Takes the mutex if it is free. Returns `UV_EBUSY` if not.
 */
UV_EXTERN int uv_mutex_trylock(uv_mutex_t *handle);

/**
 * Releases a mutex that this thread holds. Aborts, saying why, if that is refused.
 */
UV_EXTERN void uv_mutex_unlock(uv_mutex_t *handle);

/**
 * Runs `callback` unless it has run for this guard. Other callers wait until it has returned.
 */
UV_EXTERN void uv_once(uv_once_t *guard, void (*callback)(void));

/**
 * Stores a thread's real-time priority. Under the ordinary policy, that is the nice value for the
 * calling thread and 0 for any other. Returns `UV_EINVAL` if `priority` is NULL.
 */
UV_EXTERN int uv_thread_getpriority(uv_thread_t tid, int *priority);

/**
 * Sets a thread's priority to one of `UV_THREAD_PRIORITY_*`. Under the ordinary policy, this sets
 * the calling thread's nice value, from 4 to -4, and does nothing to any other thread. Returns
 * `UV_EINVAL` for other values, and `UV_EACCES` or `UV_EPERM` if raising it is not allowed.
 */
UV_EXTERN int uv_thread_setpriority(uv_thread_t tid, int priority);

/**
 * Makes a read-write lock that nobody holds. Returns 0.
 */
UV_EXTERN int uv_rwlock_init(uv_rwlock_t *rwlock);

/**
 * Ends the life of a lock that nobody holds.
 */
UV_EXTERN void uv_rwlock_destroy(uv_rwlock_t *rwlock);

/**
 * Waits until no writer holds the lock, and takes it for reading. Aborts, saying why, if this
 * thread is that writer.
 */
UV_EXTERN void uv_rwlock_rdlock(uv_rwlock_t *rwlock);

/**
 * Takes the lock for reading. Returns `UV_EBUSY` if that would mean waiting.
 */
UV_EXTERN int uv_rwlock_tryrdlock(uv_rwlock_t *rwlock);

/**
 * Releases a lock taken for reading.
 */
UV_EXTERN void uv_rwlock_rdunlock(uv_rwlock_t *rwlock);

/**
 * Waits until nobody holds the lock, and takes it for writing. Aborts, saying why, if this thread
 * is already its writer.
 */
UV_EXTERN void uv_rwlock_wrlock(uv_rwlock_t *rwlock);

/**
 * Takes the lock for writing. Returns `UV_EBUSY` if that would mean waiting.
 */
UV_EXTERN int uv_rwlock_trywrlock(uv_rwlock_t *rwlock);

/**
 * Releases a lock taken for writing.
 */
UV_EXTERN void uv_rwlock_wrunlock(uv_rwlock_t *rwlock);

/**
 * Makes a semaphore whose count is `value`. Returns `UV_EINVAL` if that is above `INT_MAX`.
 */
UV_EXTERN int uv_sem_init(uv_sem_t *sem, unsigned int value);

/**
 * Ends the life of a semaphore that nobody is waiting on.
 */
UV_EXTERN void uv_sem_destroy(uv_sem_t *sem);

/**
 * Adds one to the count, waking a waiter. Safe in a signal handler. Aborts, saying why, if the
 * count would overflow.
 */
UV_EXTERN void uv_sem_post(uv_sem_t *sem);

/**
 * Waits for the count to be above zero, and takes one from it. Signals do not end the wait.
 */
UV_EXTERN void uv_sem_wait(uv_sem_t *sem);

/**
 * Takes one from the count. Returns `UV_EAGAIN` if it is zero.
 */
UV_EXTERN int uv_sem_trywait(uv_sem_t *sem);

/**
 * Starts a thread that runs `entry(arg)`. Its stack is as large as `RLIMIT_STACK`, or 2 MiB if
 * that is unlimited. Returns `UV_EAGAIN` if the system has no threads or memory left, and
 * `UV_EINVAL` if `entry` is NULL.
 */
UV_EXTERN int uv_thread_create(uv_thread_t *tid, uv_thread_cb entry, void *arg);

/**
 * As `uv_thread_create`, with options. Returns `UV_EINVAL` for an impossible stack size.
 */
UV_EXTERN int uv_thread_create_ex(uv_thread_t *tid, const uv_thread_options_t *params, uv_thread_cb entry, void *arg);

/**
 * Lets a thread clean up after itself when it ends. It can then no longer be joined. Returns
 * `UV_EINVAL` if it is already detached.
 */
UV_EXTERN int uv_thread_detach(uv_thread_t *tid);

/**
 * Waits for a thread to end. Returns `-EDEADLK` if it is the calling thread.
 */
UV_EXTERN int uv_thread_join(uv_thread_t *tid);

/**
 * Returns the calling thread.
 */
UV_EXTERN uv_thread_t uv_thread_self(void);

/**
 * Returns 1 if these are the same thread, and otherwise 0.
 */
UV_EXTERN int uv_thread_equal(const uv_thread_t *t1, const uv_thread_t *t2);

/**
 * Names the calling thread with the first 15 bytes of `name`. Returns `UV_EINVAL` for NULL.
 */
UV_EXTERN int uv_thread_setname(const char *name);

/**
 * Stores as much of a thread's name as fits, and a NUL. Returns `UV_EINVAL` if `name` is NULL or
 * `size` is 0.
 *
 * # Safety
 * `name` must have room for `size` bytes.
 */
UV_EXTERN int uv_thread_getname(uv_thread_t *tid, char *name, size_t size);

/**
 * Returns the libuv version, a byte for each part: `0x013401` is 1.52.1.
 */
UV_EXTERN unsigned int uv_version(void);

/**
 * Returns the libuv version as text, such as "1.52.1".
 */
UV_EXTERN const char *uv_version_string(void);

/**
 * Returns how many bytes the text takes as WTF-8, without a NUL.
 *
 * # Safety
 * `utf16` must have `utf16_len` units, or end in a NUL if that is -1.
 */
UV_EXTERN size_t uv_utf16_length_as_wtf8(const uint16_t *utf16, ssize_t utf16_len);

/**
 * Converts text to WTF-8 that ends in a NUL, and stores its whole length, without the NUL, in
 * `*wtf8_len_ptr`. If `wtf8_ptr` is NULL, only the length is stored. If `*wtf8_ptr` is NULL, it is
 * set to a new block for the caller to free, or `UV_ENOMEM` is returned. Otherwise the text goes
 * there, and `UV_ENOBUFS` is returned if it had to be cut short.
 *
 * # Safety
 * `utf16` must have `utf16_len` units, or end in a NUL if that is -1. Unless NULL, `*wtf8_ptr`
 * must have room for `*wtf8_len_ptr` bytes and one more.
 */
UV_EXTERN int uv_utf16_to_wtf8(const uint16_t *utf16, ssize_t utf16_len, char **wtf8_ptr, size_t *wtf8_len_ptr);

/**
 * Returns how many units the text takes as UTF-16, counting its NUL, or -1 if it is not WTF-8.
 */
UV_EXTERN ssize_t uv_wtf8_length_as_utf16(const char *wtf8);

/**
 * Converts text to UTF-16 that ends in a NUL. It stops early where the text is not WTF-8 or the
 * room runs out; `uv_wtf8_length_as_utf16` tells of both beforehand.
 *
 * # Safety
 * `utf16` must have room for `utf16_len` units.
 */
UV_EXTERN void uv_wtf8_to_utf16(const char *wtf8, uint16_t *utf16, size_t utf16_len);

/**
 * Closes a handle. It stops at once; in the loop's close phase its requests are cancelled with
 * `UV_ECANCELED`, and then `close_cb`, which may be NULL, is called.
 */
UV_EXTERN void uv_close(uv_handle_t *handle, uv_close_cb close_cb);

/**
 * Returns non-zero while the handle is started, or is reading, listening or the like.
 */
UV_EXTERN int uv_is_active(const uv_handle_t *handle);

/**
 * Returns non-zero once `uv_close` has been called on the handle.
 */
UV_EXTERN int uv_is_closing(const uv_handle_t *handle);

/**
 * Makes the handle keep its loop running while it is active, as a new handle does.
 */
UV_EXTERN void uv_ref(uv_handle_t *handle);

/**
 * Lets the loop end even while this handle is active.
 */
UV_EXTERN void uv_unref(uv_handle_t *handle);

/**
 * Returns non-zero if the handle is referenced.
 */
UV_EXTERN int uv_has_ref(const uv_handle_t *handle);

/**
 * Stores the descriptor of a stream, UDP or poll handle. Returns `UV_EINVAL` for other types, and
 * `UV_EBADF` if the handle has none or is closing.
 */
UV_EXTERN int uv_fileno(const uv_handle_t *handle, uv_os_fd_t *fd);

/**
 * Returns `handle->type`.
 */
UV_EXTERN uv_handle_type uv_handle_get_type(const uv_handle_t *handle);

/**
 * Returns `handle->loop`.
 */
UV_EXTERN uv_loop_t *uv_handle_get_loop(const uv_handle_t *handle);

/**
 * Returns `handle->data`.
 */
UV_EXTERN void *uv_handle_get_data(const uv_handle_t *handle);

/**
 * Sets `handle->data`.
 */
UV_EXTERN void uv_handle_set_data(uv_handle_t *handle, void *data);

/**
 * Initialises a loop, leaving `loop->data` as it is. Fails if memory or descriptors have run out.
 */
UV_EXTERN int uv_loop_init(uv_loop_t *loop);

/**
 * Releases the loop's resources, after which its memory can be freed. Returns `UV_EBUSY` while any
 * handle, request or task is left in it.
 */
UV_EXTERN int uv_loop_close(uv_loop_t *loop);

/**
 * Returns the process's default loop, initialising it if needed, or NULL if that fails. It is not
 * thread-safe.
 */
UV_EXTERN uv_loop_t *uv_default_loop(void);

/**
 * Allocates and initialises a loop, or returns NULL. Deprecated: use `uv_loop_init`.
 */
UV_EXTERN uv_loop_t *uv_loop_new(void);

/**
 * Closes and frees a loop; one that is still busy is left as it is. Deprecated: use
 * `uv_loop_close`.
 *
 * # Safety
 * The loop must come from `uv_loop_new` or `uv_default_loop`.
 */
UV_EXTERN void uv_loop_delete(uv_loop_t *loop);

/**
 * Sets an option. `UV_LOOP_BLOCK_SIGNAL` takes a signal to block while waiting, which must be
 * `SIGPROF`. `UV_METRICS_IDLE_TIME` starts `uv_metrics_idle_time` counting.
 * `UV_LOOP_USE_IO_URING_SQPOLL` is a hint, and changes nothing. Others give `UV_ENOSYS`.
 *
 * # Safety
 * An `int` must follow `UV_LOOP_BLOCK_SIGNAL`.
 */
UV_EXTERN int uv_loop_configure(uv_loop_t *loop, uv_loop_option option, ...);

/**
 * Makes a loop inherited through `fork` the child's own. Call it before any other use of the loop.
 * Its handles keep running; the backend descriptor may change.
 */
UV_EXTERN int uv_loop_fork(uv_loop_t *loop);

/**
 * Copies the loop's counts into `metrics`.
 */
UV_EXTERN int uv_metrics_info(uv_loop_t *loop, uv_metrics_t *metrics);

/**
 * Returns the nanoseconds that the loop has spent waiting, asleep or spinning, since
 * `UV_METRICS_IDLE_TIME` was set. It is thread-safe.
 */
UV_EXTERN uint64_t uv_metrics_idle_time(uv_loop_t *loop);

/**
 * Returns `req->type`.
 */
UV_EXTERN uv_req_type uv_req_get_type(const uv_req_t *req);

/**
 * Returns `req->data`.
 */
UV_EXTERN void *uv_req_get_data(const uv_req_t *req);

/**
 * Sets `req->data`.
 */
UV_EXTERN void uv_req_set_data(uv_req_t *req, void *data);

/**
 * Runs the loop. Returns non-zero if handles or requests still keep it alive. It must not be called
 * from one of the loop's own callbacks.
 */
UV_EXTERN int uv_run(uv_loop_t *loop, uv_run_mode mode);

/**
 * Makes `uv_run` return at the end of the current turn, without waiting in it.
 */
UV_EXTERN void uv_stop(uv_loop_t *loop);

/**
 * Returns non-zero if the loop has active, referenced handles, requests, or handles that are closing.
 */
UV_EXTERN int uv_loop_alive(const uv_loop_t *loop);

/**
 * Returns an epoll descriptor that is readable when the loop has events. To embed the loop in
 * another, wait on it for up to `uv_backend_timeout`, and then call `uv_run` with `UV_RUN_NOWAIT`.
 */
UV_EXTERN int uv_backend_fd(const uv_loop_t *loop);

/**
 * Returns how many milliseconds the loop would wait for events now, or -1 for no limit.
 */
UV_EXTERN int uv_backend_timeout(const uv_loop_t *loop);

/**
 * Returns the loop's time in milliseconds, as it stood when the loop last read the clock.
 */
UV_EXTERN uint64_t uv_now(const uv_loop_t *loop);

/**
 * Reads the clock into the loop's time. The loop does so itself after each wait and before timers.
 */
UV_EXTERN void uv_update_time(uv_loop_t *loop);

/**
 * Returns `loop->data`.
 */
UV_EXTERN void *uv_loop_get_data(const uv_loop_t *loop);

/**
 * Sets `loop->data`.
 */
UV_EXTERN void uv_loop_set_data(uv_loop_t *loop, void *data);

/**
 * Returns `sizeof(uv_loop_t)`.
 */
UV_EXTERN size_t uv_loop_size(void);

/**
 * Calls `walk_cb` for each handle that has not finished closing, oldest first.
 */
UV_EXTERN void uv_walk(uv_loop_t *loop, uv_walk_cb walk_cb, void *arg);

/**
 * Prints a line for each handle: `R` if referenced, `A` if active, its type and its address. NULL
 * means the default loop, and `stderr`.
 */
UV_EXTERN void uv_print_all_handles(uv_loop_t *loop, FILE *stream);

/**
 * As `uv_print_all_handles`, for the active ones only.
 */
UV_EXTERN void uv_print_active_handles(uv_loop_t *loop, FILE *stream);

/**
 * Returns the size of a type of handle, or `SIZE_MAX` if there is no such type.
 */
UV_EXTERN size_t uv_handle_size(uv_handle_type type);

/**
 * Initialises an async handle, which is active until it is closed. `async_cb` may be NULL.
 */
UV_EXTERN int uv_async_init(uv_loop_t *loop, uv_async_t *async, uv_async_cb async_cb);

/**
 * Has the handle's callback run on the loop's thread. Sends that come before it starts are merged.
 * It is safe on any thread and in a signal handler.
 */
UV_EXTERN int uv_async_send(uv_async_t *async);

/**
 * Sets the kernel's send buffer of a TCP, pipe or UDP handle to `*value` bytes, which Linux doubles;
 * or, if `*value` is 0, stores its size there.
 */
UV_EXTERN int uv_send_buffer_size(uv_handle_t *handle, int *value);

/**
 * As `uv_send_buffer_size`, for the receive buffer.
 */
UV_EXTERN int uv_recv_buffer_size(uv_handle_t *handle, int *value);

/**
 * Initialises an idle handle.
 */
UV_EXTERN int uv_idle_init(uv_loop_t *loop, uv_idle_t *idle);

/**
 * Starts an idle handle, unless it is active. Returns `UV_EINVAL` without a `cb`.
 */
UV_EXTERN int uv_idle_start(uv_idle_t *idle, uv_idle_cb cb);

/**
 * Stops an idle handle.
 */
UV_EXTERN int uv_idle_stop(uv_idle_t *idle);

/**
 * Initialises a prepare handle.
 */
UV_EXTERN int uv_prepare_init(uv_loop_t *loop, uv_prepare_t *prepare);

/**
 * Starts a prepare handle, unless it is active. Returns `UV_EINVAL` without a `cb`.
 */
UV_EXTERN int uv_prepare_start(uv_prepare_t *prepare, uv_prepare_cb cb);

/**
 * Stops a prepare handle.
 */
UV_EXTERN int uv_prepare_stop(uv_prepare_t *prepare);

/**
 * Initialises a check handle.
 */
UV_EXTERN int uv_check_init(uv_loop_t *loop, uv_check_t *check);

/**
 * Starts a check handle, unless it is active. Returns `UV_EINVAL` without a `cb`.
 */
UV_EXTERN int uv_check_start(uv_check_t *check, uv_check_cb cb);

/**
 * Stops a check handle.
 */
UV_EXTERN int uv_check_stop(uv_check_t *check);

/**
 * Initialises a handle.
 */
UV_EXTERN int uv_fs_event_init(uv_loop_t *loop, uv_fs_event_t *handle);

/**
 * Watches a file, or a folder and its entries. `flags` is a set of `uv_fs_event_flags`. Returns
 * `UV_EINVAL` if the handle is active, and `UV_ENOSPC` if the user has no watches left. Most of a
 * large tree is walked later, between turns; what changes in it meanwhile is still reported.
 */
UV_EXTERN int uv_fs_event_start(uv_fs_event_t *handle, uv_fs_event_cb cb, const char *path, unsigned int flags);

/**
 * Stops watching, dropping any event not yet reported.
 */
UV_EXTERN int uv_fs_event_stop(uv_fs_event_t *handle);

/**
 * Stores the path of an active handle, and its length. If it does not fit, stores the size needed
 * and returns `UV_ENOBUFS`.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_fs_event_getpath(uv_fs_event_t *handle, char *buffer, size_t *size);

/**
 * Initialises a handle.
 */
UV_EXTERN int uv_fs_poll_init(uv_loop_t *loop, uv_fs_poll_t *handle);

/**
 * Looks at `path` every `interval` milliseconds, on the pool. On an active handle it does nothing.
 */
UV_EXTERN int uv_fs_poll_start(uv_fs_poll_t *handle, uv_fs_poll_cb poll_cb, const char *path, unsigned int interval);

/**
 * Stops polling; the callback does not come again.
 */
UV_EXTERN int uv_fs_poll_stop(uv_fs_poll_t *handle);

/**
 * Stores the path of an active handle, and its length. If it does not fit, stores the size needed
 * and returns `UV_ENOBUFS`.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_fs_poll_getpath(uv_fs_poll_t *handle, char *buffer, size_t *size);

/**
 * Initialises a pipe. With `ipc`, handles can be passed over it once it is connected.
 */
UV_EXTERN int uv_pipe_init(uv_loop_t *loop, uv_pipe_t *handle, int ipc);

/**
 * Gives the pipe an existing descriptor, and makes that non-blocking. Returns `UV_EEXIST` if the
 * loop already watches it, and `UV_EBUSY` if the pipe has another.
 */
UV_EXTERN int uv_pipe_open(uv_pipe_t *handle, uv_file file);

/**
 * Binds to a path, which is cut to 108 bytes, and removed when the pipe closes.
 */
UV_EXTERN int uv_pipe_bind(uv_pipe_t *handle, const char *name);

/**
 * As `uv_pipe_bind`. A name that starts with NUL is abstract, and an empty one asks the kernel to
 * choose. With `UV_PIPE_NO_TRUNCATE`, one that is too long gives `UV_EINVAL`.
 *
 * # Safety
 * `name` must have `namelen` bytes.
 */
UV_EXTERN int uv_pipe_bind2(uv_pipe_t *handle, const char *name, size_t namelen, unsigned int flags);

/**
 * Connects to the socket at a path, and then calls `cb`, which gets every error.
 */
UV_EXTERN void uv_pipe_connect(uv_connect_t *req, uv_pipe_t *handle, const char *name, uv_connect_cb cb);

/**
 * As `uv_pipe_connect`, with names and flags as for `uv_pipe_bind2`. Bad arguments give `UV_EINVAL`
 * and no callback.
 *
 * # Safety
 * `name` must have `namelen` bytes.
 */
UV_EXTERN
int uv_pipe_connect2(uv_connect_t *req,
                     uv_pipe_t *handle,
                     const char *name,
                     size_t namelen,
                     unsigned int flags,
                     uv_connect_cb cb);

/**
 * Stores the socket's name and its length; a NUL follows unless it is abstract. Returns `UV_ENOBUFS`,
 * and stores the size needed, if it does not fit.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_pipe_getsockname(const uv_pipe_t *handle, char *buffer, size_t *size);

/**
 * As `uv_pipe_getsockname`, for the peer.
 *
 * # Safety
 * `buffer` must have room for `*size` bytes.
 */
UV_EXTERN int uv_pipe_getpeername(const uv_pipe_t *handle, char *buffer, size_t *size);

/**
 * Matters only on Windows.
 */
UV_EXTERN void uv_pipe_pending_instances(uv_pipe_t *handle, int count);

/**
 * Returns how many handles have come over an IPC pipe and wait for `uv_accept`.
 */
UV_EXTERN int uv_pipe_pending_count(uv_pipe_t *handle);

/**
 * Returns the type of the first of those, or `UV_UNKNOWN_HANDLE`.
 */
UV_EXTERN uv_handle_type uv_pipe_pending_type(uv_pipe_t *handle);

/**
 * Lets all users read the bound socket's file (`UV_READABLE`), write it (`UV_WRITABLE`), or both.
 */
UV_EXTERN int uv_pipe_chmod(uv_pipe_t *handle, int flags);

/**
 * Initialises a handle for `fd`, which it makes non-blocking. Returns `UV_EEXIST` if the loop
 * already watches it, and `UV_EPERM` for one that cannot be polled, such as a regular file.
 */
UV_EXTERN int uv_poll_init(uv_loop_t *loop, uv_poll_t *handle, int fd);

/**
 * The same as `uv_poll_init`.
 */
UV_EXTERN int uv_poll_init_socket(uv_loop_t *loop, uv_poll_t *handle, uv_os_sock_t socket);

/**
 * Calls `cb` in every turn in which any of `events`, a set of `uv_poll_event`, holds. On an active
 * handle it replaces the set, and takes up whichever file the descriptor now stands for.
 */
UV_EXTERN int uv_poll_start(uv_poll_t *handle, int events, uv_poll_cb cb);

/**
 * Stops watching, dropping any event already found. The descriptor may be closed afterwards.
 */
UV_EXTERN int uv_poll_stop(uv_poll_t *handle);

/**
 * Initialises `handle` and starts a child. If its program cannot be run, the reason is returned,
 * such as `UV_ENOENT`, and `exit_cb` is not called. Close the handle in either case. A child whose
 * handle is closed before it ends is not reaped.
 */
UV_EXTERN int uv_spawn(uv_loop_t *loop, uv_process_t *handle, const uv_process_options_t *options);

/**
 * Sends a signal to the child. Returns `UV_ESRCH` if it never started or has been reaped.
 */
UV_EXTERN int uv_process_kill(uv_process_t *handle, int signum);

/**
 * Sends a signal to a process, as `kill` does. Signal 0 only checks that it could.
 */
UV_EXTERN int uv_kill(int pid, int signum);

/**
 * Returns `handle->pid`.
 */
UV_EXTERN uv_pid_t uv_process_get_pid(const uv_process_t *handle);

/**
 * Initialises a signal handle.
 */
UV_EXTERN int uv_signal_init(uv_loop_t *loop, uv_signal_t *handle);

/**
 * Watches for `signum`, in place of any other signal, and replaces the process's action for it.
 * Every handle that watches for a signal, on any loop, is called each time it is caught. Returns
 * `UV_EINVAL` for one that cannot be caught.
 */
UV_EXTERN int uv_signal_start(uv_signal_t *handle, uv_signal_cb signal_cb, int signum);

/**
 * As `uv_signal_start`, but the handle stops when its first callback returns. If only such handles
 * watch for the signal, its default action is back from the moment it is caught.
 */
UV_EXTERN int uv_signal_start_oneshot(uv_signal_t *handle, uv_signal_cb signal_cb, int signum);

/**
 * Stops watching. When a signal's last handle stops, it gets its default action, whatever it had
 * before.
 */
UV_EXTERN int uv_signal_stop(uv_signal_t *handle);

/**
 * Returns 1 if the stream can be read from.
 */
UV_EXTERN int uv_is_readable(const uv_stream_t *handle);

/**
 * Returns 1 if the stream can be written to.
 */
UV_EXTERN int uv_is_writable(const uv_stream_t *handle);

/**
 * Makes the stream's descriptor blocking, so that writes finish inside the call, or non-blocking
 * again. Their callbacks still come later.
 */
UV_EXTERN int uv_stream_set_blocking(uv_stream_t *handle, int blocking);

/**
 * Returns `stream->write_queue_size`.
 */
UV_EXTERN size_t uv_stream_get_write_queue_size(const uv_stream_t *stream);

/**
 * Listens on a TCP handle or a bound pipe, and calls `cb` for each connection. If descriptors run
 * out, waiting clients are turned away and listening goes on.
 */
UV_EXTERN int uv_listen(uv_stream_t *stream, int backlog, uv_connection_cb cb);

/**
 * Gives `client`, a newly initialised handle, the connection that was announced or the next handle
 * that came over an IPC pipe. Returns `UV_EAGAIN` if there is none.
 */
UV_EXTERN int uv_accept(uv_stream_t *server, uv_stream_t *client);

/**
 * Reads until `uv_read_stop`, the end or an error. Returns `UV_EALREADY` if already reading,
 * `UV_ENOTCONN` if the stream cannot be read, and `UV_EINVAL` for NULL or a closing stream.
 */
UV_EXTERN int uv_read_start(uv_stream_t *stream, uv_alloc_cb alloc_cb, uv_read_cb read_cb);

/**
 * Stops reading. It cannot fail.
 */
UV_EXTERN int uv_read_stop(uv_stream_t *stream);

/**
 * Shuts down the writing side once the queued writes are done, and then calls `cb`, which may be
 * NULL. Returns `UV_ENOTCONN` if the stream is not writable.
 */
UV_EXTERN int uv_shutdown(uv_shutdown_t *req, uv_stream_t *handle, uv_shutdown_cb cb);

/**
 * Writes the buffers in order, after any earlier writes, and then calls `cb`, which may be NULL.
 * The array is copied, but the data must stay until then. Returns `UV_EINVAL` unless there are
 * 1 to 1,048,576 buffers, `UV_EBADF` if the stream has no descriptor, and
 * `UV_EPIPE` if it is not writable.
 *
 * # Safety
 * `bufs` must have `nbufs` elements.
 */
UV_EXTERN int uv_write(uv_write_t *req, uv_stream_t *handle, const uv_buf_t *bufs, unsigned int nbufs, uv_write_cb cb);

/**
 * As `uv_write`, passing a TCP, pipe or UDP handle along unless `send_handle` is NULL. Returns
 * `UV_EINVAL` if the stream is not an IPC pipe, and `UV_EBADF` if that handle has no descriptor.
 *
 * # Safety
 * `bufs` must have `nbufs` elements.
 */
UV_EXTERN
int uv_write2(uv_write_t *req,
              uv_stream_t *handle,
              const uv_buf_t *bufs,
              unsigned int nbufs,
              uv_stream_t *send_handle,
              uv_write_cb cb);

/**
 * Writes what the kernel takes at once, and returns how many bytes that was. Returns `UV_EAGAIN` if
 * it takes none, or if earlier writes are waiting.
 *
 * # Safety
 * `bufs` must have `nbufs` elements.
 */
UV_EXTERN int uv_try_write(uv_stream_t *handle, const uv_buf_t *bufs, unsigned int nbufs);

/**
 * As `uv_try_write`, passing a handle along as `uv_write2` does.
 *
 * # Safety
 * `bufs` must have `nbufs` elements.
 */
UV_EXTERN int uv_try_write2(uv_stream_t *handle, const uv_buf_t *bufs, unsigned int nbufs, uv_stream_t *send_handle);

/**
 * Initialises a TCP handle, which has no socket yet.
 */
UV_EXTERN int uv_tcp_init(uv_loop_t *loop, uv_tcp_t *handle);

/**
 * Initialises a TCP handle with a socket of the family in `flags`: `AF_INET`, `AF_INET6`, or
 * `AF_UNSPEC` for none yet.
 */
UV_EXTERN int uv_tcp_init_ex(uv_loop_t *loop, uv_tcp_t *handle, unsigned int flags);

/**
 * Gives the handle an existing socket, and makes that non-blocking. Returns `UV_EEXIST` if the loop
 * already watches it, and `UV_EBUSY` if the handle has another.
 */
UV_EXTERN int uv_tcp_open(uv_tcp_t *handle, uv_os_sock_t sock);

/**
 * Binds to an IPv4 or IPv6 address, with `uv_tcp_flags`. If the address is in use, that is reported
 * later, by `uv_listen` or the connect callback.
 */
UV_EXTERN int uv_tcp_bind(uv_tcp_t *handle, const struct sockaddr *addr, unsigned int flags);

/**
 * Connects to an IPv4 or IPv6 address, and then calls `cb`. Writes made meanwhile wait. Returns
 * `UV_EALREADY` if a connection is already being made.
 */
UV_EXTERN int uv_tcp_connect(uv_connect_t *req, uv_tcp_t *handle, const struct sockaddr *addr, uv_connect_cb cb);

/**
 * Turns Nagle's algorithm off, so that small writes go out at once, or on again.
 */
UV_EXTERN int uv_tcp_nodelay(uv_tcp_t *handle, int enable);

/**
 * As `uv_tcp_keepalive_ex`, with ten probes a second apart.
 */
UV_EXTERN int uv_tcp_keepalive(uv_tcp_t *handle, int enable, unsigned int delay);

/**
 * Turns keep-alive on or off: after `idle` quiet seconds, up to `cnt` probes go out, `intvl` seconds
 * apart. Returns `UV_EINVAL` if one of those is 0.
 */
UV_EXTERN int uv_tcp_keepalive_ex(uv_tcp_t *handle, int on, unsigned int idle, unsigned int intvl, unsigned int cnt);

/**
 * Matters only on Windows. Returns 0.
 */
UV_EXTERN int uv_tcp_simultaneous_accepts(uv_tcp_t *handle, int enable);

/**
 * Stores the local address, in at most `*namelen` bytes, and its length.
 */
UV_EXTERN int uv_tcp_getsockname(const uv_tcp_t *handle, struct sockaddr *name, int *namelen);

/**
 * Stores the peer's address, in at most `*namelen` bytes, and its length.
 */
UV_EXTERN int uv_tcp_getpeername(const uv_tcp_t *handle, struct sockaddr *name, int *namelen);

/**
 * As `uv_close`, but resets the connection. Returns `UV_EINVAL` while a shutdown is under way.
 */
UV_EXTERN int uv_tcp_close_reset(uv_tcp_t *handle, uv_close_cb close_cb);

/**
 * Initialises a timer.
 */
UV_EXTERN int uv_timer_init(uv_loop_t *loop, uv_timer_t *handle);

/**
 * Starts or restarts a timer: `cb` runs `timeout` milliseconds after `uv_now`, and then every
 * `repeat` unless that is 0. Timers with one deadline run in the order they were started. Returns
 * `UV_EINVAL` without a `cb`, or if the handle is closing.
 */
UV_EXTERN int uv_timer_start(uv_timer_t *handle, uv_timer_cb cb, uint64_t timeout, uint64_t repeat);

/**
 * Stops a timer, even one that is already due.
 */
UV_EXTERN int uv_timer_stop(uv_timer_t *handle);

/**
 * Restarts a repeating timer with its repeat as the timeout. Returns `UV_EINVAL` if the timer has
 * never been started.
 */
UV_EXTERN int uv_timer_again(uv_timer_t *handle);

/**
 * Sets the repeat in milliseconds. A deadline that is already set stays.
 */
UV_EXTERN void uv_timer_set_repeat(uv_timer_t *handle, uint64_t repeat);

/**
 * Returns the repeat in milliseconds.
 */
UV_EXTERN uint64_t uv_timer_get_repeat(const uv_timer_t *handle);

/**
 * Returns the milliseconds from `uv_now` to the timer's deadline, or 0 if that has passed.
 */
UV_EXTERN uint64_t uv_timer_get_due_in(const uv_timer_t *handle);

/**
 * Initialises a stream over a terminal, which is opened anew so that other processes are not
 * affected. `readable` is ignored. Returns `UV_EINVAL` for a file or a closed descriptor.
 */
UV_EXTERN int uv_tty_init(uv_loop_t *loop, uv_tty_t *handle, uv_file fd, int readable);

/**
 * Sets the terminal's mode, once what has been written has gone out.
 */
UV_EXTERN int uv_tty_set_mode(uv_tty_t *handle, uv_tty_mode_t mode);

/**
 * Puts the first terminal whose mode was set back as it was found: call it before exiting. It is
 * safe in a signal handler, but returns `UV_EBUSY` if that interrupted `uv_tty_set_mode`.
 */
UV_EXTERN int uv_tty_reset_mode(void);

/**
 * Stores the terminal's size in columns and rows.
 */
UV_EXTERN int uv_tty_get_winsize(uv_tty_t *handle, int *width, int *height);

/**
 * Matters only on Windows.
 */
UV_EXTERN void uv_tty_set_vterm_state(uv_tty_vtermstate_t state);

/**
 * Matters only on Windows. Returns `UV_ENOTSUP`.
 */
UV_EXTERN int uv_tty_get_vterm_state(uv_tty_vtermstate_t *state);

/**
 * Initialises a UDP handle, which has no socket yet.
 */
UV_EXTERN int uv_udp_init(uv_loop_t *loop, uv_udp_t *handle);

/**
 * Initialises a UDP handle with a socket of the family in the low byte of `flags`, or none for
 * `AF_UNSPEC`. `UV_UDP_RECVMMSG` may be added.
 */
UV_EXTERN int uv_udp_init_ex(uv_loop_t *loop, uv_udp_t *handle, unsigned int flags);

/**
 * As `uv_udp_open_ex` with `UV_UDP_REUSEADDR`.
 */
UV_EXTERN int uv_udp_open(uv_udp_t *handle, uv_os_sock_t sock);

/**
 * Gives the handle an existing datagram socket, and makes that non-blocking. `flags` may have
 * `UV_UDP_REUSEADDR` and `UV_UDP_REUSEPORT`. Returns `UV_EBUSY` if the handle has a socket.
 */
UV_EXTERN int uv_udp_open_ex(uv_udp_t *handle, uv_os_sock_t sock, unsigned int flags);

/**
 * Binds to an IPv4 or IPv6 address, with `uv_udp_flags`.
 */
UV_EXTERN int uv_udp_bind(uv_udp_t *handle, const struct sockaddr *addr, unsigned int flags);

/**
 * Sends to and receives from `addr` only, or, with NULL, stops doing so. Returns `UV_EISCONN` or
 * `UV_ENOTCONN` if that is so already.
 */
UV_EXTERN int uv_udp_connect(uv_udp_t *handle, const struct sockaddr *addr);

/**
 * Stores the local address, in at most `*namelen` bytes, and its length.
 */
UV_EXTERN int uv_udp_getsockname(const uv_udp_t *handle, struct sockaddr *name, int *namelen);

/**
 * Stores the connected peer's address, in at most `*namelen` bytes, and its length.
 */
UV_EXTERN int uv_udp_getpeername(const uv_udp_t *handle, struct sockaddr *name, int *namelen);

/**
 * Joins or leaves an IPv4 or IPv6 multicast group on an interface, or, with NULL, on the default one.
 */
UV_EXTERN
int uv_udp_set_membership(uv_udp_t *handle,
                          const char *multicast_addr,
                          const char *interface_addr,
                          uv_membership membership);

/**
 * As `uv_udp_set_membership`, for datagrams from one source only.
 */
UV_EXTERN
int uv_udp_set_source_membership(uv_udp_t *handle,
                                 const char *multicast_addr,
                                 const char *interface_addr,
                                 const char *source_addr,
                                 uv_membership membership);

/**
 * Sets whether this host receives the handle's own multicast datagrams.
 */
UV_EXTERN int uv_udp_set_multicast_loop(uv_udp_t *handle, int on);

/**
 * Sets how many hops multicast datagrams may make: up to 255, or -1 for the default.
 */
UV_EXTERN int uv_udp_set_multicast_ttl(uv_udp_t *handle, int ttl);

/**
 * Sets the interface that multicast datagrams leave by: an IPv4 address, `::%name`, or NULL for
 * the default.
 */
UV_EXTERN int uv_udp_set_multicast_interface(uv_udp_t *handle, const char *interface_addr);

/**
 * Sets whether the handle may send to broadcast addresses.
 */
UV_EXTERN int uv_udp_set_broadcast(uv_udp_t *handle, int on);

/**
 * Sets how many hops other datagrams may make, from 1 to 255.
 */
UV_EXTERN int uv_udp_set_ttl(uv_udp_t *handle, int ttl);

/**
 * Receives datagrams until `uv_udp_recv_stop`. A handle with no socket is bound to any IPv4 port.
 * Returns `UV_EALREADY` if already receiving.
 */
UV_EXTERN int uv_udp_recv_start(uv_udp_t *handle, uv_alloc_cb alloc_cb, uv_udp_recv_cb recv_cb);

/**
 * Stops receiving. In the middle of a batch, the rest is kept for the next `uv_udp_recv_start`, and
 * only the `UV_UDP_MMSG_FREE` callback still comes.
 */
UV_EXTERN int uv_udp_recv_stop(uv_udp_t *handle);

/**
 * Returns 1 if the handle was initialised with `UV_UDP_RECVMMSG`.
 */
UV_EXTERN int uv_udp_using_recvmmsg(const uv_udp_t *handle);

/**
 * Sends the buffers as one datagram, and then calls `send_cb`, which may be NULL. `addr` must be
 * NULL just if the handle is connected. A handle with no socket is bound to any port.
 *
 * # Safety
 * `bufs` must have `nbufs` elements.
 */
UV_EXTERN
int uv_udp_send(uv_udp_send_t *req,
                uv_udp_t *handle,
                const uv_buf_t *bufs,
                unsigned int nbufs,
                const struct sockaddr *addr,
                uv_udp_send_cb send_cb);

/**
 * As `uv_udp_send`, but at once. Returns the datagram's length, or `UV_EAGAIN` if it would wait.
 *
 * # Safety
 * `bufs` must have `nbufs` elements.
 */
UV_EXTERN int uv_udp_try_send(uv_udp_t *handle, const uv_buf_t *bufs, unsigned int nbufs, const struct sockaddr *addr);

/**
 * Sends up to `count` datagrams at once from a handle that has a socket. Returns how many went, or
 * the error of the first. `flags` must be 0.
 *
 * # Safety
 * The three arrays must have `count` elements, and `bufs[i]` must have `nbufs[i]`.
 */
UV_EXTERN
int uv_udp_try_send2(uv_udp_t *handle,
                     unsigned int count,
                     uv_buf_t **bufs,
                     unsigned int *nbufs,
                     struct sockaddr **addrs,
                     unsigned int flags);

/**
 * Returns `handle->send_queue_size`.
 */
UV_EXTERN size_t uv_udp_get_send_queue_size(const uv_udp_t *handle);

/**
 * Returns `handle->send_queue_count`.
 */
UV_EXTERN size_t uv_udp_get_send_queue_count(const uv_udp_t *handle);

/**
 * Returns the size of a type of request, or `SIZE_MAX` if there is no such type.
 */
UV_EXTERN size_t uv_req_size(uv_req_type type);

/**
 * Fills in `req->statbuf` for the file that `path` leads to, and points `req->ptr` at it.
 */
UV_EXTERN int uv_fs_stat(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/**
 * As `uv_fs_stat`, but describes a symbolic link itself.
 */
UV_EXTERN int uv_fs_lstat(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/**
 * As `uv_fs_stat`, for an open file.
 */
UV_EXTERN int uv_fs_fstat(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);

/**
 * Points `req->ptr` at a `uv_statfs_t` for the file system that holds `path`.
 */
UV_EXTERN int uv_fs_statfs(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/**
 * Checks that the real user may use a file in `mode`: `F_OK`, or any of `R_OK`, `W_OK` and `X_OK`.
 */
UV_EXTERN int uv_fs_access(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb);

/**
 * Sets a file's permissions.
 */
UV_EXTERN int uv_fs_chmod(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb);

/**
 * As `uv_fs_chmod`, for an open file.
 */
UV_EXTERN int uv_fs_fchmod(uv_loop_t *loop, uv_fs_t *req, uv_file file, int mode, uv_fs_cb cb);

/**
 * Sets a file's owner and group; -1 leaves either as it is.
 */
UV_EXTERN int uv_fs_chown(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_uid_t uid, uv_gid_t gid, uv_fs_cb cb);

/**
 * As `uv_fs_chown`, but changes a symbolic link itself.
 */
UV_EXTERN int uv_fs_lchown(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_uid_t uid, uv_gid_t gid, uv_fs_cb cb);

/**
 * As `uv_fs_chown`, for an open file.
 */
UV_EXTERN int uv_fs_fchown(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_uid_t uid, uv_gid_t gid, uv_fs_cb cb);

/**
 * Sets when a file was last read and last modified, in seconds since 1970. Either may be
 * `UV_FS_UTIME_NOW` or `UV_FS_UTIME_OMIT`.
 */
UV_EXTERN int uv_fs_utime(uv_loop_t *loop, uv_fs_t *req, const char *path, double atime, double mtime, uv_fs_cb cb);

/**
 * As `uv_fs_utime`, but changes a symbolic link itself.
 */
UV_EXTERN int uv_fs_lutime(uv_loop_t *loop, uv_fs_t *req, const char *path, double atime, double mtime, uv_fs_cb cb);

/**
 * As `uv_fs_utime`, for an open file.
 */
UV_EXTERN int uv_fs_futime(uv_loop_t *loop, uv_fs_t *req, uv_file file, double atime, double mtime, uv_fs_cb cb);

/**
 * Opens a file as open(2) does, always close-on-exec. The result is the descriptor.
 */
UV_EXTERN int uv_fs_open(uv_loop_t *loop, uv_fs_t *req, const char *path, int flags, int mode, uv_fs_cb cb);

/**
 * Makes and opens a new file, named as `tpl` is but for the `XXXXXX` that must end it. The result
 * is the descriptor, and `req->path` is the name, or empty on failure.
 */
UV_EXTERN int uv_fs_mkstemp(uv_loop_t *loop, uv_fs_t *req, const char *tpl, uv_fs_cb cb);

/**
 * Closes a descriptor.
 */
UV_EXTERN int uv_fs_close(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);

/**
 * Reads once into `bufs`, at `offset` or, if that is -1, at the file's position. The result is the
 * number of bytes, which is 0 at the end of the file and may be less than there was room for.
 *
 * # Safety
 * `bufs` must have `nbufs` elements. The array is copied; its memory must outlive the request.
 */
UV_EXTERN
int uv_fs_read(uv_loop_t *loop,
               uv_fs_t *req,
               uv_file file,
               const uv_buf_t *bufs,
               unsigned int nbufs,
               int64_t offset,
               uv_fs_cb cb);

/**
 * Writes all of `bufs`, at `offset` or, if that is -1, at the file's position. The result is the
 * number of bytes, which is short only if an error followed them. With no `cb`, more bytes than the
 * return value can count are refused with `UV_EINVAL`.
 *
 * # Safety
 * `bufs` must have `nbufs` elements. The array is copied; its memory must outlive the request.
 */
UV_EXTERN
int uv_fs_write(uv_loop_t *loop,
                uv_fs_t *req,
                uv_file file,
                const uv_buf_t *bufs,
                unsigned int nbufs,
                int64_t offset,
                uv_fs_cb cb);

/**
 * Cuts or extends a file to `offset` bytes.
 */
UV_EXTERN int uv_fs_ftruncate(uv_loop_t *loop, uv_fs_t *req, uv_file file, int64_t offset, uv_fs_cb cb);

/**
 * Waits until a file's contents and attributes are on its storage.
 */
UV_EXTERN int uv_fs_fsync(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);

/**
 * As `uv_fs_fsync`, but leaves out attributes that reading the contents does not need.
 */
UV_EXTERN int uv_fs_fdatasync(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);

/**
 * Copies a file's contents and permissions to `new_path`, replacing what is there. `flags` is a set
 * of `UV_FS_COPYFILE_*`. A copy that fails half-way is removed; copying a file onto itself does
 * nothing.
 */
UV_EXTERN
int uv_fs_copyfile(uv_loop_t *loop,
                   uv_fs_t *req,
                   const char *path,
                   const char *new_path,
                   int flags,
                   uv_fs_cb cb);

/**
 * Makes a directory.
 */
UV_EXTERN int uv_fs_mkdir(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb);

/**
 * Makes a new directory, named as `tpl` is but for the `XXXXXX` that must end it. `req->path` is
 * the name.
 */
UV_EXTERN int uv_fs_mkdtemp(uv_loop_t *loop, uv_fs_t *req, const char *tpl, uv_fs_cb cb);

/**
 * Removes an empty directory.
 */
UV_EXTERN int uv_fs_rmdir(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/**
 * Opens a directory, and points `req->ptr` at a `uv_dir_t` that lives until `uv_fs_closedir`.
 */
UV_EXTERN int uv_fs_opendir(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/**
 * Reads the next entries, other than `.` and `..`, into `dir->dirents`. The result is their number,
 * and 0 at the end. The names live until `uv_fs_req_cleanup`, which must come before
 * `uv_fs_closedir`.
 */
UV_EXTERN int uv_fs_readdir(uv_loop_t *loop, uv_fs_t *req, uv_dir_t *dir, uv_fs_cb cb);

/**
 * Closes and frees a directory that `uv_fs_opendir` has opened.
 */
UV_EXTERN int uv_fs_closedir(uv_loop_t *loop, uv_fs_t *req, uv_dir_t *dir, uv_fs_cb cb);

/**
 * Removes a name of a file that is no directory.
 */
UV_EXTERN int uv_fs_unlink(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/**
 * Moves a file to `new_path`, replacing what is there.
 */
UV_EXTERN int uv_fs_rename(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path, uv_fs_cb cb);

/**
 * Gives the file at `path` a second name.
 */
UV_EXTERN int uv_fs_link(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path, uv_fs_cb cb);

/**
 * Makes a symbolic link at `new_path` that holds `path`. The flags mean nothing on Linux.
 */
UV_EXTERN
int uv_fs_symlink(uv_loop_t *loop,
                  uv_fs_t *req,
                  const char *path,
                  const char *new_path,
                  int flags,
                  uv_fs_cb cb);

/**
 * Points `req->ptr` at the string that a symbolic link holds.
 */
UV_EXTERN int uv_fs_readlink(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/**
 * Points `req->ptr` at the absolute form of `path`, with no links, `.` or `..` in it.
 */
UV_EXTERN int uv_fs_realpath(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/**
 * Lists a directory, but for `.` and `..`, in the byte order of the names. The result is the number
 * of entries, which `uv_fs_scandir_next` yields. `flags` is unused.
 */
UV_EXTERN int uv_fs_scandir(uv_loop_t *loop, uv_fs_t *req, const char *path, int flags, uv_fs_cb cb);

/**
 * Stores the next entry that `uv_fs_scandir` has found, whose name is valid until the next call.
 * Returns `UV_EOF` after the last, or the request's error if it failed.
 */
UV_EXTERN int uv_fs_scandir_next(uv_fs_t *req, uv_dirent_t *ent);

/**
 * Frees what a finished request holds: its paths, and whatever `req->ptr` leads to except an open
 * directory. It may be called again, and with NULL.
 */
UV_EXTERN void uv_fs_req_cleanup(uv_fs_t *req);

/**
 * Returns `req->fs_type`.
 */
UV_EXTERN uv_fs_type uv_fs_get_type(const uv_fs_t *req);

/**
 * Returns `req->result`.
 */
UV_EXTERN ssize_t uv_fs_get_result(const uv_fs_t *req);

/**
 * Returns the `errno` with which the request failed.
 */
UV_EXTERN int uv_fs_get_system_error(const uv_fs_t *req);

/**
 * Returns `req->ptr`.
 */
UV_EXTERN void *uv_fs_get_ptr(const uv_fs_t *req);

/**
 * Returns `req->path`.
 */
UV_EXTERN const char *uv_fs_get_path(const uv_fs_t *req);

/**
 * Returns `&req->statbuf`.
 */
UV_EXTERN uv_stat_t *uv_fs_get_statbuf(uv_fs_t *req);

/**
 * Copies up to `length` bytes from `in_offset` in `in_fd`, whose position stays, to `out_fd`. The
 * result is their number, which is short at the input's end, before an error, and at about 2 GiB.
 */
UV_EXTERN
int uv_fs_sendfile(uv_loop_t *loop,
                   uv_fs_t *req,
                   uv_file out_fd,
                   uv_file in_fd,
                   int64_t in_offset,
                   size_t length,
                   uv_fs_cb cb);

/**
 * Looks up addresses as getaddrinfo(3) does; one of `node` and `service` may be NULL. `node` is
 * UTF-8, and gets IDNA's encoding; if it is empty, invalid or too long, the call returns
 * `UV_EINVAL`. With no callback the call waits, and leaves the list in `req->addrinfo`.
 */
UV_EXTERN
int uv_getaddrinfo(uv_loop_t *loop,
                   uv_getaddrinfo_t *req,
                   uv_getaddrinfo_cb getaddrinfo_cb,
                   const char *node,
                   const char *service,
                   const struct addrinfo *hints);

/**
 * Frees a list of addresses.
 *
 * # Safety
 * `ai` must be NULL or a list from `uv_getaddrinfo`, and must not be used afterwards.
 */
UV_EXTERN void uv_freeaddrinfo(struct addrinfo *ai);

/**
 * Looks up the names of an IPv4 or IPv6 address as getnameinfo(3) does. With no callback the call
 * waits, and leaves them in `req->host` and `req->service`.
 *
 * # Safety
 * Unless NULL, `addr` must be as long as its family says.
 */
UV_EXTERN
int uv_getnameinfo(uv_loop_t *loop,
                   uv_getnameinfo_t *req,
                   uv_getnameinfo_cb getnameinfo_cb,
                   const struct sockaddr *addr,
                   int flags);

/**
 * Fills `buf` with random bytes from the kernel: on the pool, or with no `cb` at once, needing
 * neither `loop` nor `req`. `flags` must be 0. Returns `UV_E2BIG` for 2 GiB or more.
 */
UV_EXTERN
int uv_random(uv_loop_t *loop,
              uv_random_t *req,
              void *buf,
              size_t buflen,
              unsigned int flags,
              uv_random_cb cb);

/**
 * Runs `work_cb` on the thread pool, and then `after_work_cb`, which may be NULL, on the loop.
 * Returns `UV_EINVAL` without a `work_cb`, and an error if there is no memory or no thread at all.
 */
UV_EXTERN int uv_queue_work(uv_loop_t *loop, uv_work_t *req, uv_work_cb work_cb, uv_after_work_cb after_work_cb);

/**
 * Cancels a file, name, random or work request that has not started; its callback then comes with
 * `UV_ECANCELED` (`UV_EAI_CANCELED` for names). Returns `UV_EBUSY` if it has started or finished,
 * and `UV_EINVAL` for other requests.
 */
UV_EXTERN int uv_cancel(uv_req_t *req);

/**
 * Waits for the pool's jobs, ends its threads and frees what the library holds outside any loop.
 * Call nothing else afterwards. The waiting also happens when the library is unloaded.
 */
UV_EXTERN void uv_library_shutdown(void);

/** The fields that every handle starts with. */
#define UV_HANDLE_FIELDS \
  void *data; \
  uv_loop_t *loop; \
  uv_handle_type type; \
  uv_close_cb close_cb; \
  struct uv__queue handle_queue; \
  void *u[4]; \
  uv_handle_t *next_closing; \
  unsigned int flags;

/** Room for a handle of any type. */
union uv_any_handle {
  uv_async_t async;
  uv_check_t check;
  uv_fs_event_t fs_event;
  uv_fs_poll_t fs_poll;
  uv_handle_t handle;
  uv_idle_t idle;
  uv_pipe_t pipe;
  uv_poll_t poll;
  uv_prepare_t prepare;
  uv_process_t process;
  uv_stream_t stream;
  uv_tcp_t tcp;
  uv_timer_t timer;
  uv_tty_t tty;
  uv_udp_t udp;
  uv_signal_t signal;
};

/** Room for a request of any type. */
union uv_any_req {
  uv_req_t req;
  uv_connect_t connect;
  uv_write_t write;
  uv_shutdown_t shutdown;
  uv_udp_send_t udp_send;
  uv_fs_t fs;
  uv_work_t work;
  uv_getaddrinfo_t getaddrinfo;
  uv_getnameinfo_t getnameinfo;
  uv_random_t random;
};

/* Programs test for this option with #ifdef. */
#define UV_LOOP_USE_IO_URING_SQPOLL UV_LOOP_USE_IO_URING_SQPOLL

#ifdef __cplusplus
}

extern "C++" {
/** C++ does not convert an int to an enum, and programs pass one. */
inline int uv_tty_set_mode(uv_tty_t *handle, int mode) {
  return uv_tty_set_mode(handle, static_cast<uv_tty_mode_t>(mode));
}
}
#endif

#endif
