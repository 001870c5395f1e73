/* Hexshard's C SDK. docs/c-sdk.md is its manual.
 *
 * cbindgen writes this file from sdks/c/src. To renew it:
 * UPDATE_FIXTURES=1 cargo test --test sdk --workspace header */

#ifndef HEXSHARD_H
#define HEXSHARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Grows whenever a struct or a function changes its form. A new field in `reserved` space is no such change.
#define HS_ABI_VERSION 1

// WebTransport where the server offers it and UDP gets through, and else WebSocket.
#define HS_TRANSPORT_AUTO 0

#define HS_TRANSPORT_WEBSOCKET 1

// With no fallback.
#define HS_TRANSPORT_WEBTRANSPORT 2

// Its boxes stop bodies and shots. Those of the other natures are only drawn.
#define HS_NATURE_SOLID 0

#define HS_NATURE_PASSABLE 1

#define HS_NATURE_LIQUID 2

#define HS_NATURE_CLIMBABLE 3

#define HS_ACTION_NONE 0

// It fires a weapon.
#define HS_ACTION_PRIMARY 1

#define HS_ACTION_SECONDARY 2

#define HS_ACTION_RELOAD 3

// The zone, with all its instances.
#define HS_TO_ZONE 0

// The hex and the six around it.
#define HS_TO_NEIGHBOURS 1

#define HS_TO_WORLD 2

// The cells along one side of a chunk.
#define HS_CHUNK_SIDE 32

#define HS_CHUNK_CELLS 32768

#define HS_STANCE_STANDING 0

#define HS_STANCE_CROUCHING 1

#define HS_STANCE_SWIMMING 2

#define HS_STANCE_CLIMBING 3

typedef enum HsResult {
  HS_RESULT_OK,
  // There is nothing to give, such as an event or a chunk. It is no error.
  HS_RESULT_NONE,
  // A null pointer, text that is not UTF-8, or a value that is out of range. Nothing was done.
  HS_RESULT_BAD_ARGUMENT,
  // Nothing was done, and `hs_last_error` has the code.
  HS_RESULT_REFUSED,
  // A fault in the SDK. Destroy the handle: every other call on it now fails.
  HS_RESULT_PANIC,
} HsResult;

