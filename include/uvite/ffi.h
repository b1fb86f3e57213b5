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
  uint8_t s6_addr[16];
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
} uv_errno_t;

struct uv__queue {
  struct uv__queue *next;
  struct uv__queue *prev;
};

typedef struct uv_buf_t uv_buf_t;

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
  UV_IGNORE = 0,
  UV_CREATE_PIPE = 1,
  UV_INHERIT_FD = 2,
  UV_INHERIT_STREAM = 4,
  UV_READABLE_PIPE = 16,
  UV_WRITABLE_PIPE = 32,
  UV_NONBLOCK_PIPE = 64,
  UV_OVERLAPPED_PIPE = UV_NONBLOCK_PIPE,
} uv_stdio_flags;

struct uv_buf_t {
  char *base;
  size_t len;
};

typedef void *(*uv_malloc_func)(size_t size);

typedef void *(*uv_realloc_func)(void *ptr, size_t size);

typedef void *(*uv_calloc_func)(size_t count, size_t size);

typedef void (*uv_free_func)(void *ptr);

uv_buf_t uv_buf_init(char *base, unsigned int len);
int uv_replace_allocator(uv_malloc_func malloc_func,
                         uv_realloc_func realloc_func,
                         uv_calloc_func calloc_func,
                         uv_free_func free_func);

/* uvite.h */

enum {
  UVITE_VERSION = (0 << 16) | (1 << 8) | 0,
};


