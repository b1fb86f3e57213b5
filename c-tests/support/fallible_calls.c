/* The errors that each call's man page lists for arguments that are right, with ENOSYS and EPERM
 * for the calls that old kernels and filters refuse. */

#include <netdb.h>
#include <sys/syscall.h>

#include "faults.h"

#define CALL(function, ...)                    \
  {                                            \
    .name = #function, .errors = {__VA_ARGS__} \
  }
#define RAW(function, ...) {.name = #function, .errors = {__VA_ARGS__}, .number = SYS_##function}
#define GIVING(failure, function, ...)                                \
  {                                                                   \
    .name = #function, .on_failure = failure, .errors = {__VA_ARGS__} \
  }
#define TRANSFER(function, length, ...) \
  {.name = #function, .errors = {SHORT, __VA_ARGS__}, .length_argument = length}

#define NO_DESCRIPTOR EMFILE, ENFILE, ENOMEM
#define LOOKING_UP EACCES, ENOENT, ELOOP, ENOMEM
#define CHANGING EPERM, EROFS, EIO
#define READING EINTR, EAGAIN, EIO, ENOMEM, ECONNRESET
#define WRITING EINTR, EAGAIN, EIO, ENOSPC, EPIPE, ENOBUFS, ECONNRESET
#define SENDING EINTR, EAGAIN, ENOBUFS, ENOMEM, EMSGSIZE, EPIPE, EACCES
#define RECEIVING EINTR, EAGAIN, ENOMEM, ECONNREFUSED

const fallible_call_t fallible_calls[] = {
    /* The loop */
    CALL(epoll_create1, NO_DESCRIPTOR),
    CALL(epoll_ctl, ENOMEM, ENOSPC, EPERM),
    CALL(epoll_wait, EINTR),
    CALL(epoll_pwait, EINTR),
    CALL(eventfd, NO_DESCRIPTOR),
    /* This one rings the eventfd, and cannot fail. */
    RAW(write, 0),
    CALL(timerfd_create, NO_DESCRIPTOR),
    CALL(timerfd_settime, ECANCELED),
    CALL(inotify_init1, NO_DESCRIPTOR),
    /* Not ENOENT, here or in `opendir`: a watcher takes that to mean that the folder has gone. */
    CALL(inotify_add_watch, EACCES, ENOMEM, ENOSPC),
    GIVING(GIVES_THE_ERROR, pthread_create, EAGAIN, EPERM),
    GIVING(GIVES_THE_ERROR, __register_atfork, ENOMEM),
    /* Any descriptor */
    TRANSFER(read, 2, READING),
    TRANSFER(readv, 2, READING),
    TRANSFER(write, 2, WRITING),
    TRANSFER(writev, 2, WRITING),
    TRANSFER(splice, 4, EINTR, EAGAIN, EINVAL, ENOMEM, ENOSYS, EPERM, EPIPE),
    RAW(close, EINTR, EIO, ENOSPC),
    CALL(fcntl, EMFILE, EPERM),
    CALL(ioctl, ENOTTY, EPERM),
    CALL(dup3, EINTR, EBUSY),
    CALL(pipe2, EMFILE, ENFILE),
    CALL(tcgetattr, EINTR, EIO),
    CALL(tcsetattr, EINTR, EIO),
    GIVING(GIVES_THE_ERROR, ttyname_r, ENODEV),
    /* Sockets */
    CALL(socket, NO_DESCRIPTOR, EACCES, EAFNOSUPPORT, ENOBUFS),
    CALL(socketpair, EMFILE, ENFILE),
    CALL(bind, EACCES, EADDRINUSE, EADDRNOTAVAIL, ENOMEM),
    CALL(listen, EADDRINUSE),
    CALL(accept4, NO_DESCRIPTOR, EINTR, EAGAIN, ECONNABORTED, ENOBUFS, EPERM, EPROTO, ENETDOWN),
    CALL(connect, EINTR, EAGAIN, EACCES, EADDRNOTAVAIL, ECONNREFUSED, ENETUNREACH, ETIMEDOUT),
    CALL(shutdown, ENOTCONN),
    CALL(getsockname, ENOBUFS),
    CALL(getpeername, ENOBUFS, ENOTCONN),
    CALL(getsockopt, ENOPROTOOPT),
    CALL(setsockopt, ENOPROTOOPT, ENOBUFS),
    TRANSFER(recv, 2, READING, ENOSYS, EPERM),
    TRANSFER(send, 2, WRITING, ENOSYS, EPERM),
    CALL(sendto, SENDING),
    CALL(sendmsg, SENDING),
    TRANSFER(sendmmsg, 2, SENDING, ENOSYS),
    CALL(recvfrom, RECEIVING),
    CALL(recvmsg, RECEIVING),
    CALL(recvmmsg, RECEIVING, ENOSYS),
    CALL(getifaddrs, EINTR, NO_DESCRIPTOR),
    GIVING(GIVES_THE_ERROR, getaddrinfo, EAI_AGAIN, EAI_FAIL, EAI_MEMORY, EAI_NONAME),
    GIVING(GIVES_THE_ERROR, getnameinfo, EAI_AGAIN, EAI_FAIL, EAI_MEMORY, EAI_OVERFLOW),
    /* Files */
    CALL(open, EINTR, EMFILE, ENFILE, LOOKING_UP, ENOSPC, EROFS),
    TRANSFER(pread, 2, EINTR, EIO),
    TRANSFER(preadv, 2, EINTR, EIO),
    TRANSFER(pwrite, 2, EINTR, EIO, ENOSPC, EDQUOT, EFBIG),
    TRANSFER(pwritev, 2, EINTR, EIO, ENOSPC, EDQUOT, EFBIG),
    TRANSFER(sendfile, 3, EINTR, EAGAIN, EINVAL, EIO, ENOMEM, ENOSYS),
    RAW(copy_file_range, EINTR, ENOSYS, EPERM, EXDEV, EOPNOTSUPP, EIO, ENOSPC, ENOMEM),
    RAW(statx, EINTR, ENOSYS, EPERM, LOOKING_UP),
    CALL(statfs, EINTR, EIO, LOOKING_UP),
    CALL(access, LOOKING_UP),
    CALL(fsync, EINTR, EIO, ENOSPC),
    CALL(fdatasync, EINTR, EIO, ENOSPC),
    CALL(ftruncate, EINTR, CHANGING),
    CALL(chmod, CHANGING),
    CALL(fchmod, CHANGING),
    CALL(chown, CHANGING),
    CALL(fchown, CHANGING),
    CALL(lchown, CHANGING),
    CALL(utimensat, CHANGING),
    CALL(futimens, CHANGING),
    CALL(mkdir, CHANGING, ENOSPC),
    CALL(rmdir, CHANGING, EBUSY),
    CALL(link, CHANGING, EMLINK),
    CALL(symlink, CHANGING, ENOSPC),
    CALL(rename, CHANGING, EXDEV),
    CALL(unlink, CHANGING),
    CALL(readlink, LOOKING_UP),
    CALL(mkostemp, EINTR, EEXIST, NO_DESCRIPTOR),
    GIVING(GIVES_NULL, mkdtemp, EINTR, CHANGING, ENOSPC),
    GIVING(GIVES_NULL, opendir, EINTR, EACCES, NO_DESCRIPTOR),
    GIVING(GIVES_NULL, readdir, EINTR, EIO),
    GIVING(GIVES_NULL, realpath, LOOKING_UP),
    GIVING(GIVES_NULL, getcwd, ENOENT, ENOMEM, ERANGE),
    /* Processes */
    CALL(clone, EAGAIN, ENOMEM, ENOSYS, EPERM),
    CALL(fork, EAGAIN, ENOMEM),
    CALL(execve, EACCES, EAGAIN, E2BIG, ENOMEM, ETXTBSY),
    CALL(chdir, LOOKING_UP),
    CALL(kill, EPERM),
    CALL(sigaction, EINVAL),
    TRANSFER(getrandom, 1, EINTR, ENOSYS, EPERM),
    GIVING(GIVES_THE_ERROR, getpwuid_r, EINTR, EIO, ERANGE, NO_DESCRIPTOR),
    GIVING(GIVES_THE_ERROR, getgrgid_r, EINTR, EIO, ERANGE, NO_DESCRIPTOR),
};

const int fallible_call_count = COUNT(fallible_calls);
