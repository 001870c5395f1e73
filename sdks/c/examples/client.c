// Joins a world as a guest, lays a brick, runs east over the border, lays another and leaves.
//
//   client [URL [WORLD]]
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "hexshard.h"

enum { BRICK = 9, VIEW_METRES = 48 };

static bool succeeds(HsResult result) {
  if (result != HS_RESULT_OK) {
    fprintf(stderr, "a call failed: %s\n", hs_last_error().message);
  }
  return result == HS_RESULT_OK;
}

static bool lay_brick_overhead(HsClient *client) {
  HsView view;
  if (!succeeds(hs_client_view(client, &view))) {
    return false;
  }
  const HsCell cell = hs_cell_at(view.body.position, (HsVec3){0, 4, 0});
  printf("laying a brick at %d,%d,%d in %s\n", cell.x, cell.y, cell.z, view.zone_id);
  return succeeds(hs_client_place(client, cell, BRICK, NULL));
}

// False once the story is over.
static bool handle(HsClient *client, const HsEvent *event, int *bricks) {
  switch (event->kind) {
  case HS_EVENT_KIND_READY:
    return lay_brick_overhead(client);
  case HS_EVENT_KIND_ACCEPTED:
    if (++*bricks == 1) {
      return succeeds(hs_client_set_controls(client, &(HsControls){.forward = 1, .yaw = 0, .run = true}));
    }
    return succeeds(hs_client_leave(client));
  case HS_EVENT_KIND_CROSSED:
    printf("crossed edge %d\n", event->direction);
    return succeeds(hs_client_set_controls(client, &(HsControls){0})) && lay_brick_overhead(client);
  case HS_EVENT_KIND_REFUSED:
  case HS_EVENT_KIND_CLOSED:
    printf("%s: %s\n", event->code, event->text);
    return false;
  default:
    return true;
  }
}

static bool play(HsClient *client) {
  for (int bricks = 0;;) {
    HsEvent event;
    const HsResult polled = hs_client_poll(client, &event);
    if (polled == HS_RESULT_NONE) {
      // A game would draw its frame here, from hs_client_view, hs_client_entities and hs_client_chunk.
      nanosleep(&(struct timespec){.tv_nsec = 16 * 1000 * 1000}, NULL);
    } else if (!succeeds(polled)) {
      return false;
    } else if (!handle(client, &event, &bricks)) {
      return strcmp(event.code, "left") == 0;
    }
  }
}

int main(int argc, char **argv) {
  const HsAccountConfig config = {.url = argc > 1 ? argv[1] : "http://127.0.0.1:7700"};
  const HsClientConfig joining = {.destination = argc > 2 ? argv[2] : NULL, .view_distance = VIEW_METRES};
  HsAccount *account = NULL;
  HsClient *client = NULL;
  const bool has_played = succeeds(hs_account_create(&config, &account)) &&
                          succeeds(hs_client_create(account, &joining, &client)) && play(client);
  hs_client_destroy(client);
  hs_account_destroy(account);
  return has_played ? 0 : 1;
}
