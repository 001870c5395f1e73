// Null and bad arguments give errors, and calls that come too early are refused.
//
//   arguments URL
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hexshard.h"

static void expect(HsResult result, HsResult wanted, const char *words, int line) {
  const bool is_error = wanted != HS_RESULT_OK && wanted != HS_RESULT_NONE;
  if (result != wanted || (is_error && strstr(hs_last_error().message, words) == NULL)) {
    fprintf(stderr, "line %d gave %d: %s\n", line, (int)result, hs_last_error().message);
    exit(1);
  }
}

#define GOOD(call) expect(call, HS_RESULT_OK, "", __LINE__)
#define BAD(call, words) expect(call, HS_RESULT_BAD_ARGUMENT, words, __LINE__)
#define NULLED(call) BAD(call, "is null")
#define EARLY(call) expect(call, HS_RESULT_REFUSED, "wait for READY", __LINE__)

static const HsCell cell = {0, 0, 0};
static const HsCell far = {INT32_MIN, 0, INT32_MAX};
static HsEvent event;
static HsChunk chunk;

static void null_handles(void) {
  hs_account_destroy(NULL);
  NULLED(hs_account_create(NULL, NULL));
  NULLED(hs_account_poll(NULL, &event));
  NULLED(hs_account_saved_login(NULL, NULL));
  NULLED(hs_account_join(NULL, NULL, NULL));

  hs_chunks_destroy(NULL);
  NULLED(hs_chunks_create(NULL, NULL, 0, NULL));
  NULLED(hs_chunks_follow(NULL, cell));
  NULLED(hs_chunks_hear(NULL, NULL, 0));
  NULLED(hs_chunks_poll(NULL, &event));
  NULLED(hs_chunks_read(NULL, cell, &chunk));

  hs_client_destroy(NULL);
  NULLED(hs_client_create(NULL, NULL, NULL));
  NULLED(hs_client_poll(NULL, &event));
  NULLED(hs_client_leave(NULL));
  NULLED(hs_client_place(NULL, cell, 1, NULL));
  NULLED(hs_client_view(NULL, NULL));
  NULLED(hs_client_entities(NULL, NULL, NULL));
  NULLED(hs_client_hold(NULL, 200, 0));
  NULLED(hs_client_stop_digging(NULL));

  hs_server_destroy(NULL);
  NULLED(hs_server_create(NULL, NULL));
  NULLED(hs_server_poll(NULL, &event));
  NULLED(hs_server_drain(NULL));
  NULLED(hs_server_admit(NULL, "token", NULL));
  NULLED(hs_server_move(NULL, 1, NULL));
  NULLED(hs_server_commit(NULL, 0, "[]", NULL, NULL));
}

static void weapons_and_shapes(HsClient *client) {
  size_t count;
  BAD(hs_client_set_pitch(client, NAN), "pitch");
  BAD(hs_client_aim_at(client, (HsVec3){0, NAN, 0}), "target: NaN is not a coordinate");
  BAD(hs_client_aim_at(client, (HsVec3){1e12, 0, 0}), "target");
  BAD(hs_client_hold(client, 0, 7), "item");
  BAD(hs_client_use_item(client, HS_ACTION_NONE), "action");
  BAD(hs_client_set_trigger(client, 4), "4 is not an HS_ACTION_ value");
  BAD(hs_client_open(client, far, true, NULL), "from the origin");
  BAD(hs_client_form(client, far, &(HsForm){0}), "from the origin");
  BAD(hs_client_projectiles(client, NULL, &count), "projectiles is null");
  BAD(hs_client_unique_items(client, &(const HsUniqueItem *){NULL}, NULL), "count is null");
  NULLED(hs_client_hands(client, NULL));
  NULLED(hs_client_rotation(client, 1, NULL));
  NULLED(hs_client_driven(client, NULL));
  NULLED(hs_client_form_of(client, 1, NULL));
  NULLED(hs_client_mechanics(client, NULL));
  NULLED(hs_client_pick(client, NULL));
  EARLY(hs_client_set_crouch(client, true));
  EARLY(hs_client_use_item(client, HS_ACTION_PRIMARY));
  EARLY(hs_client_give_unique(client, 2, 7, NULL));
  NULLED(hs_client_answer(client, "shop", false, NULL, NULL, NULL));
  NULLED(hs_client_close_window(client, NULL, NULL));
  NULLED(hs_client_contents(client, 1, NULL));
  NULLED(hs_client_unix_ms(client, NULL));
  EARLY(hs_client_move_items(client, "chest", 0, 9, 1, 0, NULL));
  EARLY(hs_client_rescue(client, NULL));
}

