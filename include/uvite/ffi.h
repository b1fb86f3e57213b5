/* All of uv.h and uvite.h, for `ffi.cdef` in Python's cffi and in LuaJIT. Those two headers say
 * what each declaration means.
 * Generated from the Rust source by `make headers`. Do not edit. */

/* What differs between processors. Installing for aarch64 puts the marked values in. */
enum {
  UVITE_MUTEX_WORDS = 5, /* aarch64: 6 */
  UV_FS_O_DIRECT = 0x4000, /* aarch64: 0x10000 */
  UV_FS_O_DIRECTORY = 0x10000, /* aarch64: 0x4000 */
  UV_FS_O_NOFOLLOW = 0x20000, /* aarch64: 0x8000 */
};

/* What the API takes from the C library. */

typedef struct _IO_FILE FILE;
typedef struct dirent uv__dirent_t;
typedef int pid_t;
typedef unsigned int uid_t;
typedef unsigned int gid_t;
typedef unsigned int mode_t;
typedef long off_t;
typedef unsigned long pthread_t;
typedef unsigned int pthread_key_t;
typedef int pthread_once_t;
typedef struct { long words[UVITE_MUTEX_WORDS]; } pthread_mutex_t;
typedef struct { long words[7]; } pthread_rwlock_t;
typedef struct { long words[6]; } pthread_cond_t;
typedef struct { long words[4]; } pthread_barrier_t;
typedef struct { long words[4]; } sem_t;

struct in_addr {
  uint32_t s_addr;
};

struct in6_addr {
  union {
    uint8_t s6_addr[16];
    uint32_t s6_addr32[4];
  };
};

struct sockaddr {
  uint16_t sa_family;
  char sa_data[14];
};

struct sockaddr_in {
  uint16_t sin_family;
  uint16_t sin_port;
  struct in_addr sin_addr;
  uint8_t sin_zero[8];
};

struct sockaddr_in6 {
  uint16_t sin6_family;
  uint16_t sin6_port;
  uint32_t sin6_flowinfo;
  struct in6_addr sin6_addr;
  uint32_t sin6_scope_id;
};

struct sockaddr_storage {
  uint16_t ss_family;
  char __ss_padding[118];
  unsigned long __ss_align;
};

struct addrinfo {
  int ai_flags;
  int ai_family;
  int ai_socktype;
  int ai_protocol;
  uint32_t ai_addrlen;
  struct sockaddr *ai_addr;
  char *ai_canonname;
  struct addrinfo *ai_next;
};

/* A port in an address is in network order. */
uint16_t htons(uint16_t host_order);
uint16_t ntohs(uint16_t network_order);

enum {
  AF_UNSPEC = 0,
  AF_UNIX = 1,
  AF_INET = 2,
  AF_INET6 = 10,
  SOCK_STREAM = 1,
  SOCK_DGRAM = 2,
  SIGHUP = 1,
  SIGINT = 2,
  SIGQUIT = 3,
  SIGKILL = 9,
  SIGUSR1 = 10,
  SIGUSR2 = 12,
  SIGPIPE = 13,
  SIGTERM = 15,
  SIGPROF = 27,
  SIGWINCH = 28,
};

/* uv/unix.h */

enum {
  UV_FS_O_APPEND = 0x400,
  UV_FS_O_CREAT = 0x40,
  UV_FS_O_DSYNC = 0x1000,
  UV_FS_O_EXCL = 0x80,
  UV_FS_O_EXLOCK = 0,
  UV_FS_O_FILEMAP = 0,
  UV_FS_O_NOATIME = 0x40000,
  UV_FS_O_NOCTTY = 0x100,
  UV_FS_O_NONBLOCK = 0x800,
  UV_FS_O_RANDOM = 0,
  UV_FS_O_RDONLY = 0,
  UV_FS_O_RDWR = 2,
  UV_FS_O_SEQUENTIAL = 0,
  UV_FS_O_SHORT_LIVED = 0,
  UV_FS_O_SYMLINK = 0,
  UV_FS_O_SYNC = 0x101000,
  UV_FS_O_TEMPORARY = 0,
  UV_FS_O_TRUNC = 0x200,
  UV_FS_O_WRONLY = 1,
  UV_IF_NAMESIZE = 17,
  UV_MAXHOSTNAMESIZE = 65,
};

/* uv.h */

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

enum {
  UV_PRIORITY_LOW = 19,
  UV_PRIORITY_BELOW_NORMAL = 10,
  UV_PRIORITY_NORMAL = 0,
  UV_PRIORITY_ABOVE_NORMAL = -7,
  UV_PRIORITY_HIGH = -14,
  UV_PRIORITY_HIGHEST = -20,
  UV_FS_COPYFILE_EXCL = 1,
  UV_FS_COPYFILE_FICLONE = 2,
  UV_FS_COPYFILE_FICLONE_FORCE = 4,
  UV_FS_SYMLINK_DIR = 1,
  UV_FS_SYMLINK_JUNCTION = 2,
};

enum uv_fs_event {
  UV_RENAME = 1,
  UV_CHANGE = 2,
};

enum uv_fs_event_flags {
  UV_FS_EVENT_WATCH_ENTRY = 1,
  UV_FS_EVENT_STAT = 2,
  UV_FS_EVENT_RECURSIVE = 4,
};

enum {
  UV_PIPE_NO_TRUNCATE = 1,
};

enum {
  UV_THREAD_PRIORITY_HIGHEST = 2,
  UV_THREAD_PRIORITY_ABOVE_NORMAL = 1,
  UV_THREAD_PRIORITY_NORMAL = 0,
  UV_THREAD_PRIORITY_BELOW_NORMAL = -1,
  UV_THREAD_PRIORITY_LOWEST = -2,
};

typedef enum {
  UV_CLOCK_MONOTONIC,
  UV_CLOCK_REALTIME,
} uv_clock_id;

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

typedef enum {
  UV_LOOP_BLOCK_SIGNAL = 0,
  UV_METRICS_IDLE_TIME,
  UV_LOOP_USE_IO_URING_SQPOLL,
} uv_loop_option;

typedef enum {
  UV_LEAVE_GROUP = 0,
  UV_JOIN_GROUP,
} uv_membership;

enum uv_poll_event {
  UV_READABLE = 1,
  UV_WRITABLE = 2,
  UV_DISCONNECT = 4,
  UV_PRIORITIZED = 8,
};

