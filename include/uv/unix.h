/* What uv.h takes from the system. Programs rely on it to include these headers. */

#ifndef UV_UNIX_H
#define UV_UNIX_H

#if !defined(__linux__) || !(defined(__x86_64__) || defined(__aarch64__))
#error "uvite supports Linux on x86-64 and aarch64 only"
#endif

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <pwd.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <termios.h>

/* A private name in libuv's headers that some programs mention. */
typedef struct dirent uv__dirent_t;

/* Listings give the types of their entries. */
#define HAVE_DIRENT_TYPES

/* The sizes of buffers for names, with their NUL. */
#ifndef NI_MAXHOST
#define NI_MAXHOST 1025
#endif
#ifndef NI_MAXSERV
#define NI_MAXSERV 32
#endif
#define UV_IF_NAMESIZE 17
#define UV_MAXHOSTNAMESIZE (MAXHOSTNAMELEN + 1)

/* The first value of a uv_once_t. */
#define UV_ONCE_INIT PTHREAD_ONCE_INIT

/* Marks a function that uv_dlsym will look for. Only Windows needs a mark. */
#define UV_DYNAMIC

/* Times for uv_fs_utime and its kin: the present, and "leave it as it is". */
#define UV_FS_UTIME_NOW (INFINITY)
#define UV_FS_UTIME_OMIT (NAN)

/* Flags for uv_fs_open. */
#define UV_FS_O_APPEND O_APPEND
#define UV_FS_O_CREAT O_CREAT
#define UV_FS_O_EXCL O_EXCL
#define UV_FS_O_NOCTTY O_NOCTTY
#define UV_FS_O_NONBLOCK O_NONBLOCK
#define UV_FS_O_RDONLY O_RDONLY
#define UV_FS_O_RDWR O_RDWR
#define UV_FS_O_SYNC O_SYNC
#define UV_FS_O_TRUNC O_TRUNC
#define UV_FS_O_WRONLY O_WRONLY

/* <fcntl.h> hides these unless a feature macro such as _GNU_SOURCE is set, so they are numbers. */
#define UV_FS_O_DSYNC 0x1000
#define UV_FS_O_NOATIME 0x40000
#ifdef __aarch64__
#define UV_FS_O_DIRECT 0x10000
#define UV_FS_O_DIRECTORY 0x4000
#define UV_FS_O_NOFOLLOW 0x8000
#else
#define UV_FS_O_DIRECT 0x4000
#define UV_FS_O_DIRECTORY 0x10000
#define UV_FS_O_NOFOLLOW 0x20000
#endif

/* These mean something only on other systems. */
#define UV_FS_O_EXLOCK 0
#define UV_FS_O_FILEMAP 0
#define UV_FS_O_RANDOM 0
#define UV_FS_O_SEQUENTIAL 0
#define UV_FS_O_SHORT_LIVED 0
#define UV_FS_O_SYMLINK 0
#define UV_FS_O_TEMPORARY 0

#endif
