/* An actor that makes pool requests. Each is finished, bar its callback, before the program goes
   on: the pool has one thread, and a job from another loop is sent in behind the request. */
#include "differential.h"

static uv_loop_t other_loop;
static uv_sem_t gate;

static void wait_at_gate(uv_work_t* work) {
  uv_sem_wait(&gate);
}

static void queue_on_other_loop(uv_work_t* work, uv_work_cb job) {
  static bool ready;
  clock_is_fake = false;
  if (!ready) {
    CHECK_OK(uv_loop_init(&other_loop));
    CHECK_OK(uv_sem_init(&gate, 0));
    ready = true;
  }
  CHECK_OK(uv_queue_work(&other_loop, work, job, NULL));
  clock_is_fake = true;
}

static void wait_for_the_pool(void) {
  uv_work_t last;
  queue_on_other_loop(&last, empty_job);
  clock_is_fake = false;
  CHECK_OK(uv_run(&other_loop, UV_RUN_DEFAULT));
  clock_is_fake = true;
}

static void after_work(uv_work_t* work, int status) {
  actor* self = work->data;
  free(work);
  called(self, "work %d", status);
}

static void after_file(uv_fs_t* request) {
  actor* self = request->data;
  uv_fs_type type = request->fs_type;
  ssize_t result = request->result;
  uv_fs_req_cleanup(request);
  free(request);
  called(self, "file request %d gave %zd", type, result);
}

static void start_request(actor* self, union uv_any_req* request) {
  char path[16];
  snprintf(path, sizeof path, "%d-%d", self->id, pick(self, 2));
  switch (pick(self, 6)) {
    case 0:
      CALL(self, uv_fs_mkdir(LOOP, &request->fs, path, 0700, after_file));
      break;
    case 1:
      CALL(self, uv_fs_rmdir(LOOP, &request->fs, path, after_file));
      break;
    case 2:
      CALL(self, uv_fs_stat(LOOP, &request->fs, path, after_file));
      break;
    case 3:
      CALL(self, uv_fs_scandir(LOOP, &request->fs, path, 0, after_file));
      break;
    default:
      CALL(self, uv_queue_work(LOOP, &request->work, empty_job, after_work));
  }
}

static void act_on_requests(actor* self) {
  uv_work_t obstacle;
  union uv_any_req* request = malloc(sizeof *request);
  request->req.data = self;
  bool cancels_in_time = pick(self, 4) == 0;
  if (cancels_in_time)
    queue_on_other_loop(&obstacle, wait_at_gate);
  start_request(self, request);
  if (cancels_in_time) {
    CALL(self, uv_cancel(&request->req));
    uv_sem_post(&gate);
  }
  wait_for_the_pool();
  if (!cancels_in_time && pick(self, 4) == 0)
    CALL(self, uv_cancel(&request->req));
}

const kind request_kind = {"requests", true, NULL, act_on_requests};