enum uv_process_flags {
  UV_PROCESS_SETUID = 1,
  UV_PROCESS_SETGID = 2,
  UV_PROCESS_WINDOWS_VERBATIM_ARGUMENTS = 4,
  UV_PROCESS_DETACHED = 8,
  UV_PROCESS_WINDOWS_HIDE = 16,
  UV_PROCESS_WINDOWS_HIDE_CONSOLE = 32,
  UV_PROCESS_WINDOWS_HIDE_GUI = 64,
  UV_PROCESS_WINDOWS_FILE_PATH_EXACT_NAME = 128,
};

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

typedef enum {
  UV_RUN_DEFAULT = 0,
  UV_RUN_ONCE,
  UV_RUN_NOWAIT,
} uv_run_mode;

typedef enum {
  UV_IGNORE = 0,
  UV_CREATE_PIPE = 1,
  UV_INHERIT_FD = 2,
  UV_INHERIT_STREAM = 4,
  UV_READABLE_PIPE = 16,
  UV_WRITABLE_PIPE = 32,
  UV_NONBLOCK_PIPE = 64,
  UV_OVERLAPPED_PIPE = UV_NONBLOCK_PIPE,
} uv_stdio_flags;

enum uv_tcp_flags {
  UV_TCP_IPV6ONLY = 1,
  UV_TCP_REUSEPORT = 2,
};

typedef enum {
  UV_THREAD_NO_FLAGS = 0,
  UV_THREAD_HAS_STACK_SIZE = 1,
} uv_thread_create_flags;

typedef enum {
  UV_TTY_MODE_NORMAL,
  UV_TTY_MODE_RAW,
  UV_TTY_MODE_IO,
  UV_TTY_MODE_RAW_VT,
} uv_tty_mode_t;

typedef enum {
  UV_TTY_SUPPORTED,
  UV_TTY_UNSUPPORTED,
} uv_tty_vtermstate_t;

enum uv_udp_flags {
  UV_UDP_IPV6ONLY = 1,
  UV_UDP_PARTIAL = 2,
  UV_UDP_REUSEADDR = 4,
  UV_UDP_MMSG_CHUNK = 8,
  UV_UDP_MMSG_FREE = 16,
  UV_UDP_LINUX_RECVERR = 32,
  UV_UDP_REUSEPORT = 64,
  UV_UDP_RECVMMSG = 256,
};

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

struct uv_buf_t {
  char *base;
  size_t len;
};

typedef void *(*uv_malloc_func)(size_t size);

typedef void *(*uv_realloc_func)(void *ptr, size_t size);

typedef void *(*uv_calloc_func)(size_t count, size_t size);

typedef void (*uv_free_func)(void *ptr);

struct uv_passwd_s {
  char *username;
  unsigned long uid;
  unsigned long gid;
  char *shell;
  char *homedir;
};

typedef uid_t uv_uid_t;

struct uv_group_s {
  char *groupname;
  unsigned long gid;
  char **members;
};

typedef struct {
  int64_t tv_sec;
  int32_t tv_nsec;
} uv_timespec64_t;

typedef struct {
  int64_t tv_sec;
  int32_t tv_usec;
} uv_timeval64_t;

struct uv_cpu_times_s {
  uint64_t user;
  uint64_t nice;
  uint64_t sys;
  uint64_t idle;
  uint64_t irq;
};

struct uv_cpu_info_s {
  const char *model;
  int speed;
  struct uv_cpu_times_s cpu_times;
};

struct uv_utsname_s {
  char sysname[256];
  char release[256];
  char version[256];
  char machine[256];
};

union uv__interface_ip {
  struct sockaddr_in address4;
  struct sockaddr_in6 address6;
};

union uv__interface_netmask {
  struct sockaddr_in netmask4;
  struct sockaddr_in6 netmask6;
};

struct uv_interface_address_s {
  char *name;
  char phys_addr[6];
  int is_internal;
  union uv__interface_ip address;
  union uv__interface_netmask netmask;
};

typedef int uv_file;

typedef int uv_os_sock_t;

typedef int uv_os_fd_t;

struct uv_env_item_s {
  char *name;
  char *value;
};

typedef struct {
  void *handle;
  char *errmsg;
} uv_lib_t;

typedef struct {
  long tv_sec;
  long tv_usec;
} uv_timeval_t;

typedef struct {
  uv_timeval_t ru_utime;
  uv_timeval_t ru_stime;
  uint64_t ru_maxrss;
  uint64_t ru_ixrss;
  uint64_t ru_idrss;
  uint64_t ru_isrss;
  uint64_t ru_minflt;
  uint64_t ru_majflt;
  uint64_t ru_nswap;
  uint64_t ru_inblock;
  uint64_t ru_oublock;
  uint64_t ru_msgsnd;
  uint64_t ru_msgrcv;
  uint64_t ru_nsignals;
  uint64_t ru_nvcsw;
  uint64_t ru_nivcsw;
} uv_rusage_t;

typedef pid_t uv_pid_t;

typedef pthread_t uv_thread_t;

typedef pthread_barrier_t uv_barrier_t;

typedef pthread_cond_t uv_cond_t;

typedef pthread_mutex_t uv_mutex_t;

typedef pthread_key_t uv_key_t;

typedef pthread_once_t uv_once_t;

typedef pthread_rwlock_t uv_rwlock_t;

typedef sem_t uv_sem_t;

typedef void (*uv_thread_cb)(void *arg);

struct uv_thread_options_s {
  unsigned int flags;
  size_t stack_size;
};

typedef void (*uv_close_cb)(uv_handle_t *handle);

struct uv_handle_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
};

struct uv_active_reqs_s {
  unsigned int count;
};

struct uv_loop_s {
  void *data;
  unsigned int active_handles;
  void *handle_queue[2];
  uv_active_reqs_t active_reqs;
  void *internal_fields;
  unsigned int stop_flag;
  unsigned long flags;
  int backend_fd;
  void *loop_private[92];
  pthread_mutex_t padding;
};

struct uv_metrics_s {
  uint64_t loop_count;
  uint64_t events;
  uint64_t events_waiting;
  uint64_t *reserved[13];
};

struct uv_req_s {
  void *data;
  uv_req_type type;
  void *reserved[6];
};

typedef void (*uv_walk_cb)(uv_handle_t *handle, void *arg);

typedef void (*uv_async_cb)(uv_async_t *handle);

struct uv_async_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  uv_async_cb async_cb;
  void *async_private[3];
};

struct uv_idle_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  void *hook_private[3];
};

