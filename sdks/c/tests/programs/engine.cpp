// The C++ layer, used as an engine's plugin uses it. Each story is a test of its own.
//
//   engine STORY [URL SERVER_KEY ZONE [SAVED_LOGIN]]
#include <chrono>
#include <cstdio>
#include <thread>

#include "hexshard_engine.hpp"

using namespace hexshard;

#define EXPECT(condition) expect(static_cast<bool>(condition), #condition, __LINE__)

namespace {

constexpr uint16_t stone = 1, brick = 9;
std::vector<std::string> arguments;

void expect(bool holds, const char *condition, int line) {
  if (!holds) {
    std::fprintf(stderr, "line %d: %s; the last error was: %s\n", line, condition, hs_last_error().message);
    std::exit(1);
  }
}

bool is_near(HsVec3 a, HsVec3 b) {
  return std::abs(a.x - b.x) + std::abs(a.y - b.y) + std::abs(a.z - b.z) < 0.01;
}
bool is_same(HsCell a, HsCell b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
uint16_t &cell_of(HsChunk &chunk, HsCell at) {
  return chunk.blocks[(at.y & 31) * 1024 + (at.z & 31) * 32 + (at.x & 31)];
}

// The test that runs this program sets the limit.
void until(const std::function<bool()> &is_met) {
  while (!is_met()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

template <typename Handle> Event next(Handle &handle, HsEventKind kind) {
  std::optional<Event> event;
  until([&] {
    while ((event = handle.poll()) && event->kind != kind) {
      EXPECT(event->kind != HS_EVENT_KIND_CLOSED);
    }
    return event.has_value();
  });
  return *event;
}

// The code of its refusal, or nothing.
template <typename Handle> std::string answer(Handle &handle, const Result<Request> &request) {
  EXPECT(request);
  std::optional<Event> event;
  until([&] { return (event = handle.poll()) && event->request == *request; });
  return event->code;
}

Account log_in(const char *name, const char *saved = nullptr) {
  auto account = Account::create({arguments[1].c_str(), name, nullptr, false, saved, {}});
  EXPECT(account);
  next(*account, HS_EVENT_KIND_READY);
  return std::move(*account);
}

struct Level {
  Server server;
  Logins logins;

  explicit Level(uint32_t idle_seconds = 0) {
    HsServerConfig config{};
    config.host = "127.0.0.1";
    config.port = 7777;
    config.url = arguments[1].c_str();
    config.server_key = arguments[2].c_str();
    config.zone_id = arguments[3].c_str();
    config.idle_seconds = idle_seconds;
    server = std::move(*Server::create(config));
    next(server, HS_EVENT_KIND_READY);
  }

  std::string check(const std::string &token) {
    std::optional<std::string> refusal;
    logins.begin(server, token, [&](const std::string &why) { refusal = why; });
    until([&] {
      const auto event = server.poll();
      return event && logins.handle(*event, 10);
    });
    return refusal.value();
  }

  std::string token_for(Account &account) {
    EXPECT(account.join(arguments[3]));
    std::optional<Event> event;
    until([&] { return server.poll(), (event = account.poll()).has_value(); });
    EXPECT(event->seat.travel_url == "127.0.0.1:7777?VisitToken=" + event->seat.visit_token);
    return event->seat.visit_token;
  }

  PlayerNumber enter(Account &account) {
    const std::string token = token_for(account);
    EXPECT(check(token).empty());
    return logins.finish(token).value();
  }

  HsCell cell_by(PlayerNumber player, HsVec3 offset) {
    const HsVec3 at = server.player(player)->body.position;
    return hs_cell_at(server.zone()->origin, {at.x + offset.x, at.y + offset.y, at.z + offset.z});
  }
};

void geometry() {
  EXPECT(is_near(hs_to_unreal({1, 2, 3}), {100, 300, 200}));
  const UnrealFrame frame{{110.851, 0, -96}};
  EXPECT(is_same(frame.cell_at({-11086, 9550, 3250}), {-1, 32, -1}));
  EXPECT(is_near(frame.chunk_location({3, 1, -3}), {-1485.1, 0, 3200}));
  const HsBody body = UnrealFrame::body_of({100, 200, 3288}, {600, 0, -50}, 90, 88);
  EXPECT(is_near(body.position, {1, 32, 2}) && is_near(body.velocity, {6, -0.5, 0}) && body.yaw == 90);
  EXPECT(is_near(UnrealFrame::location_of(body, 88), {100, 200, 3288}));

  const auto chunk = std::make_unique<HsChunk>(), covered = std::make_unique<HsChunk>();
  std::fill_n(chunk->blocks, 4096, stone);
  const std::vector<Box> ground = boxes_of(*chunk);
  EXPECT(ground.size() == 1 && is_near(ground[0].unreal_centre(), {1600, 1600, 200}));
  EXPECT(is_near(ground[0].unreal_scale(), {32, 32, 4}));
  for (uint32_t n = 0, seed = 1; n < 9000; ++n, seed = seed * 1664525 + 1013904223) {
    chunk->blocks[seed >> 17] = static_cast<uint16_t>(n % 3);
  }
  for (const auto &[corner, size, block] : boxes_of(*chunk)) {
    for (int n = 0; n < size.x * size.y * size.z; ++n) {
      uint16_t &cell = cell_of(
          *covered, {corner.x + n % size.x, corner.y + n / size.x / size.z, corner.z + n / size.x % size.z});
      EXPECT(std::exchange(cell, block) == 0);
    }
  }
  EXPECT(std::equal(chunk->blocks, chunk->blocks + HS_CHUNK_CELLS, covered->blocks));

  Surroundings around(1);
  const auto first = around.follow({{-1, 40, 0}}, 20);
  EXPECT(first.added.size() == 20 && is_same(first.added[0], {-1, 1, 0}));
  EXPECT(around.follow({{-1, 40, 0}}, 20).added.size() == 7);
  const auto step = around.follow({{0, 40, 0}}, 20);
  EXPECT(step.added.size() == 9 && step.removed.empty());
  EXPECT(around.follow({}, 20).removed.size() == 36);
}

void logins() {
  Level level(1);
  Account ann = log_in("Ann");
  const std::string token = level.token_for(ann);
  EXPECT(level.check("forged").find("token_invalid") == 0 && !level.logins.finish("forged"));
  EXPECT(level.check(token).empty());
  const PlayerNumber player = level.logins.finish(token).value();
  EXPECT(!level.logins.finish(token) && level.check(token).find("token_used") == 0);
  EXPECT(level.server.player(player)->name == "Ann" && level.server.player(player)->has_spawned);

  // She drops out, and is back with her saved login before the release has been committed.
  Account again = log_in(nullptr, ann.saved_login()->c_str());
  const std::string second = level.token_for(again);
  EXPECT(level.server.set_state(player, "[7]") && level.server.release(player));
  EXPECT(level.check(second).empty());
  EXPECT(answer(level.server, level.server.commit(player, "[]")).empty());
  EXPECT(level.server.player(player)->state == "[7]");

  // This time she never finishes loading, and the server is left idle.
  level.logins.give_up(level.server, 9);
  EXPECT(level.server.player(player));
  level.logins.give_up(level.server, 11);
  EXPECT(next(level.server, HS_EVENT_KIND_DEPARTED).who == player);
  EXPECT(next(level.server, HS_EVENT_KIND_CLOSED).text == "the server was idle");
}

void chunks() {
  Level level;
  Account ann = log_in("Ann");
  const PlayerNumber player = level.enter(ann);
  const HsCell cell = level.cell_by(player, {0, 4, 0}), at = hs_chunk_of(cell);
  auto view = Chunks::create(ann, arguments[3], 32);
  EXPECT(view->follow(cell));
  const auto agrees = [&] {
    while (view->poll()) {
    }
    const auto seen = view->read(at), real = level.server.chunk(at);
    return seen && std::equal(seen.value->blocks, seen.value->blocks + HS_CHUNK_CELLS, real.value->blocks);
  };
  const auto replicate = [&](const std::vector<uint8_t> &news) {
    EXPECT(view->hear(news.data(), news.size()));
  };
  until(agrees);

  EXPECT(answer(level.server, level.server.place(player, cell, brick)).empty());
  const std::vector<uint8_t> early = *level.server.chunk_news(at);
  EXPECT(!agrees() && cell_of(**level.server.chunk(at), cell) == brick &&
         *level.server.items(player, brick) == 199);
  replicate(early);
  EXPECT(agrees());

  // More edits than the news holds go unheard, and then old news comes late.
  std::string operations = R"([{"op":"change_items","item":9,"change":-100})";
  for (int n = 0; n < 100; ++n) {
    operations += R"(,{"op":"set_cell","block":9,"cell":[)" + std::to_string(n % 10) + ",50," +
                  std::to_string(n / 10) + "]}";
  }
  EXPECT(answer(level.server, level.server.commit(player, operations + "]")).empty());
  EXPECT(answer(level.server, level.server.remove(player, cell)).empty());
  EXPECT(level.server.zone()->block_count == 100 && level.server.chunk_news(at)->size() < 512);
  replicate(*level.server.chunk_news(at));
  replicate(early);
  until(agrees);
  EXPECT(level.server.commit(player, R"([{"op":"release_player"}])").result == HS_RESULT_BAD_ARGUMENT);
  EXPECT(answer(level.server, level.server.commit(player, R"([{"op":"charge","amount":5000000}])")) ==
         "insufficient_credits");

  EXPECT(level.server.emit(HS_TO_WORLD, R"({"storm":1})"));
  EXPECT(next(level.server, HS_EVENT_KIND_GAME).text == R"({"storm":1})");
  EXPECT(level.server.commit(0, R"([{"op":"post","to":{"player_named":"Ann"},"mail":{"game":"prize"}}])"));
  const Event mail = next(level.server, HS_EVENT_KIND_MAIL);
  EXPECT(mail.who == player && mail.text == "\"prize\"");
}

void melee() {
  Level level;
  Server &server = level.server;
  Account first = log_in("Ann"), second = log_in("Bob");
  const PlayerNumber ann = level.enter(first), bob = level.enter(second);
  HsBody body = server.player(ann)->body;
  const HsVec3 spawn = body.position;
  const auto strike = [&](double bobs_offset) {
    body.position.x = spawn.x + bobs_offset;
    EXPECT(server.move(bob, body));
    until([&] { return server.swing(ann).result == HS_RESULT_OK; });
    return next(server, HS_EVENT_KIND_SWING);
  };
  const Event hit = strike(2);
  EXPECT(hit.who == ann && hit.target == bob && hit.number == 20 && server.player(bob)->health == 80);
  int at_once = 0;
  while (at_once < 100 && server.swing(bob)) {
    ++at_once;
    next(server, HS_EVENT_KIND_SWING);
  }
  EXPECT(at_once < 100 && hs_last_error().code == std::string("rate_limited"));
  EXPECT(strike(3.1).target == 0 && strike(-2).target == 0);
  const HsCell wall = level.cell_by(ann, {1, 1, 0});
  EXPECT(answer(server, server.place(ann, wall, brick)).empty() && strike(2).target == 0);
  EXPECT(answer(server, server.remove(ann, wall)).empty() && server.set_health(bob, 5) &&
         strike(2).number == 5);
  EXPECT(server.swing(bob).code == "dead" && answer(server, server.place(bob, wall, brick)) == "dead");
  EXPECT(next(server, HS_EVENT_KIND_WARPED).who == bob);
  EXPECT(server.player(bob)->health == 100 && is_near(server.player(bob)->body.position, spawn));
  body.yaw = std::nan("");
  EXPECT(server.move(bob, body).result == HS_RESULT_BAD_ARGUMENT);
}

void rights() {
  Level level;
  Server &server = level.server;
  Account first = log_in(nullptr, arguments[4].c_str()), second = log_in("Bob");
  const PlayerNumber owner = level.enter(first), visitor = level.enter(second);
  EXPECT(server.player(owner)->rights.is_owner && !server.player(visitor)->rights.can_build);
  const HsCell cell = level.cell_by(owner, {0, 3, 0});
  EXPECT(*server.may_build(owner, cell) && !*server.may_build(visitor, cell));
  // The right comes before the distance, and that before the bounds.
  EXPECT(answer(server, server.place(visitor, {0, -100, 0}, brick)) == "no_build_right");
  EXPECT(answer(server, server.place(owner, {0, -100, 0}, brick)) == "too_far");
  EXPECT(answer(server, server.remove(owner, level.cell_by(owner, {0, -1, 0}))) == "out_of_bounds");
  EXPECT(answer(server, server.place(owner, cell, brick)).empty() && *server.block(cell) == brick);
  EXPECT(*server.items(owner, brick) == 200);
}

void clients() {
  Account first = log_in("Ann"), second = log_in("Bob");
  Client ann = std::move(*Client::create(first, {arguments[3].c_str(), 32, HS_TRANSPORT_AUTO, {}})),
         bob = std::move(*Client::create(second, {arguments[3].c_str(), 0, HS_TRANSPORT_WEBSOCKET, {}}));
  next(ann, HS_EVENT_KIND_READY);
  next(bob, HS_EVENT_KIND_READY);
  until([&] { return ann.entities()->size() == 1 && ann.entities()->at(0).name == std::string("Bob"); });
  const uint64_t other = bob.view()->entity;
  EXPECT(ann.entities()->at(0).id == other && ann.property(other, 0)->text == std::string("Bob"));
  EXPECT(answer(ann, ann.say("héllo")).empty() && next(bob, HS_EVENT_KIND_CHAT).text == "héllo");
  EXPECT(answer(ann, ann.whisper("Bob", "psst")).empty() && next(bob, HS_EVENT_KIND_WHISPER).name == "Ann");
  EXPECT(answer(ann, ann.speak("world", "all")).empty() && next(bob, HS_EVENT_KIND_CHAT).code == "world");
  EXPECT(answer(ann, ann.give(other, stone, 5)).empty() && answer(ann, ann.group(3)).empty());
  until([&] { return *bob.items(stone) == 205; });
  EXPECT(answer(ann, ann.interact(9999)) != "" && answer(ann, ann.send("unknown", "{")) != "");
  EXPECT(ann.view()->vehicle == 0);
  EXPECT(ann.swing() && next(bob, HS_EVENT_KIND_SWING).target == other);

  const HsCell ground = hs_cell_at(ann.view()->body.position, {2, -1, 0});
  until([&] { return ann.view()->chunks_outstanding == 0 && ann.block(ground); });
  EXPECT(answer(ann, ann.place(ground, brick)) == "cell_occupied");
  const auto digging = ann.remove(ground);
  EXPECT(cell_of(**ann.chunk(hs_chunk_of(ground)), ground) == 0 && answer(ann, digging).empty());
  EXPECT(bob.block(ground).result == HS_RESULT_NONE);
  EXPECT(bob.leave() && next(bob, HS_EVENT_KIND_CLOSED).code == "left");
  EXPECT(next(ann, HS_EVENT_KIND_DISAPPEARED).who == other);
}

// In the game of the page's range tests.
void weapons() {
  constexpr uint16_t rifle = 200, mortar = 201, sword = 203, bullet = 204;
  Account account = log_in("Ann");
  Client ann = std::move(*Client::create(account, {arguments[3].c_str(), 32, HS_TRANSPORT_AUTO, {}}));
  next(ann, HS_EVENT_KIND_READY);
  EXPECT(ann.send("lane", "\"dummy\""));
  until([&] { return ann.entities()->size() == 1 && std::abs(ann.view()->body.position.x - 0.5) < 0.01; });
  const HsEntity dummy = ann.entities()->at(0);

  EXPECT(ann.hold(rifle) && ann.aim_at({dummy.position.x, dummy.position.y + 1, dummy.position.z}));
  EXPECT(ann.use_item(HS_ACTION_PRIMARY));
  const Event used = next(ann, HS_EVENT_KIND_USED), hurt = next(ann, HS_EVENT_KIND_HURT);
  EXPECT(used.item == rifle && used.points.size() == 1 && std::abs(used.points[0].x - 4.35) < 0.02);
  EXPECT(hurt.target == dummy.id && hurt.who == ann.view()->entity && hurt.number == 10);
  until([&] { return ann.hands()->rounds == 2 && *ann.items(bullet) == 19; });

  EXPECT(ann.hold(mortar) && ann.set_pitch(20) && ann.set_trigger(HS_ACTION_PRIMARY));
  until([&] { return !ann.projectiles()->empty(); });
  EXPECT(ann.set_trigger(HS_ACTION_NONE) && ann.projectiles()->at(0).velocity.x > 23);
  EXPECT(next(ann, HS_EVENT_KIND_IMPACT).points.at(0).x > 40);

  EXPECT(answer(ann, ann.send("lane", "\"heirloom\"")).empty());
  until([&] { return ann.unique_items()->size() == 1; });
  const HsUniqueItem heirloom = ann.unique_items()->at(0);
  EXPECT(heirloom.item == sword && heirloom.json == std::string(R"({"name":"<b>Thorn</b>"})"));

  EXPECT(ann.set_crouch(true));
  until([&] { return ann.view()->stance == HS_STANCE_CROUCHING; });
}

void widgets() {
  Account account = log_in("Ann");
  Client ann = std::move(*Client::create(account, {arguments[3].c_str(), 32, HS_TRANSPORT_AUTO, {}}));
  next(ann, HS_EVENT_KIND_READY);
  EXPECT(ann.send("open"));
  const Event shown = next(ann, HS_EVENT_KIND_SHOWN);
  EXPECT(shown.name == "chest" && shown.number == 0 && shown.text.find(R"("grid":0)") != std::string::npos);
  const uint64_t chest = next(ann, HS_EVENT_KIND_CONTENTS).who;
  EXPECT(*ann.contents(chest) == std::string(R"({"items":[{"count":3,"item":9}],"uniques":[]})"));

  EXPECT(answer(ann, ann.move_items("chest", 0, brick, 2)).empty());
  EXPECT(*ann.items(brick) == 2);
  EXPECT(answer(ann, ann.answer("chest", false, "steal")) == "not_offered");
  EXPECT(ann.answer("chest", false, "knock", R"({"who":"me"})"));
  EXPECT(next(ann, HS_EVENT_KIND_NOTICE).text == "me knocks");
  EXPECT(next(ann, HS_EVENT_KIND_PARTICLES).points.size() == 1);
  EXPECT(ann.close_window("chest") && next(ann, HS_EVENT_KIND_HIDDEN).name == "chest");
  EXPECT(*ann.unix_ms() > 1'700'000'000'000 && answer(ann, ann.rescue()).empty());
}

} // namespace

int main(int argc, char **argv) {
  arguments.assign(argv + 1, argv + argc);
  const std::map<std::string, void (*)()> stories{
      {"geometry", geometry}, {"logins", logins},   {"chunks", chunks},   {"melee", melee},
      {"rights", rights},     {"clients", clients}, {"weapons", weapons}, {"widgets", widgets}};
  stories.at(arguments.at(0))();
}
