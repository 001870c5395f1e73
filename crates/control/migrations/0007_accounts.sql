-- What a name looks like, by Unicode's rules for confusable characters. Control fills in what is null when it starts.
-- Neither is unique, since look-alikes that were stored before these rules keep their names.
ALTER TABLE players ADD COLUMN skeleton TEXT;
ALTER TABLE players ADD COLUMN key_skeleton TEXT;
CREATE INDEX players_by_skeleton ON players (skeleton);
CREATE INDEX players_by_key_skeleton ON players (key_skeleton);

-- Keyed digests of the last few networks that the password came from, with spaces between.
ALTER TABLE players ADD COLUMN known_networks TEXT NOT NULL DEFAULT '';