typedef void (*uv_idle_cb)(uv_idle_t *handle);

struct uv_prepare_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  void *hook_private[3];
};

typedef void (*uv_prepare_cb)(uv_prepare_t *handle);

struct uv_check_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  void *hook_private[3];
};

typedef void (*uv_check_cb)(uv_check_t *handle);

typedef void (*uv_fs_event_cb)(uv_fs_event_t *handle, const char *filename, int events, int status);

struct uv_fs_event_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  const char *path;
  uv_fs_event_cb cb;
  void *fs_event_private[3];
};

struct uv_fs_poll_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  void *fs_poll_private[1];
};

typedef struct {
  long tv_sec;
  long tv_nsec;
} uv_timespec_t;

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

typedef void (*uv_fs_poll_cb)(uv_fs_poll_t *handle, int status, const uv_stat_t *prev, const uv_stat_t *curr);

typedef void (*uv_alloc_cb)(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buf);

typedef void (*uv_read_cb)(uv_stream_t *stream, ssize_t nread, const uv_buf_t *buf);

struct uv__io_s {
  void *watcher_private[6];
  int fd;
};

struct uv_pipe_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  size_t write_queue_size;
  uv_alloc_cb alloc_cb;
  uv_read_cb read_cb;
  uv_connect_t *connect_req;
  uv_shutdown_t *shutdown_req;
  struct uv__io_s io_watcher;
  void *stream_private[7];
  int ipc;
  const char *pipe_fname;
};

typedef void (*uv_shutdown_cb)(uv_shutdown_t *req, int status);

struct uv_shutdown_s {
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_stream_t *handle;
  uv_shutdown_cb cb;
};

struct uv_stream_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  size_t write_queue_size;
  uv_alloc_cb alloc_cb;
  uv_read_cb read_cb;
  uv_connect_t *connect_req;
  uv_shutdown_t *shutdown_req;
  struct uv__io_s io_watcher;
  void *stream_private[7];
};

typedef void (*uv_connect_cb)(uv_connect_t *req, int status);

struct uv_connect_s {
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_connect_cb cb;
  uv_stream_t *handle;
  void *connect_private[2];
};

typedef void (*uv_poll_cb)(uv_poll_t *handle, int status, int events);

struct uv_poll_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  uv_poll_cb poll_cb;
  struct uv__io_s io_watcher;
};

typedef void (*uv_exit_cb)(uv_process_t *process, int64_t exit_status, int term_signal);

typedef gid_t uv_gid_t;

struct uv_process_options_s {
  uv_exit_cb exit_cb;
  const char *file;
  char **args;
  char **env;
  const char *cwd;
  unsigned int flags;
  int stdio_count;
  uv_stdio_container_t *stdio;
  uv_uid_t uid;
  uv_gid_t gid;
};

union uv__stdio_data {
  uv_stream_t *stream;
  int fd;
};

struct uv_stdio_container_s {
  uv_stdio_flags flags;
  union uv__stdio_data data;
};

struct uv_process_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  uv_exit_cb exit_cb;
  int pid;
  void *process_private[3];
};

typedef void (*uv_signal_cb)(uv_signal_t *handle, int signum);

struct uv_signal_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  uv_signal_cb signal_cb;
  int signum;
  void *signal_private[5];
};

typedef void (*uv_connection_cb)(uv_stream_t *server, int status);

typedef void (*uv_write_cb)(uv_write_t *req, int status);

struct uv_write_s {
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_write_cb cb;
  uv_stream_t *send_handle;
  uv_stream_t *handle;
  void *write_private[13];
};

struct uv_tcp_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  size_t write_queue_size;
  uv_alloc_cb alloc_cb;
  uv_read_cb read_cb;
  uv_connect_t *connect_req;
  uv_shutdown_t *shutdown_req;
  struct uv__io_s io_watcher;
  void *stream_private[7];
};

typedef void (*uv_timer_cb)(uv_timer_t *handle);

struct uv_timer_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  uv_timer_cb timer_cb;
  void *alarm_private[3];
  uint64_t timeout;
  uint64_t repeat;
  void *timer_private[1];
};

struct uv_tty_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  size_t write_queue_size;
  uv_alloc_cb alloc_cb;
  uv_read_cb read_cb;
  uv_connect_t *connect_req;
  uv_shutdown_t *shutdown_req;
  struct uv__io_s io_watcher;
  void *stream_private[7];
  void *tty_private[8];
};

typedef void (*uv_udp_recv_cb)(uv_udp_t *handle,
                               ssize_t nread,
                               const uv_buf_t *buf,
                               const struct sockaddr *addr,
                               unsigned int flags);

struct uv_udp_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  size_t send_queue_size;
  size_t send_queue_count;
  uv_alloc_cb alloc_cb;
  uv_udp_recv_cb recv_cb;
  struct uv__io_s io_watcher;
  void *udp_private[4];
};

typedef void (*uv_udp_send_cb)(uv_udp_send_t *req, int status);

struct uv_udp_send_s {
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_udp_t *handle;
  uv_udp_send_cb cb;
  void *udp_send_private[30];
};

typedef void (*uv_fs_cb)(uv_fs_t *req);

struct uv_fs_s {
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_fs_type fs_type;
  uv_loop_t *loop;
  uv_fs_cb cb;
  ssize_t result;
  void *ptr;
  const char *path;
  uv_stat_t statbuf;
  const char *new_path;
  uv_file file;
  int owns_paths;
  void *perform[1];
  uv_buf_t *bufs;
  void *bufs_private[9];
  void *fs_private[8];
};

struct uv_dir_s {
  uv_dirent_t *dirents;
  size_t nentries;
  void *reserved[4];
  void *dir_private[1];
};

struct uv_dirent_s {
  const char *name;
  uv_dirent_type_t type;
};

typedef void (*uv_getaddrinfo_cb)(uv_getaddrinfo_t *req, int status, struct addrinfo *res);

struct uv_getaddrinfo_s {
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_loop_t *loop;
  void *getaddrinfo_private[9];
  struct addrinfo *addrinfo;
  int retcode;
};

typedef void (*uv_getnameinfo_cb)(uv_getnameinfo_t *req, int status, const char *hostname, const char *service);

struct uv_getnameinfo_s {
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_loop_t *loop;
  void *getnameinfo_private[22];
  int flags;
  char host[1025];
  char service[32];
  int retcode;
};

typedef void (*uv_random_cb)(uv_random_t *req, int status, void *buf, size_t buflen);

