-- The id of the login whose join was last redeemed. A password change puts any other out of the game.
ALTER TABLE players ADD COLUMN playing_login TEXT;
