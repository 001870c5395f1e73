-- Signed leases with their zones, players and ledger, beside one player and one zone that the API made.
-- The table `given` has the sizes.

CREATE TEMP TABLE seeded AS
WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers, given WHERE n + 1 < leases)
SELECT n + 1 AS lease, n % per_zone AS place, 2 + n / per_zone AS zone, 2 + n / per_zone AS owner,
    -- Scattered, as tenants are.
    2 + leases + n * 2147483647 % leases AS tenant,
    (SELECT max(id) FROM credit_transactions) + 1 + n * 2 AS granted, rent, rent / 20 AS fee, signed_at
FROM numbers, given;

INSERT INTO players (id, name, name_key, created_at)
SELECT id, 'Player ' || id, 'player ' || id, 0 FROM (SELECT owner AS id FROM seeded UNION SELECT tenant FROM seeded);

CREATE TEMP TABLE copies AS
SELECT owned_zones.*, zone, owner FROM owned_zones, seeded WHERE id = 1 AND place = 0;
UPDATE copies SET id = zone, owner_id = owner, coord_x = zone;
ALTER TABLE copies DROP COLUMN zone;
ALTER TABLE copies DROP COLUMN owner;
INSERT INTO owned_zones SELECT * FROM copies;

INSERT INTO sub_zones
SELECT lease, zone, 'Stall', json_object('min', json(cell), 'max', json(cell)), rent, 'daily'
FROM (SELECT *, json_array(place % 10, 0, place / 10) AS cell FROM seeded);

INSERT INTO leases (id, sub_zone_id, zone_id, tenant_id, rent, period, signed_at)
SELECT lease, lease, zone, tenant, rent, 'daily', signed_at FROM seeded;

INSERT INTO credit_transactions (id, at, kind, subject, lease_id, period)
SELECT granted, signed_at, 'grant', NULL, NULL, NULL FROM seeded
UNION ALL SELECT granted + 1, signed_at, 'rent', 'u' || lease, lease, 0 FROM seeded;

INSERT INTO credit_entries
SELECT transaction_id, line, account_id, amount,
    coalesce(balance, 0) + sum(amount) OVER (PARTITION BY account_id ORDER BY transaction_id)
FROM (
    SELECT granted AS transaction_id, 0 AS line, -1 AS account_id, -10 * rent AS amount FROM seeded
    UNION ALL SELECT granted, 1, tenant, 10 * rent FROM seeded
    UNION ALL SELECT granted + 1, 0, tenant, -rent FROM seeded
    UNION ALL SELECT granted + 1, 1, owner, rent - fee FROM seeded
    UNION ALL SELECT granted + 1, 2, -3, fee FROM seeded
) LEFT JOIN credit_accounts ON id = account_id
ORDER BY 1, 2;

REPLACE INTO credit_accounts SELECT account_id, sum(amount) FROM credit_entries GROUP BY account_id;

REPLACE INTO counters
SELECT 'player', max(id) FROM players
UNION ALL SELECT 'owned_zone', max(id) FROM owned_zones
UNION ALL SELECT 'sub_zone', max(id) FROM sub_zones
UNION ALL SELECT 'lease', max(id) FROM leases
UNION ALL SELECT 'transaction', max(id) FROM credit_transactions