// Each kind lists the fields that it fills. Skip the kinds that you do not know.
typedef enum HsEventKind {
  // An account has logged in, a client is in the world, or a server is taking players.
  HS_EVENT_KIND_READY,
  // The last event: `code`, `text`. Destroy the handle.
  HS_EVENT_KIND_CLOSED,
  // `request` is done, and durable if it changed anything stored.
  HS_EVENT_KIND_ACCEPTED,
  // `request`, `code`, `text`.
  HS_EVENT_KIND_REFUSED,
  // An account has a seat: `request`, `seat`.
  HS_EVENT_KIND_SEAT,
  // `who` said `text` under `name`. On a client, `code` is its channel, or empty for a line said aloud.
  HS_EVENT_KIND_CHAT,
  // `who` whispered `text` under `name`. On a server it is for `target`.
  HS_EVENT_KIND_WHISPER,
  // `text` should be shown to the player, who on a server is `who`.
  HS_EVENT_KIND_NOTICE,
  // A game's own event: `text`, which is JSON.
  HS_EVENT_KIND_GAME,
  // `who` swung and hit `target`, or 0 for nobody. `number` is the damage.
  HS_EVENT_KIND_SWING,
  // The edge `direction` has changed for the player, who on a server is `who`. `code` is empty if it is
  // open. Else it is a wall, `text` says why, and `number` is the place in the queue or 0.
  HS_EVENT_KIND_BORDER,
  // The player has crossed the edge `direction`. On a server `who` is gone: send their client to `seat`.
  HS_EVENT_KIND_CROSSED,
  // The player, who on a server is `who`, has been teleported or has respawned.
  HS_EVENT_KIND_WARPED,
  // The player's items or rights have changed. On a server that is `who`.
  HS_EVENT_KIND_PLAYER_CHANGED,
  // A client now sees the entity `who`.
  HS_EVENT_KIND_APPEARED,
  HS_EVENT_KIND_DISAPPEARED,
  // The chunk `cell` has loaded, or its blocks have changed.
  HS_EVENT_KIND_CHUNK_CHANGED,
  HS_EVENT_KIND_CHUNK_UNLOADED,
  // A client is finding its way back, and `text` says why. Its requests wait.
  HS_EVENT_KIND_RECONNECTING,
  HS_EVENT_KIND_RECONNECTED,
  // A client has been moved to another world or owned zone, whose id is `text`.
  HS_EVENT_KIND_RELOCATED,
  // A server's `request` to admit a player is done: `who`, `name`.
  HS_EVENT_KIND_ADMITTED,
  // A server no longer holds `who`: close their connection. `code`, `text`.
  HS_EVENT_KIND_DEPARTED,
  // A server's `cell` now holds the block `number`, durably. `who` changed it, or 0.
  HS_EVENT_KIND_EDITED,
  // A game's own mail, for `who` or, if that is 0, for the zone: `text`, which is JSON. It comes once.
  HS_EVENT_KIND_MAIL,
  // A server is saving and will close.
  HS_EVENT_KIND_DRAINING,
  // A property or the parent of the entity `who` has changed. It may be the client's own.
  HS_EVENT_KIND_DESCRIBED,
  // A client's player has taken the seat `number` in the vehicle `who`, or if that is 0 has got out.
  HS_EVENT_KIND_RIDE,
  // Another revision of the game is in force: fetch `GET /api/game` again.
  HS_EVENT_KIND_GAME_CHANGED,
  // A client's player no longer approaches the edge `direction`: take down what `BORDER` put up.
  HS_EVENT_KIND_BORDER_FAR,
  // The weapon `item` in a client's hand now has `number` rounds. `hs_client_hands` tells of its reload.
  HS_EVENT_KIND_MAGAZINE,
  // `who` has used their held `item`. `points` has where each ray of a hitscan shot ended.
  HS_EVENT_KIND_USED,
  // `target` has taken `number` damage from `who`, or from nobody if that is 0. Bare hands give `SWING`.
  HS_EVENT_KIND_HURT,
  // The projectile `who`, of the kind `number`, has ended at `points[0]`.
  HS_EVENT_KIND_IMPACT,
  // `who` will have dug `cell` in `number` milliseconds. At 0 they have given up.
  HS_EVENT_KIND_DIGGING,
  // The block in `cell` has `number` percent of its health left. It mends after 30 s with no more damage.
  HS_EVENT_KIND_CRACKED,
  // It follows `PLAYER_CHANGED` while a client's bag has items with data of their own.
  HS_EVENT_KIND_UNIQUE_ITEMS,
  // The widget `text`, which is JSON, is shown under the id `name`. `number` is 1 if all in the zone share it.
  HS_EVENT_KIND_SHOWN,
  // What had the id `name` and that `number` is gone.
  HS_EVENT_KIND_HIDDEN,
  // `hs_client_contents` has news of the thing `who`.
  HS_EVENT_KIND_CONTENTS,
  // The sound with the key `name`, from `points[0]` if there is one.
  HS_EVENT_KIND_SOUND,
  // The particles with the key `name`, at `points[0]`.
  HS_EVENT_KIND_PARTICLES,
  // `who` plays the clip `name` once.
  HS_EVENT_KIND_ANIMATE,
} HsEventKind;

// A login. Its events are `READY` or `CLOSED` for the login itself, then `SEAT` or `REFUSED` for each join.
typedef struct HsAccount HsAccount;

// A sphere of chunks, fetched nearest first. Its events are `CHUNK_CHANGED` and `CHUNK_UNLOADED`.
typedef struct HsChunks HsChunks;

// A player on Hexshard's own nodes. It stays connected, predicts and crosses borders on its own thread.
typedef struct HsClient HsClient;

// One run of one zone. It acts only while it is polled, so a game that hangs goes offline.
typedef struct HsServer HsServer;

// UTF-8 that ends in a zero. The SDK copies what it is given, and never gives null.
typedef const char *HsText;

// With neither a password nor a saved login, the account is a new guest's.
typedef struct HsAccountConfig {
  // Control's, such as `http://127.0.0.1:7700`, or several with commas between them.
  HsText url;
  // A guest may leave it null.
  HsText name;
  HsText password;
  // With a password: make the account rather than log in to it.
  bool should_register;
  // From `hs_account_saved_login`.
  HsText saved_login;
  // Room for later versions. It must be zero.
  uint64_t reserved[4];
} HsAccountConfig;

