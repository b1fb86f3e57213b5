/* File requests. Each case makes its calls twice: synchronously, then through the loop. */
#include "test.h"

#include <math.h>
#include <sys/mman.h>
#include <sys/vfs.h>

static uv_fs_t request;
static uv_fs_cb callback;
static int callbacks;

static void count_callback(uv_fs_t* finished) {
  CHECK_PTR(finished, &request);
  callbacks++;
}

static void reset_request(void) {
  uv_fs_req_cleanup(&request);
  memset(&request, 0xa5, sizeof request);
  callbacks = 0;
}

static ssize_t result_of(uv_fs_type type, int returned) {
  if (callback) {
    CHECK_OK(returned);
    CHECK_EQ(callbacks, 0);
    CHECK_EQ(uv_loop_close(LOOP), UV_EBUSY);
    CHECK_OK(uv_run(LOOP, UV_RUN_DEFAULT));
    CHECK_EQ(callbacks, 1);
  } else {
    CHECK_EQ(returned, request.result);
    CHECK(!uv_loop_alive(LOOP));
  }
  CHECK_EQ(request.type, UV_FS);
  CHECK_EQ(uv_fs_get_type(&request), type);
  return uv_fs_get_result(&request);
}

/* Makes a call in the current manner and yields its result. */
#define FS(type, call, ...) \
  (reset_request(), result_of(UV_FS_##type, call(LOOP, &request, __VA_ARGS__, callback)))

/* Use as `BOTH_WAYS { ... }`. Each pass has an empty folder. */
#define BOTH_WAYS for (int pass = 0; begin_pass(pass); pass++)

static bool begin_pass(int pass) {
  if (pass == 2) {
    uv_fs_req_cleanup(&request);
    finish_loop(LOOP);
    return false;
  }
  callback = pass ? count_callback : NULL;
  umask(022);
  SYS(mkdir("pass", 0755));
  SYS(chdir("pass"));
  return true;
}

static struct stat status_of(const char* path) {
  struct stat status;
  SYS(lstat(path, &status));
  return status;
}

static int file_with(const char* text) {
  write_file("file", text);
  return SYS(open("file", O_RDWR));
}

TEST(open_and_close) {
  BOTH_WAYS {
    CHECK_EQ(FS(OPEN, uv_fs_open, "file", O_RDONLY, 0), UV_ENOENT);
    CHECK_EQ(uv_fs_get_system_error(&request), ENOENT);
    CHECK_STR(uv_fs_get_path(&request), "file");
    int file = FS(OPEN, uv_fs_open, "file", UV_FS_O_WRONLY | UV_FS_O_CREAT, 0666);
    CHECK_EQ(fcntl(file, F_GETFD), FD_CLOEXEC);
    CHECK(!(fcntl(file, F_GETFL) & O_NONBLOCK));
    CHECK_EQ(status_of("file").st_mode, S_IFREG | 0644);
    CHECK_EQ(FS(OPEN, uv_fs_open, "file", UV_FS_O_CREAT | UV_FS_O_EXCL, 0), UV_EEXIST);
    CHECK_EQ(FS(OPEN, uv_fs_open, "file/below", O_RDONLY, 0), UV_ENOTDIR);
    CHECK_OK(FS(CLOSE, uv_fs_close, file));
    CHECK_EQ(FS(CLOSE, uv_fs_close, file), UV_EBADF);
  }
}

TEST(an_offset_leaves_the_position_and_minus_one_moves_it) {
  BOTH_WAYS {
    char text[16] = "";
    uv_buf_t out[] = {text_buffer("ab"), text_buffer(""), text_buffer("cd")};
    uv_buf_t in[] = {uv_buf_init(text, 3), uv_buf_init(text + 3, 12)};
    int file = file_with("");
    CHECK_EQ(FS(WRITE, uv_fs_write, file, out, 3, -1), 4);
    CHECK_EQ(FS(WRITE, uv_fs_write, file, out, 1, 3), 2);
    CHECK_EQ(FS(READ, uv_fs_read, file, in, 2, 0), 5);
    CHECK_STR(text, "abcab");
    CHECK_EQ(FS(READ, uv_fs_read, file, in, 2, -1), 1);
    CHECK_EQ(FS(READ, uv_fs_read, file, in, 1, -1), 0);
    CHECK_EQ(FS(WRITE, uv_fs_write, file, &out[1], 1, -1), 0);
    CHECK_EQ(FS(WRITE, uv_fs_write, file, out, 1, 5ll << 30), 2);
    CHECK_EQ(status_of("file").st_size, (5ll << 30) + 2);
    CHECK_EQ(FS(READ, uv_fs_read, -1, in, 1, 0), UV_EBADF);
    CHECK_EQ(FS(WRITE, uv_fs_write, -1, out, 1, 0), UV_EBADF);
    CHECK_EQ(FS(READ, uv_fs_read, SYS(open(".", O_RDONLY)), in, 1, 0), UV_EISDIR);
  }
}

TEST(more_buffers_than_one_system_call_takes) {
  BOTH_WAYS {
    char text[3001] = "";
    uv_buf_t buffers[3000];
    for (int i = 0; i < COUNT(buffers); i++) {
      text[i] = 'a' + i % 26;
      buffers[i] = uv_buf_init(&text[i], 1);
    }
    int file = file_with("");
    CHECK_EQ(FS(WRITE, uv_fs_write, file, buffers, COUNT(buffers), 0), COUNT(buffers));
    CHECK_STR(read_file("file"), text);
    CHECK_GE(FS(READ, uv_fs_read, file, buffers, COUNT(buffers), 0), IOV_MAX);
  }
}

TEST(bad_arguments_are_refused_before_the_request_starts) {
  BOTH_WAYS {
    uv_buf_t buffer = text_buffer("x");
    uv_dir_t no_entries = {0};
    CHECK_EQ(uv_fs_stat(LOOP, NULL, ".", callback), UV_EINVAL);
    CHECK_EQ(uv_fs_read(LOOP, &request, 0, NULL, 1, 0, callback), UV_EINVAL);
    CHECK_EQ(uv_fs_write(LOOP, &request, 0, &buffer, 0, 0, callback), UV_EINVAL);
    CHECK_EQ(uv_fs_copyfile(LOOP, &request, "a", "b", 8, callback), UV_EINVAL);
    CHECK_EQ(uv_fs_readdir(LOOP, &request, &no_entries, callback), UV_EINVAL);
    CHECK_EQ(uv_fs_closedir(LOOP, &request, NULL, callback), UV_EINVAL);
    CHECK(!uv_loop_alive(LOOP));
    uv_fs_req_cleanup(&request);
    uv_fs_req_cleanup(NULL);
  }
}

static void check_statbuf_describes(const char* path) {
  struct stat expected = status_of(path);
  uv_stat_t* actual = uv_fs_get_statbuf(&request);
  CHECK_PTR(uv_fs_get_ptr(&request), actual);
  CHECK_EQ(actual->st_dev, expected.st_dev);
  CHECK_EQ(actual->st_mode, expected.st_mode);
  CHECK_EQ(actual->st_nlink, expected.st_nlink);
  CHECK_EQ(actual->st_uid, expected.st_uid);
  CHECK_EQ(actual->st_gid, expected.st_gid);
  CHECK_EQ(actual->st_rdev, expected.st_rdev);
  CHECK_EQ(actual->st_ino, expected.st_ino);
  CHECK_EQ(actual->st_size, expected.st_size);
  CHECK_EQ(actual->st_blksize, expected.st_blksize);
  CHECK_EQ(actual->st_blocks, expected.st_blocks);
  CHECK_EQ(actual->st_ctim.tv_sec, expected.st_ctim.tv_sec);
  CHECK_EQ(actual->st_flags + actual->st_gen, 0);
}

TEST(stat_lstat_and_fstat) {
  BOTH_WAYS {
    int file = file_with("abc");
    SYS(symlink("file", "link"));
    CHECK_OK(FS(STAT, uv_fs_stat, "link"));
    check_statbuf_describes("file");
    CHECK_EQ(request.statbuf.st_mtim.tv_nsec, status_of("file").st_mtim.tv_nsec);
    CHECK_OK(FS(LSTAT, uv_fs_lstat, "link"));
    check_statbuf_describes("link");
    CHECK_OK(FS(FSTAT, uv_fs_fstat, file));
    check_statbuf_describes("file");
    CHECK_OK(FS(STAT, uv_fs_stat, "/dev/null"));
    check_statbuf_describes("/dev/null");
    CHECK_EQ(FS(STAT, uv_fs_stat, ""), UV_ENOENT);
    CHECK_PTR(request.ptr, NULL);
    CHECK_EQ(FS(FSTAT, uv_fs_fstat, -1), UV_EBADF);
  }
}

TEST(statfs) {
  BOTH_WAYS {
    struct statfs expected;
    SYS(statfs(".", &expected));
    CHECK_OK(FS(STATFS, uv_fs_statfs, "."));
    uv_statfs_t* actual = request.ptr;
    CHECK_EQ(actual->f_type, expected.f_type);
    CHECK_EQ(actual->f_bsize, expected.f_bsize);
    CHECK_EQ(actual->f_frsize, expected.f_frsize);
    CHECK_LE(actual->f_bavail, actual->f_blocks);
    CHECK_EQ(FS(STATFS, uv_fs_statfs, "missing"), UV_ENOENT);
  }
}

TEST(truncate_and_sync) {
  BOTH_WAYS {
    int file = file_with("abcdef");
    CHECK_OK(FS(FTRUNCATE, uv_fs_ftruncate, file, 2));
    CHECK_STR(read_file("file"), "ab");
    CHECK_EQ(FS(FTRUNCATE, uv_fs_ftruncate, file, -1), UV_EINVAL);
    CHECK_OK(FS(FSYNC, uv_fs_fsync, file));
    CHECK_OK(FS(FDATASYNC, uv_fs_fdatasync, file));
    CHECK_EQ(FS(FSYNC, uv_fs_fsync, -1), UV_EBADF);
    CHECK_EQ(FS(FDATASYNC, uv_fs_fdatasync, -1), UV_EBADF);
  }
}

TEST(making_moving_and_removing) {
  BOTH_WAYS {
    file_with("text");
    CHECK_OK(FS(MKDIR, uv_fs_mkdir, "folder", 0750));
    CHECK_EQ(status_of("folder").st_mode & (S_IFMT | 0777), S_IFDIR | 0750);
    CHECK_EQ(FS(MKDIR, uv_fs_mkdir, "folder", 0750), UV_EEXIST);
    CHECK_OK(FS(RENAME, uv_fs_rename, "file", "folder/not \xff UTF-8\n"));
    CHECK_STR(read_file("folder/not \xff UTF-8\n"), "text");
    CHECK_EQ(FS(RENAME, uv_fs_rename, "file", "other"), UV_ENOENT);
    CHECK_EQ(FS(RMDIR, uv_fs_rmdir, "folder"), UV_ENOTEMPTY);
    CHECK_EQ(FS(UNLINK, uv_fs_unlink, "folder"), UV_EISDIR);
    CHECK_OK(FS(UNLINK, uv_fs_unlink, "folder/not \xff UTF-8\n"));
    CHECK_OK(FS(RMDIR, uv_fs_rmdir, "folder"));
    CHECK_EQ(FS(ACCESS, uv_fs_access, "folder", F_OK), UV_ENOENT);
  }
}

TEST(links) {
  BOTH_WAYS {
    char path[PATH_MAX];
    char long_target[4000] = "";
    memset(long_target, 'x', sizeof long_target - 1);
    file_with("");
    CHECK_OK(FS(LINK, uv_fs_link, "file", "hard"));
    CHECK_EQ(status_of("file").st_nlink, 2);
    CHECK_OK(FS(SYMLINK, uv_fs_symlink, "./file", "soft", 0));
    CHECK_OK(FS(READLINK, uv_fs_readlink, "soft"));
    CHECK_STR(request.ptr, "./file");
    CHECK_OK(FS(REALPATH, uv_fs_realpath, "soft"));
    CHECK_STR(request.ptr, realpath("file", path));
    CHECK_OK(FS(SYMLINK, uv_fs_symlink, long_target, "long", UV_FS_SYMLINK_DIR));
    CHECK_OK(FS(READLINK, uv_fs_readlink, "long"));
    CHECK_STR(request.ptr, long_target);
    CHECK_EQ(FS(READLINK, uv_fs_readlink, "file"), UV_EINVAL);
    CHECK_OK(FS(SYMLINK, uv_fs_symlink, "circle", "circle", 0));
    CHECK_EQ(FS(REALPATH, uv_fs_realpath, "circle"), UV_ELOOP);
    CHECK_PTR(request.ptr, NULL);
  }
}

TEST(permissions) {
  BOTH_WAYS {
    int file = file_with("");
    CHECK_OK(FS(CHMOD, uv_fs_chmod, "file", 0640));
    CHECK_EQ(status_of("file").st_mode, S_IFREG | 0640);
    CHECK_EQ(FS(ACCESS, uv_fs_access, "file", X_OK), UV_EACCES);
    CHECK_OK(FS(FCHMOD, uv_fs_fchmod, file, 0700));
    CHECK_OK(FS(ACCESS, uv_fs_access, "file", R_OK | X_OK));
  }
}

TEST(owners) {
  needs_root();
  BOTH_WAYS {
    int file = file_with("");
    SYS(symlink("file", "link"));
    CHECK_OK(FS(CHOWN, uv_fs_chown, "link", 1, 2));
    CHECK_OK(FS(FCHOWN, uv_fs_fchown, file, -1, 3));
    CHECK_OK(FS(LCHOWN, uv_fs_lchown, "link", 4, 5));
    note("%d:%d", status_of("file").st_uid, status_of("file").st_gid);
    note("%d:%d", status_of("link").st_uid, status_of("link").st_gid);
    CHECK_NOTES("1:3 4:5");
  }
}

static void note_times(const char* path) {
  struct stat status = status_of(path);
  note("%ld+%ld/%ld+%ld", status.st_atim.tv_sec, status.st_atim.tv_nsec / 1000000,
       status.st_mtim.tv_sec, status.st_mtim.tv_nsec / 1000000);
}

TEST(times) {
  BOTH_WAYS {
    int file = file_with("");
    SYS(symlink("file", "link"));
    CHECK_OK(FS(UTIME, uv_fs_utime, "link", 100.25, 200.5));
    CHECK_OK(FS(LUTIME, uv_fs_lutime, "link", 300, 400));
    note_times("file");
    note_times("link");
    CHECK_OK(FS(FUTIME, uv_fs_futime, file, UV_FS_UTIME_OMIT, -1.25));
    note_times("file");
    CHECK_NOTES("100+250/200+500 300+0/400+0 100+250/-2+750");
    CHECK_OK(FS(UTIME, uv_fs_utime, "file", UV_FS_UTIME_OMIT, UV_FS_UTIME_NOW));
    CHECK_GE(status_of("file").st_mtime, status_of("link").st_ctime);
  }
}

TEST(temporary_names) {
  BOTH_WAYS {
    CHECK_OK(FS(MKDTEMP, uv_fs_mkdtemp, "folderXXXXXX"));
    CHECK_EQ(status_of(request.path).st_mode & (S_IFMT | 0777), S_IFDIR | 0700);
    int file = FS(MKSTEMP, uv_fs_mkstemp, "fileXXXXXX");
    CHECK_EQ(fcntl(file, F_GETFD), FD_CLOEXEC);
    CHECK_EQ(status_of(request.path).st_mode, S_IFREG | 0600);
    CHECK_EQ(FS(MKDTEMP, uv_fs_mkdtemp, "plain"), UV_EINVAL);
    CHECK_EQ(FS(MKSTEMP, uv_fs_mkstemp, "plain"), UV_EINVAL);
    CHECK_STR(request.path, "");
  }
}

static void fill_folder(void) {
  write_file("b", "");
  SYS(mkdir("a", 0700));
  SYS(symlink("b", "C"));
  SYS(mkfifo(".d", 0600));
}

TEST(scandir_sorts_by_bytes) {
  BOTH_WAYS {
    uv_dirent_t entry;
    CHECK_EQ(FS(SCANDIR, uv_fs_scandir, ".", 0), 0);
    CHECK_EQ(uv_fs_scandir_next(&request, &entry), UV_EOF);
    fill_folder();
    CHECK_EQ(FS(SCANDIR, uv_fs_scandir, ".", 0), 4);
    while (uv_fs_scandir_next(&request, &entry) != UV_EOF)
      note("%s:%d", entry.name, entry.type);
    CHECK_NOTES(".d:4 C:3 a:2 b:1");
    CHECK_EQ(FS(SCANDIR, uv_fs_scandir, ".", 0), 4);
    CHECK_OK(uv_fs_scandir_next(&request, &entry));
    CHECK_EQ(FS(SCANDIR, uv_fs_scandir, "b", 0), UV_ENOTDIR);
    CHECK_EQ(uv_fs_scandir_next(&request, &entry), UV_ENOTDIR);
  }
}

TEST(readdir_fills_the_entries_it_is_given) {
  BOTH_WAYS {
    uv_dirent_t entries[3];
    fill_folder();
    CHECK_EQ(FS(OPENDIR, uv_fs_opendir, "b"), UV_ENOTDIR);
    int before = count_descriptors();
    CHECK_OK(FS(OPENDIR, uv_fs_opendir, "."));
    uv_dir_t* folder = request.ptr;
    folder->dirents = entries;
    folder->nentries = COUNT(entries);
    for (int left = 4; left > 0; left -= request.result) {
      CHECK_EQ(FS(READDIR, uv_fs_readdir, folder), left > 3 ? 3 : left);
      for (int i = 0; i < request.result; i++)
        note("%s:%d", entries[i].name, entries[i].type);
    }
    CHECK(noted(".d:4") && noted("C:3") && noted("a:2") && noted("b:1"));
    take_notes();
    CHECK_EQ(FS(READDIR, uv_fs_readdir, folder), 0);
    CHECK_OK(FS(CLOSEDIR, uv_fs_closedir, folder));
    CHECK_EQ(count_descriptors(), before);
  }
}

TEST(copyfile) {
  BOTH_WAYS {
    SYS(fchmod(file_with("short"), 0777));
    write_file("copy", "something longer");
    CHECK_EQ(FS(COPYFILE, uv_fs_copyfile, "file", "copy", UV_FS_COPYFILE_EXCL), UV_EEXIST);
    CHECK_STR(read_file("copy"), "something longer");
    CHECK_OK(FS(COPYFILE, uv_fs_copyfile, "file", "copy", UV_FS_COPYFILE_FICLONE));
    CHECK_STR(read_file("copy"), "short");
    CHECK_EQ(status_of("copy").st_mode, S_IFREG | 0777);
    CHECK_OK(FS(COPYFILE, uv_fs_copyfile, "file", "./file", 0));
    CHECK_STR(read_file("file"), "short");
    CHECK_EQ(FS(COPYFILE, uv_fs_copyfile, "missing", "other", 0), UV_ENOENT);
    CHECK_LT(FS(COPYFILE, uv_fs_copyfile, ".", "other", 0), 0);
    CHECK_EQ(access("other", F_OK), -1);
  }
}

TEST(sendfile_to_a_file_and_to_a_pipe) {
  BOTH_WAYS {
    int ends[2];
    char text[8] = "";
    int file = file_with("abcdef");
    CHECK_EQ(FS(SENDFILE, uv_fs_sendfile, SYS(creat("copy", 0600)), file, 1, 3), 3);
    CHECK_STR(read_file("copy"), "bcd");
    SYS(pipe(ends));
    CHECK_EQ(FS(SENDFILE, uv_fs_sendfile, ends[1], file, 4, 100), 2);
    CHECK_EQ(FS(SENDFILE, uv_fs_sendfile, ends[1], file, 6, 100), 0);
    SYS(read(ends[0], text, sizeof text));
    CHECK_STR(text, "ef");
    CHECK_EQ(lseek(file, 0, SEEK_CUR), 0);
    CHECK_EQ(FS(SENDFILE, uv_fs_sendfile, -1, file, 0, 1), UV_EBADF);
  }
}

IMPROVEMENT(copyfile_copies_a_file_whose_stated_size_is_wrong) {
  BOTH_WAYS {
    CHECK_OK(FS(COPYFILE, uv_fs_copyfile, "/proc/sys/kernel/ostype", "copy", 0));
    CHECK_STR(read_file("copy"), "Linux\n");
  }
}

IMPROVEMENT(a_write_of_three_gibibytes_is_counted_in_full_or_refused) {
  size_t size = 1ul << 30;
  char* zeroes = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(zeroes != MAP_FAILED);
  uv_buf_t buffer = uv_buf_init(zeroes, size);
  uv_buf_t buffers[] = {buffer, buffer, buffer};
  int sink = SYS(open("/dev/null", O_WRONLY));
  BOTH_WAYS {
    /* The synchronous call returns an int, which cannot hold the count. */
    CHECK_EQ(FS(WRITE, uv_fs_write, sink, buffers, 3, -1), callback ? 3ll << 30 : UV_EINVAL);
  }
}
