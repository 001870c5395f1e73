// Hexshard's C SDK for C++17: handles that free themselves, and answers that own their strings. It throws
// nothing. Each method is the C function of its name, and hexshard.h says what that does.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hexshard.h"

namespace hexshard {

using PlayerNumber = uint64_t;
using Request = uint64_t;

// How a call went. It is true if it went well.
struct Status {
  HsResult result = HS_RESULT_OK;
  std::string code;
  std::string message;

  Status(HsResult outcome) : result(outcome) {
    if (result != HS_RESULT_OK && result != HS_RESULT_NONE) {
      const HsError error = hs_last_error();
      code = error.code;
      message = error.message;
    }
  }
  explicit operator bool() const { return result == HS_RESULT_OK; }
};

// A status with a value, which is empty unless the status is true.
template <typename T> struct [[nodiscard]] Result : Status {
  T value;

  Result(HsResult outcome, T given) : Status(outcome), value(std::move(given)) {}
  T &operator*() { return value; }
  T *operator->() { return &value; }
  const T &operator*() const { return value; }
  const T *operator->() const { return &value; }
};

struct Seat {
  std::string zone_id;
  std::string host;
  uint16_t port;
  std::string visit_token;
  std::string travel_url;
};

struct Event {
  HsEventKind kind;
  Request request;
  uint64_t who;
  uint64_t target;
  std::string code;
  std::string text;
  std::string name;
  HsCell cell;
  uint32_t number;
  uint8_t direction;
  Seat seat;
  std::vector<HsVec3> points{};
  uint16_t item = 0;
};

struct Player {
  std::string player_id;
  std::string name;
  HsBody body;
  uint16_t health;
  HsRights rights;
  bool is_muted;
  bool has_spawned;
  int8_t direction;
  std::string state;
};

namespace detail {

template <typename T, typename Function, typename... Arguments>
Result<T> ask(Function function, Arguments... arguments) {
  T value{};
  const HsResult result = function(arguments..., &value);
  return {result, value};
}

template <typename Function, typename Raw>
Result<std::unique_ptr<HsChunk>> read_chunk(Function function, Raw *raw, HsCell at) {
  auto chunk = std::make_unique<HsChunk>();
  const HsResult result = function(raw, at, chunk.get());
  return {result, result == HS_RESULT_OK ? std::move(chunk) : nullptr};
}

template <typename T, typename Function> Result<std::vector<T>> read_list(Function function, HsClient *raw) {
  const T *first = nullptr;
  size_t count = 0;
  const HsResult result = function(raw, &first, &count);
  return {result, {first, first + count}};
}

template <typename Raw> class Handle {
public:
  // For the C functions. Null if the handle is empty, which they refuse.
  Raw *raw() const { return raw_.get(); }

  // The next event, if there is one. A panic in the SDK comes as CLOSED, and empties the handle.
  std::optional<Event> poll() {
    if (!raw_) {
      return std::nullopt;
    }
    const Result<HsEvent> polled = ask<HsEvent>(poll_, raw());
    if (polled.result == HS_RESULT_PANIC) {
      raw_.reset();
      return Event{HS_EVENT_KIND_CLOSED, 0, 0, 0, polled.code, polled.message, {}, {}, 0, 0, {}};
    }
    if (!polled) {
      return std::nullopt;
    }
    const HsEvent &it = *polled;
    Seat seat{it.seat.zone_id, it.seat.host, it.seat.port, it.seat.visit_token, it.seat.travel_url};
    Event event{it.kind, it.request, it.who,    it.target,    it.code,        it.text,
                it.name, it.cell,    it.number, it.direction, std::move(seat)};
    event.points.assign(it.points, it.points + it.point_count);
    event.item = it.item;
    return event;
  }

protected:
  using Poll = HsResult (*)(Raw *, HsEvent *);
  Handle(Raw *owned, Poll poll_raw, void (*destroy)(Raw *)) : raw_(owned, destroy), poll_(poll_raw) {}

private:
  std::unique_ptr<Raw, void (*)(Raw *)> raw_;
  Poll poll_;
};

template <typename Wrapper, typename Raw, typename Function, typename... Arguments>
Result<Wrapper> create(Function function, Arguments... arguments) {
  Raw *raw = nullptr;
  const HsResult result = function(arguments..., &raw);
  return {result, Wrapper(raw)};
}

} // namespace detail

class Account : public detail::Handle<HsAccount> {
public:
  explicit Account(HsAccount *owned = nullptr) : Handle(owned, hs_account_poll, hs_account_destroy) {}
  static Result<Account> create(const HsAccountConfig &config) {
    return detail::create<Account, HsAccount>(hs_account_create, &config);
  }

  Result<Request> join(const std::string &destination) {
    return detail::ask<Request>(hs_account_join, raw(), destination.c_str());
  }
  Result<std::string> saved_login() {
    HsText saved = "";
    const HsResult result = hs_account_saved_login(raw(), &saved);
    return {result, saved};
  }
};

class Chunks : public detail::Handle<HsChunks> {
public:
  explicit Chunks(HsChunks *owned = nullptr) : Handle(owned, hs_chunks_poll, hs_chunks_destroy) {}
  static Result<Chunks> create(Account &account, const std::string &zone_id, uint32_t view_distance) {
    return detail::create<Chunks, HsChunks>(hs_chunks_create, account.raw(), zone_id.c_str(), view_distance);
  }