// A 1 m cell by its lowest corner, in world coordinates; or a chunk, counted in chunks.
typedef struct HsCell {
  int32_t x;
  int32_t y;
  int32_t z;
} HsCell;

// A place on a server, and the token that takes it once.
typedef struct HsSeat {
  HsText zone_id;
  HsText host;
  uint16_t port;
  HsText visit_token;
  // `host:port?VisitToken=token`, as Unreal's `ClientTravel` takes it.
  HsText travel_url;
} HsSeat;

// Metres, or metres a second. Y is up.
typedef struct HsVec3 {
  double x;
  double y;
  double z;
} HsVec3;

// Unused fields are 0 or empty. The strings and points last until the handle is next polled.
typedef struct HsEvent {
  enum HsEventKind kind;
  uint64_t request;
  // A player on a server, and an entity on a client.
  uint64_t who;
  uint64_t target;
  HsText code;
  HsText text;
  HsText name;
  struct HsCell cell;
  uint32_t number;
  // From 0 to 5.
  uint8_t direction;
  struct HsSeat seat;
  const struct HsVec3 *points;
  uint32_t point_count;
  uint16_t item;
  // Room for later versions.
  uint64_t reserved[2];
} HsEvent;

typedef struct HsError {
  // One of the HTTP API's codes, such as `too_far`.
  HsText code;
  HsText message;
} HsError;

typedef struct HsChunk {
  // The cell at `x, y, z` within the chunk is at `y * 1024 + z * 32 + x`. 0 is air.
  uint16_t blocks[HS_CHUNK_CELLS];
} HsChunk;

typedef struct HsClientConfig {
  // The id of a world or a zone, or null for wherever the player is or left.
  HsText destination;
  // In metres, up to 384. At 0 no chunks load and the body is not predicted.
  uint32_t view_distance;
  // An `HS_TRANSPORT_` value.
  uint32_t transport;
  // Room for later versions. It must be zero.
  uint64_t reserved[4];
} HsClientConfig;

// What the player holds down. Each axis runs from -1 to 1.
typedef struct HsControls {
  double forward;
  double right;
  // Counts while `fly` is set, where flight is allowed.
  double up;
  // Degrees from +x towards +z.
  double yaw;
  bool jump;
  bool run;
  bool fly;
} HsControls;

// In metres from a cell's lowest corner.
typedef struct HsCellBox {
  struct HsVec3 min;
  struct HsVec3 max;
} HsCellBox;

typedef struct HsForm {
  struct HsCellBox boxes[2];
  // 0 for air.
  uint8_t box_count;
  // An `HS_NATURE_` value.
  uint8_t nature;
  // Whether it takes time to dig.
  bool is_slow;
  // Room for later versions.
  uint64_t reserved[4];
} HsForm;

// Speeds are metres a second, and 0 where the game has no such way of moving.
typedef struct HsMechanics {
  double crouch_speed;
  double swim_speed;
  double climb_speed;
  // In metres from the eye, for building and giving.
  double reach;
  // Room for later versions.
  uint64_t reserved[4];
} HsMechanics;

// A block that the player looks at.
typedef struct HsPick {
  struct HsCell cell;
  uint16_t block;
  // Where the line of sight meets it.
  struct HsVec3 position;
  // The cell on that side of it, where a block would be placed.
  struct HsCell beside;
  // Room for later versions.
  uint64_t reserved[4];
} HsPick;

// What the player holds, and how they aim it.
typedef struct HsHands {
  // 0 with empty hands.
  uint16_t item;
  // Or 0.
  uint64_t unique;
  // In degrees upwards.
  double pitch;
  // Whether the server has told of this item's `rounds` and `reload_ms`.
  bool has_magazine;
  uint16_t rounds;
  // The time left of a reload, or 0.
  uint32_t reload_ms;
  // Room for later versions.
  uint64_t reserved[4];
} HsHands;

// As it should be drawn now.
typedef struct HsProjectile {
  // It keeps its id from hex to hex.
  uint32_t id;
  uint16_t kind;
  struct HsVec3 position;
  struct HsVec3 velocity;
  // Room for later versions.
  uint64_t reserved[4];
} HsProjectile;