struct uv_random_s {
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_loop_t *loop;
  int status;
  void *buf;
  size_t buflen;
  uv_random_cb cb;
  void *random_private[5];
};

typedef void (*uv_work_cb)(uv_work_t *req);

typedef void (*uv_after_work_cb)(uv_work_t *req, int status);

struct uv_work_s {
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_loop_t *loop;
  uv_work_cb work_cb;
  uv_after_work_cb after_work_cb;
  void *work_private[5];
};

const char *uv_handle_type_name(uv_handle_type type);
const char *uv_req_type_name(uv_req_type type);
uv_buf_t uv_buf_init(char *base, unsigned int len);
int uv_replace_allocator(uv_malloc_func malloc_func,
                         uv_realloc_func realloc_func,
                         uv_calloc_func calloc_func,
                         uv_free_func free_func);
const char *uv_strerror(int err);
const char *uv_err_name(int err);
char *uv_strerror_r(int err, char *buf, size_t buflen);
char *uv_err_name_r(int err, char *buf, size_t buflen);
int uv_translate_sys_error(int sys_errno);
int uv_os_get_passwd(uv_passwd_t *pwd);
int uv_os_get_passwd2(uv_passwd_t *pwd, uv_uid_t uid);
void uv_os_free_passwd(uv_passwd_t *pwd);
int uv_os_get_group(uv_group_t *grp, uv_uid_t gid);
void uv_os_free_group(uv_group_t *grp);
uint64_t uv_hrtime(void);
int uv_clock_gettime(uv_clock_id clock_id, uv_timespec64_t *ts);
int uv_gettimeofday(uv_timeval64_t *tv);
int uv_uptime(double *uptime);
void uv_sleep(unsigned int msec);
int uv_cpu_info(uv_cpu_info_t **cpu_infos, int *count);
void uv_free_cpu_info(uv_cpu_info_t *cpu_infos, int count);
unsigned int uv_available_parallelism(void);
void uv_loadavg(double *avg);
int uv_os_uname(uv_utsname_t *buffer);
int uv_os_gethostname(char *buffer, size_t *size);
uint64_t uv_get_free_memory(void);
uint64_t uv_get_total_memory(void);
uint64_t uv_get_constrained_memory(void);
uint64_t uv_get_available_memory(void);
int uv_ip4_addr(const char *ip, int port, struct sockaddr_in *addr);
int uv_ip6_addr(const char *ip, int port, struct sockaddr_in6 *addr);
int uv_ip4_name(const struct sockaddr_in *src, char *dst, size_t size);
int uv_ip6_name(const struct sockaddr_in6 *src, char *dst, size_t size);
int uv_ip_name(const struct sockaddr *src, char *dst, size_t size);
int uv_inet_ntop(int af, const void *src, char *dst, size_t size);
int uv_inet_pton(int af, const char *src, void *dst);
int uv_interface_addresses(uv_interface_address_t **addresses, int *count);
void uv_free_interface_addresses(uv_interface_address_t *addresses, int count);
int uv_if_indextoname(unsigned int ifindex, char *buffer, size_t *size);
int uv_if_indextoiid(unsigned int ifindex, char *buffer, size_t *size);
uv_handle_type uv_guess_handle(uv_file file);
int uv_pipe(uv_file *fds, int read_flags, int write_flags);
int uv_socketpair(int type, int protocol, uv_os_sock_t *socket_vector, int flags0, int flags1);
uv_os_fd_t uv_get_osfhandle(int fd);
int uv_open_osfhandle(uv_os_fd_t os_fd);
void uv_disable_stdio_inheritance(void);
int uv_os_environ(uv_env_item_t **envitems, int *count);
void uv_os_free_environ(uv_env_item_t *envitems, int count);
int uv_os_getenv(const char *name, char *buffer, size_t *size);
int uv_os_setenv(const char *name, const char *value);
int uv_os_unsetenv(const char *name);
int uv_dlopen(const char *filename, uv_lib_t *lib);
void uv_dlclose(uv_lib_t *lib);
int uv_dlsym(uv_lib_t *lib, const char *name, void **ptr);
const char *uv_dlerror(const uv_lib_t *lib);
int uv_cwd(char *buffer, size_t *size);
int uv_chdir(const char *dir);
int uv_os_homedir(char *buffer, size_t *size);
int uv_os_tmpdir(char *buffer, size_t *size);
int uv_exepath(char *buffer, size_t *size);
int uv_getrusage(uv_rusage_t *rusage);
int uv_getrusage_thread(uv_rusage_t *rusage);
int uv_resident_set_memory(size_t *rss);
uv_pid_t uv_os_getpid(void);
uv_pid_t uv_os_getppid(void);
int uv_os_getpriority(uv_pid_t pid, int *priority);
int uv_os_setpriority(uv_pid_t pid, int priority);
char **uv_setup_args(int argc, char **argv);
int uv_get_process_title(char *buffer, size_t size);
int uv_set_process_title(const char *title);
int uv_cpumask_size(void);
int uv_thread_getaffinity(uv_thread_t *tid, char *cpumask, size_t mask_size);
int uv_thread_setaffinity(uv_thread_t *tid, char *cpumask, char *oldmask, size_t mask_size);
int uv_thread_getcpu(void);
int uv_barrier_init(uv_barrier_t *barrier, unsigned int count);
void uv_barrier_destroy(uv_barrier_t *barrier);
int uv_barrier_wait(uv_barrier_t *barrier);
int uv_cond_init(uv_cond_t *cond);
void uv_cond_destroy(uv_cond_t *cond);
void uv_cond_signal(uv_cond_t *cond);
void uv_cond_broadcast(uv_cond_t *cond);
void uv_cond_wait(uv_cond_t *cond, uv_mutex_t *mutex);
int uv_cond_timedwait(uv_cond_t *cond, uv_mutex_t *mutex, uint64_t timeout);
int uv_key_create(uv_key_t *key);
void uv_key_delete(uv_key_t *key);
void *uv_key_get(uv_key_t *key);
void uv_key_set(uv_key_t *key, void *value);
int uv_mutex_init(uv_mutex_t *handle);
int uv_mutex_init_recursive(uv_mutex_t *handle);
void uv_mutex_destroy(uv_mutex_t *handle);
void uv_mutex_lock(uv_mutex_t *handle);
int uv_mutex_trylock(uv_mutex_t *handle);
void uv_mutex_unlock(uv_mutex_t *handle);
void uv_once(uv_once_t *guard, void (*callback)(void));
int uv_thread_getpriority(uv_thread_t tid, int *priority);
int uv_thread_setpriority(uv_thread_t tid, int priority);
int uv_rwlock_init(uv_rwlock_t *rwlock);
void uv_rwlock_destroy(uv_rwlock_t *rwlock);
void uv_rwlock_rdlock(uv_rwlock_t *rwlock);
int uv_rwlock_tryrdlock(uv_rwlock_t *rwlock);
void uv_rwlock_rdunlock(uv_rwlock_t *rwlock);
void uv_rwlock_wrlock(uv_rwlock_t *rwlock);
int uv_rwlock_trywrlock(uv_rwlock_t *rwlock);
void uv_rwlock_wrunlock(uv_rwlock_t *rwlock);
int uv_sem_init(uv_sem_t *sem, unsigned int value);
void uv_sem_destroy(uv_sem_t *sem);
void uv_sem_post(uv_sem_t *sem);
void uv_sem_wait(uv_sem_t *sem);
int uv_sem_trywait(uv_sem_t *sem);
int uv_thread_create(uv_thread_t *tid, uv_thread_cb entry, void *arg);
int uv_thread_create_ex(uv_thread_t *tid, const uv_thread_options_t *params, uv_thread_cb entry, void *arg);
int uv_thread_detach(uv_thread_t *tid);
int uv_thread_join(uv_thread_t *tid);
uv_thread_t uv_thread_self(void);
int uv_thread_equal(const uv_thread_t *t1, const uv_thread_t *t2);
int uv_thread_setname(const char *name);
int uv_thread_getname(uv_thread_t *tid, char *name, size_t size);
unsigned int uv_version(void);
const char *uv_version_string(void);
size_t uv_utf16_length_as_wtf8(const uint16_t *utf16, ssize_t utf16_len);
int uv_utf16_to_wtf8(const uint16_t *utf16, ssize_t utf16_len, char **wtf8_ptr, size_t *wtf8_len_ptr);
ssize_t uv_wtf8_length_as_utf16(const char *wtf8);
void uv_wtf8_to_utf16(const char *wtf8, uint16_t *utf16, size_t utf16_len);
void uv_close(uv_handle_t *handle, uv_close_cb close_cb);
int uv_is_active(const uv_handle_t *handle);
int uv_is_closing(const uv_handle_t *handle);
void uv_ref(uv_handle_t *handle);
void uv_unref(uv_handle_t *handle);
int uv_has_ref(const uv_handle_t *handle);
int uv_fileno(const uv_handle_t *handle, uv_os_fd_t *fd);
uv_handle_type uv_handle_get_type(const uv_handle_t *handle);
uv_loop_t *uv_handle_get_loop(const uv_handle_t *handle);
void *uv_handle_get_data(const uv_handle_t *handle);
void uv_handle_set_data(uv_handle_t *handle, void *data);
int uv_loop_init(uv_loop_t *loop);
int uv_loop_close(uv_loop_t *loop);
uv_loop_t *uv_default_loop(void);
uv_loop_t *uv_loop_new(void);
void uv_loop_delete(uv_loop_t *loop);
int uv_loop_configure(uv_loop_t *loop, uv_loop_option option, ...);
int uv_loop_fork(uv_loop_t *loop);
int uv_metrics_info(uv_loop_t *loop, uv_metrics_t *metrics);
uint64_t uv_metrics_idle_time(uv_loop_t *loop);
uv_req_type uv_req_get_type(const uv_req_t *req);
void *uv_req_get_data(const uv_req_t *req);
void uv_req_set_data(uv_req_t *req, void *data);
int uv_run(uv_loop_t *loop, uv_run_mode mode);
void uv_stop(uv_loop_t *loop);
int uv_loop_alive(const uv_loop_t *loop);
int uv_backend_fd(const uv_loop_t *loop);
int uv_backend_timeout(const uv_loop_t *loop);
uint64_t uv_now(const uv_loop_t *loop);
void uv_update_time(uv_loop_t *loop);
void *uv_loop_get_data(const uv_loop_t *loop);
void uv_loop_set_data(uv_loop_t *loop, void *data);
size_t uv_loop_size(void);
void uv_walk(uv_loop_t *loop, uv_walk_cb walk_cb, void *arg);
void uv_print_all_handles(uv_loop_t *loop, FILE *stream);
void uv_print_active_handles(uv_loop_t *loop, FILE *stream);
size_t uv_handle_size(uv_handle_type type);
int uv_async_init(uv_loop_t *loop, uv_async_t *async, uv_async_cb async_cb);
int uv_async_send(uv_async_t *async);
int uv_send_buffer_size(uv_handle_t *handle, int *value);
int uv_recv_buffer_size(uv_handle_t *handle, int *value);
int uv_idle_init(uv_loop_t *loop, uv_idle_t *idle);
int uv_idle_start(uv_idle_t *idle, uv_idle_cb cb);
int uv_idle_stop(uv_idle_t *idle);
int uv_prepare_init(uv_loop_t *loop, uv_prepare_t *prepare);
int uv_prepare_start(uv_prepare_t *prepare, uv_prepare_cb cb);
int uv_prepare_stop(uv_prepare_t *prepare);
int uv_check_init(uv_loop_t *loop, uv_check_t *check);
int uv_check_start(uv_check_t *check, uv_check_cb cb);
int uv_check_stop(uv_check_t *check);
int uv_fs_event_init(uv_loop_t *loop, uv_fs_event_t *handle);
int uv_fs_event_start(uv_fs_event_t *handle, uv_fs_event_cb cb, const char *path, unsigned int flags);
int uv_fs_event_stop(uv_fs_event_t *handle);
int uv_fs_event_getpath(uv_fs_event_t *handle, char *buffer, size_t *size);
int uv_fs_poll_init(uv_loop_t *loop, uv_fs_poll_t *handle);
int uv_fs_poll_start(uv_fs_poll_t *handle, uv_fs_poll_cb poll_cb, const char *path, unsigned int interval);
int uv_fs_poll_stop(uv_fs_poll_t *handle);
int uv_fs_poll_getpath(uv_fs_poll_t *handle, char *buffer, size_t *size);
int uv_pipe_init(uv_loop_t *loop, uv_pipe_t *handle, int ipc);
int uv_pipe_open(uv_pipe_t *handle, uv_file file);
int uv_pipe_bind(uv_pipe_t *handle, const char *name);
int uv_pipe_bind2(uv_pipe_t *handle, const char *name, size_t namelen, unsigned int flags);
void uv_pipe_connect(uv_connect_t *req, uv_pipe_t *handle, const char *name, uv_connect_cb cb);
int uv_pipe_connect2(uv_connect_t *req,
                     uv_pipe_t *handle,
                     const char *name,
                     size_t namelen,
                     unsigned int flags,
                     uv_connect_cb cb);