  Status follow(HsCell cell) { return hs_chunks_follow(raw(), cell); }
  Status hear(const uint8_t *news, size_t length) { return hs_chunks_hear(raw(), news, length); }
  Result<std::unique_ptr<HsChunk>> read(HsCell at) { return detail::read_chunk(hs_chunks_read, raw(), at); }
};

// The strings of a view, an entity, a unique item and a property last as long as they do in C.
class Client : public detail::Handle<HsClient> {
public:
  explicit Client(HsClient *owned = nullptr) : Handle(owned, hs_client_poll, hs_client_destroy) {}
  static Result<Client> create(Account &account, const HsClientConfig &config) {
    return detail::create<Client, HsClient>(hs_client_create, account.raw(), &config);
  }

  Status leave() { return hs_client_leave(raw()); }
  Status set_controls(const HsControls &controls) { return hs_client_set_controls(raw(), &controls); }
  Status set_pitch(double degrees) { return hs_client_set_pitch(raw(), degrees); }
  Status set_crouch(bool crouch) { return hs_client_set_crouch(raw(), crouch); }
  Status swing() { return hs_client_swing(raw()); }
  Status hold(uint16_t item, uint64_t unique = 0) { return hs_client_hold(raw(), item, unique); }
  Status use_item(uint32_t action) { return hs_client_use_item(raw(), action); }
  Status set_trigger(uint32_t action) { return hs_client_set_trigger(raw(), action); }
  Status aim_at(HsVec3 target) { return hs_client_aim_at(raw(), target); }
  Result<Request> place(HsCell cell, uint16_t block) {
    return detail::ask<Request>(hs_client_place, raw(), cell, block);
  }
  Result<Request> remove(HsCell cell) { return detail::ask<Request>(hs_client_remove, raw(), cell); }
  Status stop_digging() { return hs_client_stop_digging(raw()); }
  Result<Request> open(HsCell cell, bool is_open) {
    return detail::ask<Request>(hs_client_open, raw(), cell, is_open);
  }
  Result<Request> give_unique(uint64_t to, uint64_t unique) {
    return detail::ask<Request>(hs_client_give_unique, raw(), to, unique);
  }
  Result<Request> give(uint64_t to, uint16_t item, uint32_t count) {
    return detail::ask<Request>(hs_client_give, raw(), to, item, count);
  }
  Result<Request> say(const std::string &text) {
    return detail::ask<Request>(hs_client_say, raw(), text.c_str());
  }
  Result<Request> whisper(const std::string &to, const std::string &text) {
    return detail::ask<Request>(hs_client_whisper, raw(), to.c_str(), text.c_str());
  }
  Result<Request> speak(const std::string &channel, const std::string &text) {
    return detail::ask<Request>(hs_client_speak, raw(), channel.c_str(), text.c_str());
  }
  Result<Request> group(uint32_t number) { return detail::ask<Request>(hs_client_group, raw(), number); }
  Result<Request> interact(uint64_t entity) {
    return detail::ask<Request>(hs_client_interact, raw(), entity);
  }
  Result<Request> dismount() { return detail::ask<Request>(hs_client_dismount, raw()); }
  Result<Request> send(const std::string &name, const std::string &json = "") {
    return detail::ask<Request>(hs_client_send, raw(), name.c_str(), json.c_str());
  }
  Result<Request> answer(const std::string &id, bool is_shared, const std::string &action,
                         const std::string &values = "") {
    return detail::ask<Request>(hs_client_answer, raw(), id.c_str(), is_shared, action.c_str(),
                                values.c_str());
  }
  Result<Request> close_window(const std::string &id) {
    return detail::ask<Request>(hs_client_close_window, raw(), id.c_str());
  }
  Result<Request> move_items(const std::string &id, uint16_t grid, uint16_t item, uint32_t count,
                             uint64_t unique = 0) {
    return detail::ask<Request>(hs_client_move_items, raw(), id.c_str(), grid, item, count, unique);
  }
  Result<Request> rescue() { return detail::ask<Request>(hs_client_rescue, raw()); }