// One of the bag's items that has data of its own.
typedef struct HsUniqueItem {
  uint64_t unique;
  uint16_t item;
  HsText json;
  // Room for later versions.
  uint64_t reserved[4];
} HsUniqueItem;

typedef struct HsBody {
  // Of the feet.
  struct HsVec3 position;
  struct HsVec3 velocity;
  // Degrees from +x towards +z, which is Unreal's yaw as it is.
  double yaw;
} HsBody;

typedef struct HsRights {
  bool is_owner;
  bool can_build;
  bool can_moderate;
} HsRights;

// The player's own state.
typedef struct HsView {
  uint64_t entity;
  // It lasts until the view is next read.
  HsText zone_id;
  // The centre of the hex, to subtract for a renderer with 32-bit floats. 0 in an owned zone.
  struct HsVec3 origin;
  // Predicted and smoothed, in world metres.
  struct HsBody body;
  uint16_t health;
  struct HsRights rights;
  // The entity that the player rides, or 0. From `seat` 0 the controls drive it.
  uint64_t vehicle;
  uint8_t seat;
  // False while it reconnects, and once it has closed.
  bool is_connected;
  // How many chunks around the player are missing or out of date.
  uint32_t chunks_outstanding;
  uint32_t round_trip_ms;
  // In metres above the feet. It is lower while the player crouches.
  double eye_height;
  // How often the server's word has moved the predicted body, or what it drives. Warps are not counted.
  uint32_t corrections;
  uint32_t largest_correction_mm;
  // An `HS_STANCE_` value.
  uint8_t stance;
  // Room for later versions.
  uint64_t reserved[1];
} HsView;

// Another entity, as it should be drawn now.
typedef struct HsEntity {
  uint64_t id;
  // 0 is a player.
  uint16_t kind;
  // What it rides on, or 0.
  uint64_t parent;
  struct HsVec3 position;
  double yaw;
  HsText name;
  int64_t health;
  // From 1, or 0 for none.
  uint8_t faction;
  // How far up a player who holds an item aims, in degrees.
  double pitch;
  // The item in a player's hand, or 0.
  uint16_t held;
  // An `HS_STANCE_` value.
  uint8_t stance;
  // If so, draw it by `hs_client_rotation` in place of `yaw`.
  bool tumbles;
  // Room for later versions.
  uint64_t reserved[2];
} HsEntity;

// A unit quaternion. Unrotated, a body has its length along +x.
typedef struct HsRotation {
  double x;
  double y;
  double z;
  double w;
} HsRotation;

// The vehicle or mount that the player's controls steer.
typedef struct HsDriven {
  uint64_t entity;
  uint16_t kind;
  // After the latest input. `hs_client_entities` has it smoothed, for drawing.
  struct HsBody body;
  // Room for later versions.
  uint64_t reserved[4];
} HsDriven;

// A property has a number or a text. A flag is 0 or 1, and items are the JSON `[[item, count], ...]`.
typedef struct HsProperty {
  int64_t number;
  // It lasts until a property is next read.
  HsText text;
} HsProperty;

// Zero the struct and set `host` and `port`: a server that control has started finds the rest in its
// environment.
typedef struct HsServerConfig {
  // Where clients connect.
  HsText host;
  uint16_t port;
  // Null for `HEXSHARD_URL`. It may be several, with commas between them.
  HsText url;
  // Null for `HEXSHARD_SERVER_KEY`.
  HsText server_key;
  // Null for `HEXSHARD_ZONE_ID`.
  HsText zone_id;
  // 0 for the zone's own limit, which also applies if it is lower.
  uint32_t max_players;
  // The server closes after this long with nobody in it. 0 for 60.
  uint32_t idle_seconds;
  // A neighbour is started when a player comes this near to its edge. 0 for 24.
  uint32_t wake_metres;
  // Room for later versions. It must be zero.
  uint64_t reserved[4];
} HsServerConfig;

