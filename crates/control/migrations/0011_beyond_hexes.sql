-- `number` is 0 from a line's commit until control has numbered it. A chat group's line has no `world_id`.
CREATE TABLE chat_lines (
    id INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,
    world_id INTEGER,
    speaker_id INTEGER,
    at INTEGER NOT NULL,
    line TEXT NOT NULL
) STRICT;
CREATE INDEX chat_lines_by_number ON chat_lines (number, id);
CREATE INDEX chat_lines_by_age ON chat_lines (at);

CREATE TABLE chat_groups (id INTEGER PRIMARY KEY, name TEXT NOT NULL, owner_id INTEGER NOT NULL) STRICT;

-- `invited_by` is null once the player has joined. `seniority` is lower for those who joined earlier.
CREATE TABLE chat_group_members (
    group_id INTEGER NOT NULL,
    player_id INTEGER NOT NULL,
    invited_by INTEGER,
    seniority INTEGER NOT NULL,
    PRIMARY KEY (group_id, player_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX chat_group_members_by_player ON chat_group_members (player_id);

CREATE TABLE player_blocks (
    player_id INTEGER NOT NULL,
    blocked_id INTEGER NOT NULL,
    PRIMARY KEY (player_id, blocked_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX player_blocks_by_blocked ON player_blocks (blocked_id);

-- `sort_key` is the other columns as one text, in a board's order. An index on those themselves would leave a planner
-- with old statistics free to read a whole board.
CREATE TABLE scores (
    player_id INTEGER NOT NULL,
    world_id INTEGER NOT NULL,
    board TEXT NOT NULL,
    score INTEGER NOT NULL,
    sort_key TEXT NOT NULL,
    PRIMARY KEY (player_id, world_id, board)
) STRICT, WITHOUT ROWID;
CREATE INDEX scores_in_order ON scores (sort_key);

-- How many of a board's scores lie from this score and player down to the next row's.
CREATE TABLE score_ranges (
    world_id INTEGER NOT NULL,
    board TEXT NOT NULL,
    score INTEGER NOT NULL,
    player_id INTEGER NOT NULL,
    players INTEGER NOT NULL,
    PRIMARY KEY (world_id, board, score, player_id)
) STRICT, WITHOUT ROWID;

-- Until `lease_until`, only the process named `sender` delivers.
CREATE TABLE webhooks (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    secret BLOB NOT NULL,
    topics TEXT NOT NULL,
    format TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    dropped INTEGER NOT NULL DEFAULT 0,
    last_success_at INTEGER,
    last_error TEXT,
    next_attempt_at INTEGER NOT NULL DEFAULT 0,
    sender TEXT NOT NULL DEFAULT '',
    lease_until INTEGER NOT NULL DEFAULT 0
) STRICT;

-- `player_id` is whom a platform's event is about.
CREATE TABLE webhook_deliveries (
    webhook_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    topic TEXT NOT NULL,
    at INTEGER NOT NULL,
    player_id INTEGER,
    status TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    last_error TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (webhook_id, number)
) STRICT;
CREATE INDEX webhook_deliveries_by_status ON webhook_deliveries (webhook_id, status, number);
CREATE INDEX webhook_deliveries_by_player ON webhook_deliveries (player_id) WHERE player_id IS NOT NULL;
