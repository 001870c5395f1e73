#include "game.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

using hexshard::Event;
using hexshard::PlayerNumber;

namespace {

// A real game would simulate movement. This one only bounds a stride.
constexpr double max_stride_metres = 10;

template <typename... Words> std::string line_of(const Words &...words) {
  std::ostringstream out;
  out.precision(3);
  ((out << std::fixed << words << ' '), ...);
  std::string line = out.str();
  line.pop_back();
  // No text from outside may start a line of its own.
  std::replace(line.begin(), line.end(), '\n', ' ');
  return line;
}

std::string rest_of(std::istream &words) {
  std::string rest;
  std::getline(words >> std::ws, rest);
  return rest;
}

} // namespace

void Game::hear(const Lines::Heard &heard) {
  const auto known = players_.find(heard.from);
  if (heard.has_ended) {
    if (known != players_.end()) {
      if (connections_.erase(known->second) > 0) {
        server_.release(known->second);
      }
      players_.erase(known);
    }
    return;
  }
  std::istringstream words(heard.line);
  std::string verb;
  words >> verb;
  if (known == players_.end() && verb == "HELLO") {
    players_[heard.from] = 0;
    await({heard.from, ""}, server_.admit(rest_of(words)));
  } else if (known == players_.end()) {
    answer({heard.from, ""}, "bad_message", "say HELLO first");
  } else if (known->second != 0) {
    obey(heard.from, known->second, verb, words);
  }
}

void Game::obey(Connection from, PlayerNumber player, const std::string &verb, std::istream &words) {
  if (verb == "WALK") {
    return walk(from, player, words);
  }
  if (verb == "SWING") {
    server_.swing(player);
    return;
  }
  Asker asker{from, "?"};
  words >> asker.tag;
  HsCell cell{};
  uint16_t block = 0;
  std::string name;
  if (verb == "PLACE" && words >> cell.x >> cell.y >> cell.z >> block) {
    await(asker, server_.place(player, cell, block, asker.tag));
  } else if (verb == "REMOVE" && words >> cell.x >> cell.y >> cell.z) {
    await(asker, server_.remove(player, cell, asker.tag));
  } else if (verb == "SAY") {
    await(asker, server_.say(player, HS_TO_NEIGHBOURS, rest_of(words)));
  } else if (verb == "WHISPER" && words >> name) {
    await(asker, server_.whisper(player, name, rest_of(words)));
  } else if (verb != "NOTE") {
    answer(asker, "bad_message", "that line cannot be read");
  } else if (const hexshard::Status set = server_.set_state(player, rest_of(words))) {
    // Any commit for a player saves them, so the note is durable when this one is accepted.
    await(asker, server_.commit(player, "[]"));
  } else {
    answer(asker, set.code, set.message);
  }
}

void Game::walk(Connection from, PlayerNumber player, std::istream &words) {
  HsBody body = server_.player(player)->body;
  double dx = 0, dz = 0;
  if (!(words >> dx >> dz >> body.yaw) || std::hypot(dx, dz) > max_stride_metres) {
    return answer({from, "WALK"}, "bad_message", "give dx, dz and yaw, for a stride of up to 10 m");
  }
  body.position.x += dx;
  body.position.z += dz;
  body.velocity = {dx, 0, dz};
  if (server_.move(player, body)) {
    tell(player, line_of("AT", body.position.x, body.position.y, body.position.z));
  }
}

void Game::await(Asker asker, const hexshard::Result<hexshard::Request> &request) {
  if (request) {
    askers_[*request] = std::move(asker);
  } else {
    answer(asker, request.code, request.message);
  }
}

void Game::answer(const Asker &asker, const std::string &code, const std::string &message) {
  if (!asker.tag.empty()) {
    return lines_.send(asker.connection,
                       code.empty() ? line_of("OK", asker.tag) : line_of("NO", asker.tag, code, message));
  }
  lines_.send(asker.connection, line_of("CLOSE", code, message));
  lines_.close(asker.connection);
  players_.erase(asker.connection);
}

void Game::handle(const Event &event) {
  switch (event.kind) {
  case HS_EVENT_KIND_ADMITTED:
    return welcome(event);
  case HS_EVENT_KIND_ACCEPTED:
  case HS_EVENT_KIND_REFUSED:
    if (auto asker = askers_.extract(event.request)) {
      answer(asker.mapped(), event.code, event.text);
    }
    return;
  case HS_EVENT_KIND_CROSSED:
    return part(event.who, line_of("TRAVEL", event.seat.host, event.seat.port, event.seat.visit_token));
  case HS_EVENT_KIND_DEPARTED:
    return part(event.who, line_of("CLOSE", event.code, event.text));
  case HS_EVENT_KIND_BORDER:
    return tell(event.who, event.code.empty() ? "OPEN" : line_of("WALL", event.code, event.number));
  case HS_EVENT_KIND_WARPED: {
    const HsVec3 at = server_.player(event.who)->body.position;
    return tell(event.who, line_of("AT", at.x, at.y, at.z));
  }
  case HS_EVENT_KIND_EDITED:
    return tell_all(line_of("EDIT", event.cell.x, event.cell.y, event.cell.z, event.number));
  case HS_EVENT_KIND_SWING:
    return tell_all(line_of("SWING", event.who, event.target, event.number));
  case HS_EVENT_KIND_CHAT:
    for (const auto &[player, connection] : connections_) {
      if (const auto is_blocked = server_.has_blocked(player, event.who); is_blocked && !*is_blocked) {
        lines_.send(connection, line_of("CHAT", event.name, event.text));
      }
    }
    return;
  case HS_EVENT_KIND_WHISPER:
    return tell(event.target, line_of("WHISPER", event.name, event.text));
  case HS_EVENT_KIND_NOTICE:
    return tell(event.who, line_of("NOTICE", event.text));
  default:
    return;
  }
}

void Game::welcome(const Event &event) {
  const Connection connection = askers_.extract(event.request).mapped().connection;
  if (players_.count(connection) == 0) {
    // They hung up while their token was being checked.
    server_.release(event.who);
    return;
  }
  players_[connection] = event.who;
  connections_[event.who] = connection;
  const hexshard::Player player = *server_.player(event.who);
  const HsVec3 at = player.body.position;
  tell(event.who, line_of("WELCOME", server_.zone()->zone_id, at.x, at.y, at.z, player.body.yaw,
                          player.health, player.state));
}

void Game::tell(PlayerNumber player, const std::string &line) {
  if (const auto found = connections_.find(player); found != connections_.end()) {
    lines_.send(found->second, line);
  }
}

void Game::tell_all(const std::string &line) {
  for (const auto &entry : connections_) {
    lines_.send(entry.second, line);
  }
}

void Game::part(PlayerNumber player, const std::string &last_line) {
  tell(player, last_line);
  if (const auto connection = connections_.extract(player)) {
    lines_.close(connection.mapped());
    players_.erase(connection.mapped());
  }
}