int uv_pipe_getsockname(const uv_pipe_t *handle, char *buffer, size_t *size);
int uv_pipe_getpeername(const uv_pipe_t *handle, char *buffer, size_t *size);
void uv_pipe_pending_instances(uv_pipe_t *handle, int count);
int uv_pipe_pending_count(uv_pipe_t *handle);
uv_handle_type uv_pipe_pending_type(uv_pipe_t *handle);
int uv_pipe_chmod(uv_pipe_t *handle, int flags);
int uv_poll_init(uv_loop_t *loop, uv_poll_t *handle, int fd);
int uv_poll_init_socket(uv_loop_t *loop, uv_poll_t *handle, uv_os_sock_t socket);
int uv_poll_start(uv_poll_t *handle, int events, uv_poll_cb cb);
int uv_poll_stop(uv_poll_t *handle);
int uv_spawn(uv_loop_t *loop, uv_process_t *handle, const uv_process_options_t *options);
int uv_process_kill(uv_process_t *handle, int signum);
int uv_kill(int pid, int signum);
uv_pid_t uv_process_get_pid(const uv_process_t *handle);
int uv_signal_init(uv_loop_t *loop, uv_signal_t *handle);
int uv_signal_start(uv_signal_t *handle, uv_signal_cb signal_cb, int signum);
int uv_signal_start_oneshot(uv_signal_t *handle, uv_signal_cb signal_cb, int signum);
int uv_signal_stop(uv_signal_t *handle);
int uv_is_readable(const uv_stream_t *handle);
int uv_is_writable(const uv_stream_t *handle);
int uv_stream_set_blocking(uv_stream_t *handle, int blocking);
size_t uv_stream_get_write_queue_size(const uv_stream_t *stream);
int uv_listen(uv_stream_t *stream, int backlog, uv_connection_cb cb);
int uv_accept(uv_stream_t *server, uv_stream_t *client);
int uv_read_start(uv_stream_t *stream, uv_alloc_cb alloc_cb, uv_read_cb read_cb);
int uv_read_stop(uv_stream_t *stream);
int uv_shutdown(uv_shutdown_t *req, uv_stream_t *handle, uv_shutdown_cb cb);
int uv_write(uv_write_t *req, uv_stream_t *handle, const uv_buf_t *bufs, unsigned int nbufs, uv_write_cb cb);
int uv_write2(uv_write_t *req,
              uv_stream_t *handle,
              const uv_buf_t *bufs,
              unsigned int nbufs,
              uv_stream_t *send_handle,
              uv_write_cb cb);
