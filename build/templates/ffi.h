/* All of uv.h and uvite.h, for `ffi.cdef` in Python's cffi and in LuaJIT. Those two headers say
 * what each declaration means.
 * @NOTICE@ */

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
@ERROR_VALUES@
  UV_ERRNO_MAX = UV_EOF - 1
} uv_errno_t;

struct uv__queue {
  struct uv__queue *next;
  struct uv__queue *prev;
};

@UV_FOR_FFI@

union uv_any_handle {
@HANDLE_MEMBERS@
};

union uv_any_req {
@REQ_MEMBERS@
};

/* uvite.h */

enum {
  UVITE_VERSION = (@VERSION_MAJOR@ << 16) | (@VERSION_MINOR@ << 8) | @VERSION_PATCH@,
};

@UVITE_FOR_FFI@
