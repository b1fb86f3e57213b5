/* The means of workloads.h, as a careful program writes them on stock libuv. */
#include "workloads.h"

struct node {
  struct node* next;
  void (*run)(void*);
  void* value;
};

struct list {
  struct node* first;
  struct node* last;
  size_t length;
};

static struct node* new_node(void (*run)(void*), void* value) {
  struct node* node = allocate(sizeof *node);
  REQUIRE(node != NULL);
  *node = (struct node){NULL, run, value};
  return node;
}

static void append(struct list* list, struct node* node) {
  *(list->length++ > 0 ? &list->last->next : &list->first) = node;
  list->last = node;
}

static struct node* take_all(struct list* list) {
  struct node* first = list->first;
  *list = (struct list){0};
  return first;
}

static void run_all(struct node* node) {
  while (node != NULL) {
    struct node taken = *node;
    free(node);
    taken.run(taken.value);
    node = taken.next;
  }
}

/* Tasks: lists that an idle handle empties. */

static struct list tasks[3];

static void run_tasks(uv_idle_t* idle) {
  (void)idle;
  while (tasks[TICK].length + tasks[MICROTASK].length > 0) {
    run_all(take_all(&tasks[TICK]));
    run_all(take_all(&tasks[MICROTASK]));
  }
  run_all(take_all(&tasks[IMMEDIATE]));
}

void queue_task(enum queue queue, void (*run)(void*), void* argument) {
  static uv_idle_t idle;
  if (idle.loop == NULL) {
    OK(uv_idle_init(uv_default_loop(), &idle));
    OK(uv_idle_start(&idle, run_tasks));
  }
  append(&tasks[queue], new_node(run, argument));
}

/* Messages: a list under a mutex, which uv_async_send has the receiver take all at once. */

static struct mailbox {
  _Alignas(128) uv_mutex_t mutex;
  struct list messages;
  bool sender_waits;
  _Alignas(128) uv_async_t has_messages;
  uv_async_t has_room;
  const struct behaviour* behaviour;
} mailboxes[2];

static void read_mailbox(uv_async_t* async) {
  struct mailbox* mailbox = async->data;
  uv_mutex_lock(&mailbox->mutex);
  struct node* first = take_all(&mailbox->messages);
  bool sender_waits = mailbox->sender_waits;
  mailbox->sender_waits = false;
  uv_mutex_unlock(&mailbox->mutex);
  if (sender_waits)
    OK(uv_async_send(&mailbox->has_room));
  run_all(first);
}

static void on_room(uv_async_t* async) {
  (void)async;
  mailboxes[PARENT].behaviour->on_room();
}

void start_worker(const struct behaviour* behaviour) {
  uv_loop_t* loops[] = {uv_default_loop(), new_loop()};
  for (int side = PARENT; side <= WORKER; side++) {
    struct mailbox* mailbox = &mailboxes[side];
    mailbox->behaviour = behaviour;
    mailbox->has_messages.data = mailbox;
    OK(uv_mutex_init(&mailbox->mutex));
    OK(uv_async_init(loops[side], &mailbox->has_messages, read_mailbox));
    OK(uv_async_init(loops[!side], &mailbox->has_room, on_room));
  }
  OK(uv_async_send(&mailboxes[PARENT].has_room));
  run_in_thread(loops[WORKER]);
}

bool send_from(enum side side, void* message) {
  struct mailbox* mailbox = &mailboxes[!side];
  struct node* node = malloc(sizeof *node);
  REQUIRE(node != NULL);
  *node = (struct node){NULL, mailbox->behaviour->on_message[!side], message};
  uv_mutex_lock(&mailbox->mutex);
  bool has_room = mailbox->messages.length < CAPACITY;
  if (has_room)
    append(&mailbox->messages, node);
  else
    mailbox->sender_waits = true;
  uv_mutex_unlock(&mailbox->mutex);
  if (has_room)
    OK(uv_async_send(&mailbox->has_messages));
  else
    free(node);
  return has_room;
}

/* The relay: one buffer, written at once where it can be. Reading pauses until the rest has gone.
 */

static uv_stream_t* relay_source;
static uv_stream_t* relay_sink;
static uint64_t relayed;

static void forward(uv_stream_t* source, ssize_t size, const uv_buf_t* buffer);

static void resume(uv_write_t* request, int status) {
  (void)request;
  OK(status);
  OK(uv_read_start(relay_source, lend_buffer, forward));
}

static void forward(uv_stream_t* source, ssize_t size, const uv_buf_t* buffer) {
  static uv_write_t request;
  if (OK(size) == 0)
    return;
  uv_buf_t rest = uv_buf_init(buffer->base, size);
  int written = uv_try_write(relay_sink, &rest, 1);
  written = written == UV_EAGAIN ? 0 : OK(written);
  relayed += size;
  if (written < size) {
    rest = uv_buf_init(rest.base + written, size - written);
    OK(uv_read_stop(source));
    OK(uv_write(&request, relay_sink, &rest, 1, resume));
  }
}

void start_relay(uv_stream_t* source, uv_stream_t* sink) {
  relay_source = source;
  relay_sink = sink;
  resume(NULL, 0);
}

uint64_t bytes_relayed(void) {
  return relayed;
}