int uv_try_write(uv_stream_t *handle, const uv_buf_t *bufs, unsigned int nbufs);
int uv_try_write2(uv_stream_t *handle, const uv_buf_t *bufs, unsigned int nbufs, uv_stream_t *send_handle);
int uv_tcp_init(uv_loop_t *loop, uv_tcp_t *handle);
int uv_tcp_init_ex(uv_loop_t *loop, uv_tcp_t *handle, unsigned int flags);
int uv_tcp_open(uv_tcp_t *handle, uv_os_sock_t sock);
int uv_tcp_bind(uv_tcp_t *handle, const struct sockaddr *addr, unsigned int flags);
int uv_tcp_connect(uv_connect_t *req, uv_tcp_t *handle, const struct sockaddr *addr, uv_connect_cb cb);
int uv_tcp_nodelay(uv_tcp_t *handle, int enable);
int uv_tcp_keepalive(uv_tcp_t *handle, int enable, unsigned int delay);
int uv_tcp_keepalive_ex(uv_tcp_t *handle, int on, unsigned int idle, unsigned int intvl, unsigned int cnt);
int uv_tcp_simultaneous_accepts(uv_tcp_t *handle, int enable);
int uv_tcp_getsockname(const uv_tcp_t *handle, struct sockaddr *name, int *namelen);
int uv_tcp_getpeername(const uv_tcp_t *handle, struct sockaddr *name, int *namelen);
int uv_tcp_close_reset(uv_tcp_t *handle, uv_close_cb close_cb);
int uv_timer_init(uv_loop_t *loop, uv_timer_t *handle);
int uv_timer_start(uv_timer_t *handle, uv_timer_cb cb, uint64_t timeout, uint64_t repeat);
int uv_timer_stop(uv_timer_t *handle);
int uv_timer_again(uv_timer_t *handle);
void uv_timer_set_repeat(uv_timer_t *handle, uint64_t repeat);
uint64_t uv_timer_get_repeat(const uv_timer_t *handle);
uint64_t uv_timer_get_due_in(const uv_timer_t *handle);
int uv_tty_init(uv_loop_t *loop, uv_tty_t *handle, uv_file fd, int readable);
int uv_tty_set_mode(uv_tty_t *handle, uv_tty_mode_t mode);
int uv_tty_reset_mode(void);
int uv_tty_get_winsize(uv_tty_t *handle, int *width, int *height);
void uv_tty_set_vterm_state(uv_tty_vtermstate_t state);
int uv_tty_get_vterm_state(uv_tty_vtermstate_t *state);
int uv_udp_init(uv_loop_t *loop, uv_udp_t *handle);
int uv_udp_init_ex(uv_loop_t *loop, uv_udp_t *handle, unsigned int flags);
int uv_udp_open(uv_udp_t *handle, uv_os_sock_t sock);
int uv_udp_open_ex(uv_udp_t *handle, uv_os_sock_t sock, unsigned int flags);
int uv_udp_bind(uv_udp_t *handle, const struct sockaddr *addr, unsigned int flags);
int uv_udp_connect(uv_udp_t *handle, const struct sockaddr *addr);
int uv_udp_getsockname(const uv_udp_t *handle, struct sockaddr *name, int *namelen);
int uv_udp_getpeername(const uv_udp_t *handle, struct sockaddr *name, int *namelen);
int uv_udp_set_membership(uv_udp_t *handle,
                          const char *multicast_addr,
                          const char *interface_addr,
                          uv_membership membership);