  Result<HsView> view() { return detail::ask<HsView>(hs_client_view, raw()); }
  Result<HsProperty> property(uint64_t entity, uint16_t id) {
    return detail::ask<HsProperty>(hs_client_property, raw(), entity, id);
  }
  Result<uint16_t> block(HsCell cell) { return detail::ask<uint16_t>(hs_client_block, raw(), cell); }
  Result<std::unique_ptr<HsChunk>> chunk(HsCell at) { return detail::read_chunk(hs_client_chunk, raw(), at); }
  Result<uint32_t> items(uint16_t item) { return detail::ask<uint32_t>(hs_client_items, raw(), item); }
  Result<std::vector<HsEntity>> entities() { return detail::read_list<HsEntity>(hs_client_entities, raw()); }
  Result<HsRotation> rotation(uint64_t entity) {
    return detail::ask<HsRotation>(hs_client_rotation, raw(), entity);
  }
  Result<HsDriven> driven() { return detail::ask<HsDriven>(hs_client_driven, raw()); }
  Result<HsHands> hands() { return detail::ask<HsHands>(hs_client_hands, raw()); }
  Result<std::vector<HsProjectile>> projectiles() {
    return detail::read_list<HsProjectile>(hs_client_projectiles, raw());
  }
  Result<std::vector<HsUniqueItem>> unique_items() {
    return detail::read_list<HsUniqueItem>(hs_client_unique_items, raw());
  }
  Result<const char *> contents(uint64_t thing) {
    return detail::ask<const char *>(hs_client_contents, raw(), thing);
  }
  Result<uint64_t> unix_ms() { return detail::ask<uint64_t>(hs_client_unix_ms, raw()); }
  Result<HsForm> form(HsCell cell) { return detail::ask<HsForm>(hs_client_form, raw(), cell); }
  Result<HsForm> form_of(uint16_t id) { return detail::ask<HsForm>(hs_client_form_of, raw(), id); }
  Result<HsMechanics> mechanics() { return detail::ask<HsMechanics>(hs_client_mechanics, raw()); }
  Result<HsPick> pick() { return detail::ask<HsPick>(hs_client_pick, raw()); }
};

class Server : public detail::Handle<HsServer> {
public:
  explicit Server(HsServer *owned = nullptr) : Handle(owned, hs_server_poll, hs_server_destroy) {}
  static Result<Server> create(const HsServerConfig &config) {
    return detail::create<Server, HsServer>(hs_server_create, &config);
  }

  Status drain() { return hs_server_drain(raw()); }
  // Its strings last until it is next read.
  Result<HsZone> zone() { return detail::ask<HsZone>(hs_server_zone, raw()); }

  Result<Request> admit(const std::string &visit_token) {
    return detail::ask<Request>(hs_server_admit, raw(), visit_token.c_str());
  }
  Status release(PlayerNumber who) { return hs_server_release(raw(), who); }
  Result<Player> player(PlayerNumber who) {
    HsPlayer it{"", "", {}, 0, {}, false, false, -1, "", {}};
    const HsResult result = hs_server_player(raw(), who, &it);
    return {result,
            {it.player_id, it.name, it.body, it.health, it.rights, it.is_muted, it.has_spawned, it.direction,
             it.state}};
  }
  Status move(PlayerNumber who, HsBody &body) { return hs_server_move(raw(), who, &body); }
  Status set_state(PlayerNumber who, const std::string &json) {
    return hs_server_set_state(raw(), who, json.c_str());
  }
  Status set_health(PlayerNumber who, uint16_t health) { return hs_server_set_health(raw(), who, health); }
  Status swing(PlayerNumber who) { return hs_server_swing(raw(), who); }
  Result<uint32_t> items(PlayerNumber who, uint16_t item) {
    return detail::ask<uint32_t>(hs_server_items, raw(), who, item);
  }
  Result<bool> has_blocked(PlayerNumber who, PlayerNumber speaker) {
    return detail::ask<bool>(hs_server_has_blocked, raw(), who, speaker);
  }

  Result<Request> place(PlayerNumber who, HsCell cell, uint16_t block, const std::string &key = "") {
    return detail::ask<Request>(hs_server_place, raw(), who, cell, block, key.c_str());
  }
  Result<Request> remove(PlayerNumber who, HsCell cell, const std::string &key = "") {
    return detail::ask<Request>(hs_server_remove, raw(), who, cell, key.c_str());
  }
  Result<Request> commit(PlayerNumber who, const std::string &operations, const std::string &key = "") {
    return detail::ask<Request>(hs_server_commit, raw(), who, operations.c_str(), key.c_str());
  }
  Result<Request> say(PlayerNumber who, uint32_t audience, const std::string &text) {
    return detail::ask<Request>(hs_server_say, raw(), who, audience, text.c_str());
  }
  Result<Request> whisper(PlayerNumber who, const std::string &to, const std::string &text) {
    return detail::ask<Request>(hs_server_whisper, raw(), who, to.c_str(), text.c_str());
  }
  Result<Request> emit(uint32_t audience, const std::string &json) {
    return detail::ask<Request>(hs_server_emit, raw(), audience, json.c_str());
  }

  Result<bool> may_build(PlayerNumber who, HsCell cell) {
    return detail::ask<bool>(hs_server_may_build, raw(), who, cell);
  }
  Result<uint16_t> block(HsCell cell) { return detail::ask<uint16_t>(hs_server_block, raw(), cell); }
  Result<std::unique_ptr<HsChunk>> chunk(HsCell at) { return detail::read_chunk(hs_server_chunk, raw(), at); }
  Result<std::vector<uint8_t>> chunk_news(HsCell at) {
    const uint8_t *first = nullptr;
    size_t length = 0;
    const HsResult result = hs_server_chunk_news(raw(), at, &first, &length);
    return {result, {first, first + length}};
  }
};

} // namespace hexshard