// The strings last until this is next read.
typedef struct HsZone {
  HsText zone_id;
  HsText server_id;
  // In world metres: the centre of the hex at height 0, or 0 for an owned zone.
  struct HsVec3 origin;
  // From the centre to a corner, in metres. 0 for an owned zone.
  uint32_t hex_radius;
  uint32_t player_count;
  uint64_t block_count;
  uint64_t block_limit;
  // Room for later versions.
  uint64_t reserved[4];
} HsZone;

// The strings last until a player is next read.
typedef struct HsPlayer {
  // As the HTTP API names them.
  HsText player_id;
  HsText name;
  struct HsBody body;
  uint16_t health;
  struct HsRights rights;
  bool is_muted;
  // They had no saved place in this zone, and were put on Hexshard's spawn point.
  bool has_spawned;
  // The direction in which they crossed into this hex, from 0 to 5, or -1.
  int8_t direction;
  // The game's own JSON, as last set on any server. `null` at first.
  HsText state;
  // Room for later versions.
  uint64_t reserved[4];
} HsPlayer;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Starts to log in. Other calls need not wait for `READY`.
enum HsResult hs_account_create(const struct HsAccountConfig *config, struct HsAccount **account);

void hs_account_destroy(struct HsAccount *account);

enum HsResult hs_account_poll(struct HsAccount *account, struct HsEvent *event);

// A secret to store, which is all that a guest has to come back with. `HS_RESULT_NONE` before `READY`, and
// for the moment in which the login is being renewed. It lasts until this is next called.
enum HsResult hs_account_saved_login(struct HsAccount *account, HsText *saved);

// Asks for a seat on an engine's own server, and waits up to two minutes for one to start. `destination` is
// the id of a world or a zone, or null for wherever the player is or left. `request` may be null.
enum HsResult hs_account_join(struct HsAccount *account, HsText destination, uint64_t *request);

// The library's `HS_ABI_VERSION`, to compare with the header's.
uint32_t hs_abi_version(void);

// Why this thread's last failed call failed. The strings last until its next failure.
struct HsError hs_last_error(void);

// `view_distance` is in metres, and counts up to 384.
enum HsResult hs_chunks_create(struct HsAccount *account,
                               HsText zone_id,
                               uint32_t view_distance,
                               struct HsChunks **chunks);

void hs_chunks_destroy(struct HsChunks *chunks);

// Moves the sphere to the cell that the player is in.
enum HsResult hs_chunks_follow(struct HsChunks *chunks, struct HsCell cell);

// Takes what `hs_server_chunk_news` gave on the server. News may be lost, repeated or out of order: the
// latest is enough. That of a chunk outside the sphere is dropped, so hand it in again once the chunk loads.
//
// # Safety
// `news` points to `length` bytes, or `length` is 0.
enum HsResult hs_chunks_hear(struct HsChunks *chunks, const uint8_t *news, size_t length);

enum HsResult hs_chunks_poll(struct HsChunks *chunks, struct HsEvent *event);

// `HS_RESULT_NONE` unless the chunk is loaded.
enum HsResult hs_chunks_read(struct HsChunks *chunks, struct HsCell at, struct HsChunk *chunk);

// Starts to join. `READY` or `CLOSED` follows.
enum HsResult hs_client_create(struct HsAccount *account,
                               const struct HsClientConfig *config,
                               struct HsClient **client);

// Cuts the connection. Without `hs_client_leave` first, the body waits on the server for a while.
void hs_client_destroy(struct HsClient *client);

// The latest 16,384 unread events are kept.
enum HsResult hs_client_poll(struct HsClient *client, struct HsEvent *event);

// Logs out. `CLOSED` follows, with the code `left`.
enum HsResult hs_client_leave(struct HsClient *client);

// They hold until they are set again. The pitch and crouching are left as they are.
enum HsResult hs_client_set_controls(struct HsClient *client, const struct HsControls *controls);

// How far up the player aims, in degrees. Beyond 90 either way it counts as that.
enum HsResult hs_client_set_pitch(struct HsClient *client, double degrees);

// Crouches where the game allows it, dives in a liquid, and goes down what is climbed.
enum HsResult hs_client_set_crouch(struct HsClient *client, bool crouch);

// Strikes at whoever is shown in front of the player.
enum HsResult hs_client_swing(struct HsClient *client);