int uv_udp_set_source_membership(uv_udp_t *handle,
                                 const char *multicast_addr,
                                 const char *interface_addr,
                                 const char *source_addr,
                                 uv_membership membership);
int uv_udp_set_multicast_loop(uv_udp_t *handle, int on);
int uv_udp_set_multicast_ttl(uv_udp_t *handle, int ttl);
int uv_udp_set_multicast_interface(uv_udp_t *handle, const char *interface_addr);
int uv_udp_set_broadcast(uv_udp_t *handle, int on);
int uv_udp_set_ttl(uv_udp_t *handle, int ttl);
int uv_udp_recv_start(uv_udp_t *handle, uv_alloc_cb alloc_cb, uv_udp_recv_cb recv_cb);
int uv_udp_recv_stop(uv_udp_t *handle);
int uv_udp_using_recvmmsg(const uv_udp_t *handle);
int uv_udp_send(uv_udp_send_t *req,
                uv_udp_t *handle,
                const uv_buf_t *bufs,
                unsigned int nbufs,
                const struct sockaddr *addr,
                uv_udp_send_cb send_cb);
int uv_udp_try_send(uv_udp_t *handle, const uv_buf_t *bufs, unsigned int nbufs, const struct sockaddr *addr);
int uv_udp_try_send2(uv_udp_t *handle,
                     unsigned int count,
                     uv_buf_t **bufs,
                     unsigned int *nbufs,
                     struct sockaddr **addrs,
                     unsigned int flags);
size_t uv_udp_get_send_queue_size(const uv_udp_t *handle);
size_t uv_udp_get_send_queue_count(const uv_udp_t *handle);
size_t uv_req_size(uv_req_type type);
int uv_fs_stat(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);
int uv_fs_lstat(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);
int uv_fs_fstat(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);
int uv_fs_statfs(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);
int uv_fs_access(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb);
int uv_fs_chmod(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb);
int uv_fs_fchmod(uv_loop_t *loop, uv_fs_t *req, uv_file file, int mode, uv_fs_cb cb);
int uv_fs_chown(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_uid_t uid, uv_gid_t gid, uv_fs_cb cb);
int uv_fs_lchown(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_uid_t uid, uv_gid_t gid, uv_fs_cb cb);
int uv_fs_fchown(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_uid_t uid, uv_gid_t gid, uv_fs_cb cb);
int uv_fs_utime(uv_loop_t *loop, uv_fs_t *req, const char *path, double atime, double mtime, uv_fs_cb cb);
int uv_fs_lutime(uv_loop_t *loop, uv_fs_t *req, const char *path, double atime, double mtime, uv_fs_cb cb);
int uv_fs_futime(uv_loop_t *loop, uv_fs_t *req, uv_file file, double atime, double mtime, uv_fs_cb cb);
int uv_fs_open(uv_loop_t *loop, uv_fs_t *req, const char *path, int flags, int mode, uv_fs_cb cb);
int uv_fs_mkstemp(uv_loop_t *loop, uv_fs_t *req, const char *tpl, uv_fs_cb cb);
int uv_fs_close(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);
int uv_fs_read(uv_loop_t *loop,
               uv_fs_t *req,
               uv_file file,
               const uv_buf_t *bufs,
               unsigned int nbufs,
               int64_t offset,
               uv_fs_cb cb);
int uv_fs_write(uv_loop_t *loop,
                uv_fs_t *req,
                uv_file file,
                const uv_buf_t *bufs,
                unsigned int nbufs,
                int64_t offset,
                uv_fs_cb cb);
int uv_fs_ftruncate(uv_loop_t *loop, uv_fs_t *req, uv_file file, int64_t offset, uv_fs_cb cb);
int uv_fs_fsync(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);
int uv_fs_fdatasync(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);
int uv_fs_copyfile(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path, int flags, uv_fs_cb cb);
int uv_fs_mkdir(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb);
int uv_fs_mkdtemp(uv_loop_t *loop, uv_fs_t *req, const char *tpl, uv_fs_cb cb);
int uv_fs_rmdir(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);
int uv_fs_opendir(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);
int uv_fs_readdir(uv_loop_t *loop, uv_fs_t *req, uv_dir_t *dir, uv_fs_cb cb);
int uv_fs_closedir(uv_loop_t *loop, uv_fs_t *req, uv_dir_t *dir, uv_fs_cb cb);
int uv_fs_unlink(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);
int uv_fs_rename(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path, uv_fs_cb cb);
int uv_fs_link(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path, uv_fs_cb cb);
int uv_fs_symlink(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path, int flags, uv_fs_cb cb);
int uv_fs_readlink(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);
int uv_fs_realpath(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);
int uv_fs_scandir(uv_loop_t *loop, uv_fs_t *req, const char *path, int flags, uv_fs_cb cb);
int uv_fs_scandir_next(uv_fs_t *req, uv_dirent_t *ent);
void uv_fs_req_cleanup(uv_fs_t *req);
uv_fs_type uv_fs_get_type(const uv_fs_t *req);
ssize_t uv_fs_get_result(const uv_fs_t *req);
int uv_fs_get_system_error(const uv_fs_t *req);
void *uv_fs_get_ptr(const uv_fs_t *req);
const char *uv_fs_get_path(const uv_fs_t *req);
uv_stat_t *uv_fs_get_statbuf(uv_fs_t *req);
int uv_fs_sendfile(uv_loop_t *loop,
                   uv_fs_t *req,
                   uv_file out_fd,
                   uv_file in_fd,
                   int64_t in_offset,
                   size_t length,
                   uv_fs_cb cb);
int uv_getaddrinfo(uv_loop_t *loop,
                   uv_getaddrinfo_t *req,
                   uv_getaddrinfo_cb getaddrinfo_cb,
                   const char *node,
                   const char *service,
                   const struct addrinfo *hints);
void uv_freeaddrinfo(struct addrinfo *ai);
int uv_getnameinfo(uv_loop_t *loop,
                   uv_getnameinfo_t *req,
                   uv_getnameinfo_cb getnameinfo_cb,
                   const struct sockaddr *addr,
                   int flags);
int uv_random(uv_loop_t *loop, uv_random_t *req, void *buf, size_t buflen, unsigned int flags, uv_random_cb cb);
int uv_queue_work(uv_loop_t *loop, uv_work_t *req, uv_work_cb work_cb, uv_after_work_cb after_work_cb);
int uv_cancel(uv_req_t *req);
void uv_library_shutdown(void);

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

/* uvite.h */

enum {
  UVITE_VERSION = (0 << 16) | (1 << 8) | 0,
};

