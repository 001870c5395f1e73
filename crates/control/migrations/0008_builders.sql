-- Everyone who is or was a named builder of a running lease, once its tenant has changed that list.
CREATE TABLE lease_builders (
    lease_id INTEGER NOT NULL,
    player_id INTEGER NOT NULL,
    PRIMARY KEY (lease_id, player_id)
) STRICT, WITHOUT ROWID;

-- `id` is the number of the rollback's entry in the zone's log. `cells` is null once nothing is left to undo.
CREATE TABLE zone_rollbacks (
    zone_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    player_id INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    cells TEXT,
    PRIMARY KEY (zone_id, id)
) STRICT;
CREATE INDEX zone_rollbacks_by_age ON zone_rollbacks (at);