// The block shows at once, and goes again if it is refused.
enum HsResult hs_client_place(struct HsClient *client, struct HsCell cell, uint16_t block, uint64_t *request);

// A block that takes time to dig stays until the request is accepted, and later requests wait behind it.
enum HsResult hs_client_remove(struct HsClient *client, struct HsCell cell, uint64_t *request);

// Gives up each `hs_client_remove` that is waiting for its digging time. It is then refused with `cancelled`.
enum HsResult hs_client_stop_digging(struct HsClient *client);

// Opens or shuts a door within 6 m.
enum HsResult hs_client_open(struct HsClient *client, struct HsCell cell, bool open, uint64_t *request);

// Gives one of `hs_client_unique_items` to the entity `to`.
enum HsResult hs_client_give_unique(struct HsClient *client, uint64_t to, uint64_t unique, uint64_t *request);

// `to` is an entity.
enum HsResult hs_client_give(struct HsClient *client,
                             uint64_t to,
                             uint16_t item,
                             uint32_t count,
                             uint64_t *request);

enum HsResult hs_client_say(struct HsClient *client, HsText text, uint64_t *request);

// `to` is a player's name.
enum HsResult hs_client_whisper(struct HsClient *client, HsText to, HsText text, uint64_t *request);

// `channel` is "world", "faction" or a chat group's id.
enum HsResult hs_client_speak(struct HsClient *client, HsText channel, HsText text, uint64_t *request);

// Players who choose the same number cross borders together. 0 leaves the group.
enum HsResult hs_client_group(struct HsClient *client, uint32_t group, uint64_t *request);

// Uses an entity within 6 m, as the game sees fit: it may open a crate, or seat the player in a truck.
enum HsResult hs_client_interact(struct HsClient *client, uint64_t entity, uint64_t *request);

enum HsResult hs_client_dismount(struct HsClient *client, uint64_t *request);

// Sends a message to the game's rules, such as one of its commands. `json` may be null.
enum HsResult hs_client_send(struct HsClient *client, HsText name, HsText json, uint64_t *request);

// Of `hs_client_block`. `HS_RESULT_NONE` unless the cell's chunk is loaded.
enum HsResult hs_client_form(struct HsClient *client, struct HsCell cell, struct HsForm *form);

// For a mesher. It may change with `GAME_CHANGED`.
enum HsResult hs_client_form_of(struct HsClient *client, uint16_t block, struct HsForm *form);

enum HsResult hs_client_mechanics(struct HsClient *client, struct HsMechanics *mechanics);

// The first block along the player's yaw and pitch, by its boxes. `HS_RESULT_NONE` if none is within reach.
enum HsResult hs_client_pick(struct HsClient *client, struct HsPick *pick);

// Item 0 empties the hands. `unique` picks one that has data of its own, or is 0. It counts only while the bag
// has it.
enum HsResult hs_client_hold(struct HsClient *client,
                             uint16_t item,
                             uint64_t unique);

// Uses the held item once, by an `HS_ACTION_` value. A use during the item's cooldown is ignored.
enum HsResult hs_client_use_item(struct HsClient *client, uint32_t action);

// Uses the held item as often as it can be, until the action is `HS_ACTION_NONE`.
enum HsResult hs_client_set_trigger(struct HsClient *client, uint32_t action);

// Sets the yaw and the pitch, so that the next shot passes through a point of the scene as it is drawn now.
enum HsResult hs_client_aim_at(struct HsClient *client, struct HsVec3 target);

enum HsResult hs_client_hands(struct HsClient *client, struct HsHands *hands);

// Those in sight, in order of id. The array lasts until this is next called.
enum HsResult hs_client_projectiles(struct HsClient *client,
                                    const struct HsProjectile **projectiles,
                                    size_t *count);

// `hs_client_items` counts these too. The array and its strings last until this is next called.
enum HsResult hs_client_unique_items(struct HsClient *client,
                                     const struct HsUniqueItem **items,
                                     size_t *count);

// Uses a widget of what a `SHOWN` event gave under `id`. `values` is a JSON object of its inputs' values, or null.
enum HsResult hs_client_answer(struct HsClient *client,
                               HsText id,
                               bool shared,
                               HsText action,
                               HsText values,
                               uint64_t *request);

enum HsResult hs_client_close_window(struct HsClient *client, HsText id, uint64_t *request);