typedef struct uvite_blocked_s uvite_blocked_t;
typedef struct uvite_channel_s uvite_channel_t;
typedef struct uvite_hrtimer_s uvite_hrtimer_t;
typedef struct uvite_job_stats_s uvite_job_stats_t;
typedef struct uvite_loop_stats_s uvite_loop_stats_t;
typedef struct uvite_pool_stats_s uvite_pool_stats_t;
typedef struct uvite_pump_s uvite_pump_t;
typedef struct uvite_worker_options_s uvite_worker_options_t;
typedef struct uvite_worker_s uvite_worker_t;

typedef enum {
  UVITE_PUMP_KEEP_OPEN = 1,
} uvite_pump_flags;

struct uvite_hrtimer_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  void *hrtimer_private[12];
};

typedef void (*uvite_hrtimer_cb)(uvite_hrtimer_t *handle);

typedef void (*uvite_alive_cb)(uv_handle_t *handle, uv_req_t *req, void *arg);

struct uvite_loop_stats_s {
  uint64_t turns;
  uint64_t callbacks;
  uint64_t busy_ns;
  uint64_t waiting_ns;
  uint64_t timers_ns;
  uint64_t pending_ns;
  uint64_t idle_prepare_ns;
  uint64_t poll_ns;
  uint64_t check_ns;
  uint64_t close_ns;
};

typedef void (*uvite_blocked_cb)(const uvite_blocked_t *blocked, void *arg);

struct uvite_blocked_s {
  uv_loop_t *loop;
  uint64_t blocked_ns;
  const char *source;
  const void *address;
  const char *symbol;
  int is_starved;
};

struct uvite_pool_stats_s {
  uint64_t size;
  uint64_t threads;
  uint64_t running;
  uint64_t queued;
  uint64_t started;
};

struct uvite_job_stats_s {
  uint64_t count;
  uint64_t wait_total_ns;
  uint64_t wait_max_ns;
  uint64_t run_total_ns;
  uint64_t run_max_ns;
};

typedef void (*uvite_pump_cb)(uvite_pump_t *req, int status);

struct uvite_pump_s {
  void *data;
  uv_req_type type;
  void *reserved[6];
  uv_stream_t *source;
  uv_stream_t *sink;
  uv_stream_t *failed;
  uint64_t bytes;
  void *pump_private[20];
};

typedef void (*uvite_task_cb)(void *arg);

typedef void (*uvite_stream_drain_cb)(uv_stream_t *stream, int status);

typedef void (*uvite_worker_start_cb)(uvite_channel_t *channel, void *arg);

typedef void (*uvite_worker_exit_cb)(uvite_worker_t *worker, int status);

typedef void (*uvite_undelivered_cb)(uvite_worker_t *worker, void *message, int from_worker);

struct uvite_worker_options_s {
  uvite_worker_start_cb start_cb;
  void *arg;
  uvite_worker_exit_cb exit_cb;
  uvite_undelivered_cb undelivered_cb;
  size_t capacity;
  size_t stack_size;
  void *reserved[4];
};

struct uvite_worker_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  void *channel_private[20];
  void *worker_private[16];
};

struct uvite_channel_s {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  uv_close_cb close_cb;
  struct uv__queue handle_queue;
  void *u[4];
  uv_handle_t *next_closing;
  unsigned int flags;
  void *channel_private[20];
};

typedef void (*uvite_message_cb)(uvite_channel_t *channel, int status, void *message);

typedef void (*uvite_channel_drain_cb)(uvite_channel_t *channel, int status);

int uvite_hrtimer_init(uv_loop_t *loop, uvite_hrtimer_t *handle);
int uvite_hrtimer_start(uvite_hrtimer_t *handle, uvite_hrtimer_cb cb, uint64_t timeout_ns, uint64_t repeat_ns);
int uvite_hrtimer_stop(uvite_hrtimer_t *handle);
uint64_t uvite_hrtimer_get_due_in(const uvite_hrtimer_t *handle);
int uvite_walk_alive(uv_loop_t *loop, uvite_alive_cb cb, void *arg);
int uvite_monitor_start(uv_loop_t *loop);
void uvite_monitor_stop(uv_loop_t *loop);
int uvite_monitor_reset(uv_loop_t *loop);
int uvite_monitor_stats(uv_loop_t *loop, uvite_loop_stats_t *stats);
int uvite_monitor_delay(uv_loop_t *loop, double percentile, uint64_t *delay_ns);
int uvite_monitor_blocked(uv_loop_t *loop, uint64_t limit_ms, uvite_blocked_cb cb, void *arg);
void uvite_monitor_finish(void);
int uvite_pool_stats(uvite_pool_stats_t *stats);
int uvite_pool_job_stats(uv_req_type type, uvite_job_stats_t *stats);
int uvite_pool_resize(unsigned int size);
int uvite_pump_start(uvite_pump_t *req, uv_stream_t *source, uv_stream_t *sink, unsigned int flags, uvite_pump_cb cb);
int uvite_pump_stop(uvite_pump_t *req);
int uvite_next_tick(uv_loop_t *loop, uvite_task_cb cb, void *arg);
int uvite_queue_microtask(uv_loop_t *loop, uvite_task_cb cb, void *arg);
int uvite_set_immediate(uv_loop_t *loop, uvite_task_cb cb, void *arg);
int uvite_set_task_budget(uv_loop_t *loop, unsigned int budget);
unsigned int uvite_version(void);
const char *uvite_version_string(void);
int uvite_stream_set_water_marks(uv_stream_t *stream, size_t high, size_t low, uvite_stream_drain_cb drain_cb);
int uvite_stream_is_full(const uv_stream_t *stream);
int uvite_worker_start(uv_loop_t *loop, uvite_worker_t *worker, const uvite_worker_options_t *options);
int uvite_worker_stop(uvite_worker_t *worker);
int uvite_channel_send(uvite_channel_t *channel, void *message);
int uvite_channel_send_stream(uvite_channel_t *channel, void *message, uv_stream_t *stream);
uv_handle_type uvite_channel_pending_type(const uvite_channel_t *channel);
int uvite_channel_accept(uvite_channel_t *channel, uv_stream_t *client);
int uvite_channel_read_start(uvite_channel_t *channel, uvite_message_cb cb);
int uvite_channel_read_stop(uvite_channel_t *channel);
void uvite_channel_set_drain_cb(uvite_channel_t *channel, uvite_channel_drain_cb cb);
