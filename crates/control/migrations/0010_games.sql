-- A `scope` says which of a player's bags and states is meant: a game's, as `g1`, or one world's own, as `g1/w2`.
-- A player's is that of their row in `player_states`.
ALTER TABLE players ADD COLUMN scope TEXT NOT NULL DEFAULT 'g1';
-- It is empty for mail that belongs to no game, which reaches a player anywhere.
ALTER TABLE outbox ADD COLUMN scope TEXT NOT NULL DEFAULT 'g1';
ALTER TABLE owned_zones ADD COLUMN game_id INTEGER NOT NULL DEFAULT 1;
-- A deleted world keeps its row, since players' saved places may still name it.
ALTER TABLE worlds ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0;

-- `last_world` is where the player last played with this bag. `parked_state` is set while they use another scope.
-- SQLite:
ALTER TABLE inventories RENAME TO first_inventories;
CREATE TABLE inventories (
    player_id INTEGER NOT NULL,
    inventory TEXT NOT NULL,
    scope TEXT NOT NULL DEFAULT 'g1',
    last_world INTEGER,
    parked_state TEXT,
    PRIMARY KEY (player_id, scope)
) STRICT;
INSERT INTO inventories (player_id, inventory) SELECT player_id, inventory FROM first_inventories;
DROP TABLE first_inventories;

ALTER TABLE items_issued RENAME TO first_items_issued;
CREATE TABLE items_issued (
    item INTEGER NOT NULL,
    count INTEGER NOT NULL,
    game_id INTEGER NOT NULL DEFAULT 1,
    PRIMARY KEY (game_id, item)
) STRICT;
INSERT INTO items_issued (item, count) SELECT item, count FROM first_items_issued;
DROP TABLE first_items_issued;
-- PostgreSQL:
ALTER TABLE inventories
    ADD COLUMN scope TEXT NOT NULL DEFAULT 'g1',
    ADD COLUMN last_world INTEGER,
    ADD COLUMN parked_state TEXT,
    DROP CONSTRAINT inventories_pkey,
    ADD PRIMARY KEY (player_id, scope);
ALTER TABLE items_issued
    ADD COLUMN game_id INTEGER NOT NULL DEFAULT 1,
    DROP CONSTRAINT items_issued_pkey,
    ADD PRIMARY KEY (game_id, item);
-- Both:
CREATE INDEX inventories_by_scope ON inventories (scope, player_id);