static void players(const char *url) {
  HsAccount *account = (HsAccount *)&event;
  NULLED(hs_account_create(&(HsAccountConfig){0}, &account));
  expect(account == NULL ? HS_RESULT_OK : HS_RESULT_NONE, HS_RESULT_OK, "", __LINE__);
  BAD(hs_account_create(&(HsAccountConfig){.url = "nowhere"}, &account), "not a server's URL");
  BAD(hs_account_create(&(HsAccountConfig){.url = url, .name = "\xff"}, &account), "not UTF-8");
  BAD(hs_account_create(&(HsAccountConfig){.url = url, .saved_login = "{}"}, &account), "saved_login");
  NULLED(hs_account_create(&(HsAccountConfig){.url = url, .password = "a long enough password"}, &account));
  GOOD(hs_account_create(&(HsAccountConfig){.url = url}, &account));
  NULLED(hs_account_poll(account, NULL));
  BAD(hs_account_join(account, "the moon", NULL), "neither a world nor a zone");

  HsChunks *chunks = NULL;
  BAD(hs_chunks_create(account, "w1", 32, &chunks), "not the id of a zone");
  GOOD(hs_chunks_create(account, "w1_0_0", UINT32_MAX, &chunks));
  BAD(hs_chunks_follow(chunks, far), "from the origin");
  BAD(hs_chunks_read(chunks, far, &chunk), "from the origin");
  NULLED(hs_chunks_hear(chunks, NULL, 3));
  BAD(hs_chunks_hear(chunks, (const uint8_t *)"\x7f\x01", 2), "ends early");
  expect(hs_chunks_read(chunks, cell, &chunk), HS_RESULT_NONE, "", __LINE__);

  HsClient *client = NULL;
  NULLED(hs_client_create(account, NULL, &client));
  BAD(hs_client_create(account, &(HsClientConfig){.transport = 7}, &client), "transport");
  BAD(hs_client_create(account, &(HsClientConfig){.reserved = {1}}, &client), "reserved");
  GOOD(hs_client_create(account, &(HsClientConfig){0}, &client));
  // The others share its thread, and must outlive it unharmed.
  hs_account_destroy(account);
  EARLY(hs_client_place(client, cell, 1, NULL));
  EARLY(hs_client_view(client, &(HsView){0}));
  BAD(hs_client_place(client, far, 1, NULL), "from the origin");
  BAD(hs_client_set_controls(client, &(HsControls){.forward = NAN}), "forward");
  BAD(hs_client_set_controls(client, &(HsControls){.yaw = INFINITY}), "yaw");
  NULLED(hs_client_set_controls(client, NULL));
  NULLED(hs_client_say(client, NULL, NULL));
  weapons_and_shapes(client);
  hs_chunks_destroy(chunks);
  hs_client_destroy(client);
}

static void servers(const char *url) {
  HsServerConfig config = {.host = "127.0.0.1", .port = 1, .url = url, .zone_id = "w1"};
  HsServer *server = NULL;
  BAD(hs_server_create(&config, &server), "HEXSHARD_SERVER_KEY is not set");
  config.server_key = "not the key";
  BAD(hs_server_create(&config, &server), "not the id of a zone");
  config.zone_id = "w1_0_0";
  GOOD(hs_server_create(&config, &server));
  EARLY(hs_server_admit(server, "token", NULL));
  BAD(hs_server_say(server, 1, 7, "hello", NULL), "audience");
  BAD(hs_server_set_state(server, 1, "{"), "json");
  BAD(hs_server_commit(server, 0, "7", NULL, NULL), "operations");
  NULLED(hs_server_move(server, 1, NULL));
  while (hs_server_poll(server, &event) == HS_RESULT_NONE) {
  }
  printf("%s\n", event.kind == HS_EVENT_KIND_CLOSED ? event.code : "open");
  expect(hs_server_admit(server, "token", NULL), HS_RESULT_REFUSED, "has closed", __LINE__);
  hs_server_destroy(server);
}

int main(int argc, char **argv) {
  if (argc != 2 || hs_abi_version() != HS_ABI_VERSION) {
    return 2;
  }
  null_handles();
  players(argv[1]);
  servers(argv[1]);
  return 0;
}