// Moves items out of a grid, to where it leads. `unique` picks one that has data, or is 0.
enum HsResult hs_client_move_items(struct HsClient *client,
                                   HsText id,
                                   uint16_t grid,
                                   uint16_t item,
                                   uint32_t count,
                                   uint64_t unique,
                                   uint64_t *request);

// Asks for a way back to a spawn, for a player who is stuck.
enum HsResult hs_client_rescue(struct HsClient *client, uint64_t *request);

// What a thing in an item grid holds, as JSON: `{"items": [{"item", "count"}], "uniques": [{"id", "item", "data"}]}`.
// Both are empty for any other entity. The string lasts until this is next called.
enum HsResult hs_client_contents(struct HsClient *client,
                                 uint64_t thing,
                                 HsText *json);

// Control's time in milliseconds since 1970, which gives the time of day. 0 in a game with no `day_length`.
enum HsResult hs_client_unix_ms(struct HsClient *client, uint64_t *unix_ms);

enum HsResult hs_client_view(struct HsClient *client, struct HsView *view);

// Everyone and everything else in sight, in order of id. The array lasts until this is next called.
enum HsResult hs_client_entities(struct HsClient *client, const struct HsEntity **entities, size_t *count);

// About the middle of the entity's box, as it should be drawn now. `HS_RESULT_NONE` unless it is in sight and tumbles.
enum HsResult hs_client_rotation(struct HsClient *client,
                                 uint64_t entity,
                                 struct HsRotation *rotation);

// `HS_RESULT_NONE` unless the player is driving.
enum HsResult hs_client_driven(struct HsClient *client, struct HsDriven *driven);

// Of any entity in sight, the player's own too. `HS_RESULT_NONE` if the player may not see it.
enum HsResult hs_client_property(struct HsClient *client,
                                 uint64_t entity,
                                 uint16_t property,
                                 struct HsProperty *value);

// With the player's unanswered edits. `HS_RESULT_NONE` unless the cell's chunk is loaded.
enum HsResult hs_client_block(struct HsClient *client, struct HsCell cell, uint16_t *block);

// As `hs_client_block`, for a whole chunk.
enum HsResult hs_client_chunk(struct HsClient *client, struct HsCell at, struct HsChunk *chunk);

// How many of an item the player's bag durably holds. A block's item has the block's number.
enum HsResult hs_client_items(struct HsClient *client, uint16_t item, uint32_t *count);

// The terrain with this zone's committed edits. A neighbour's edits are not in it.
enum HsResult hs_server_block(struct HsServer *server, struct HsCell cell, uint16_t *block);

// As `hs_server_block`, for a whole chunk.
enum HsResult hs_server_chunk(struct HsServer *server, struct HsCell at, struct HsChunk *chunk);

// A chunk's version and latest edits in under 512 bytes, for the engine to replicate and for `hs_chunks_hear`
// to take. Read it again on `CHUNK_CHANGED`. The bytes last until this is next called.
enum HsResult hs_server_chunk_news(struct HsServer *server,
                                   struct HsCell at,
                                   const uint8_t **news,
                                   size_t *length);

// Whether the player's rights, and an owned zone's sub-zones and leases, let them build in the cell.
enum HsResult hs_server_may_build(struct HsServer *server,
                                  uint64_t player,
                                  struct HsCell cell,
                                  bool *may_build);

// Starts to register and to load the zone. `READY` or `CLOSED` follows.
enum HsResult hs_server_create(const struct HsServerConfig *config, struct HsServer **server);

// Before `CLOSED` this is as a crash: what was confirmed is kept, and control finds the server offline.
void hs_server_destroy(struct HsServer *server);

// Sends heartbeats, commits and crossings, and gives the next event. On every frame, call it until it gives
// `HS_RESULT_NONE`.
enum HsResult hs_server_poll(struct HsServer *server, struct HsEvent *event);

// Lets nobody in, saves everyone and deregisters. Poll on until `CLOSED`, which comes within 20 s.
enum HsResult hs_server_drain(struct HsServer *server);

enum HsResult hs_server_zone(struct HsServer *server, struct HsZone *zone);

// Redeems the token that a client has shown. `ADMITTED` or `REFUSED` follows. If the player is here
// already, `DEPARTED` for their earlier connection comes first.
enum HsResult hs_server_admit(struct HsServer *server, HsText visit_token, uint64_t *request);

// Saves a player who has disconnected, and lets them go. `DEPARTED` follows, unless they are admitted again first.
enum HsResult hs_server_release(struct HsServer *server,
                                uint64_t player);

enum HsResult hs_server_player(struct HsServer *server, uint64_t player, struct HsPlayer *details);

// Tells where the engine has the player, on every frame. They are saved every 5 s, and handed to the
// neighbour at 2 m past an edge. `body` is written back: where a border is a wall, it is moved inside.
enum HsResult hs_server_move(struct HsServer *server, uint64_t player, struct HsBody *body);

// Sets the game's own JSON, which is saved and handed on with the body. For the moment in which a crossing is
// being committed it is refused with `server_busy`, as it could not go along.
enum HsResult hs_server_set_state(struct HsServer *server, uint64_t player, HsText json);

// At 0 the player is dead, and respawns after the game's delay. Refused as `hs_server_set_state` is.
enum HsResult hs_server_set_health(struct HsServer *server, uint64_t player, uint16_t health);

// Hits the nearest player within reach, in front and in plain sight. `SWING` follows. Refused with `dead`,
// or with `rate_limited` until the last swing has cooled down.
enum HsResult hs_server_swing(struct HsServer *server, uint64_t player);

// How many of an item the player's bag durably holds. A block's item has the block's number.
enum HsResult hs_server_items(struct HsServer *server, uint64_t player, uint16_t item, uint32_t *count);

// Whether the player has `speaker` on their block list, and so is not to be shown that one's `CHAT`.
enum HsResult hs_server_has_blocked(struct HsServer *server,
                                    uint64_t player,
                                    uint64_t speaker,
                                    bool *is_blocked);

// Moves a block from the bag into a cell, after the checks of Hexshard's own zones. `key` may be null. Of a
// player's requests with one key, on any servers within a day, one applies and all are accepted.
enum HsResult hs_server_place(struct HsServer *server,
                              uint64_t player,
                              struct HsCell cell,
                              uint16_t block,
                              HsText key,
                              uint64_t *request);

// Moves a cell's block into the bag. As `hs_server_place`.
enum HsResult hs_server_remove(struct HsServer *server,
                               uint64_t player,
                               struct HsCell cell,
                               HsText key,
                               uint64_t *request);

// Commits a JSON array of the server API's operations as one action, all or nothing, with the body and state of
// `player`, who asked for it. 0 is nobody. An operation's `player` is a number as in `who`, or left out for
// this one.
enum HsResult hs_server_commit(struct HsServer *server,
                               uint64_t player,
                               HsText operations,
                               HsText key,
                               uint64_t *request);

// `CHAT` follows on every server of the audience, this one too. `audience` is an `HS_TO_` value.
enum HsResult hs_server_say(struct HsServer *server,
                            uint64_t player,
                            uint32_t audience,
                            HsText text,
                            uint64_t *request);

// `to` is the name of a player on any server.
enum HsResult hs_server_whisper(struct HsServer *server,
                                uint64_t player,
                                HsText to,
                                HsText text,
                                uint64_t *request);

// Sends a game's own JSON. `GAME` follows on every server of the audience, this one too.
enum HsResult hs_server_emit(struct HsServer *server, uint32_t audience, HsText json, uint64_t *request);

// To Unreal's centimetres, with Z up. Swapping two axes also changes the handedness, so nothing is mirrored.
struct HsVec3 hs_to_unreal(struct HsVec3 metres);

struct HsVec3 hs_from_unreal(struct HsVec3 centimetres);

// The cell that holds a point which is given relative to `origin`.
struct HsCell hs_cell_at(struct HsVec3 origin, struct HsVec3 local);

struct HsCell hs_chunk_of(struct HsCell cell);

// Whether a block is neither air nor water. `hs_client_form_of` knows a game's own shapes and passable blocks.
bool hs_block_is_solid(uint16_t block);

// `0xRRGGBB` for one of the built-in blocks or plain colours, else 0.
uint32_t hs_block_colour(uint16_t block);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HEXSHARD_H */
