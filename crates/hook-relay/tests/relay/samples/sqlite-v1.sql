-- A store of version 1, with a message in each lane and a record of each kind.
PRAGMA application_id = 1751872121;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, peer TEXT, lane TEXT, json TEXT);
CREATE INDEX queues ON messages (peer, lane);
CREATE TABLE records (
    kind TEXT, name TEXT, revision INTEGER, json TEXT, PRIMARY KEY (kind, name)
) WITHOUT ROWID;
INSERT INTO messages VALUES (1, 'bob', 'direct', '{"version":1,"data":{"from":"alice","channel":null,"text":"Café at ten?\nBring the plan.","sent_at":1700000000}}');
INSERT INTO messages VALUES (2, 'bob', 'mention', '{"version":1,"data":{"from":"alice","channel":"news","text":"urgent","sent_at":1700000000}}');
INSERT INTO messages VALUES (3, 'bob', 'ambient', '{"version":1,"data":{"from":"alice","channel":"news","text":"ambient","sent_at":1700000000}}');
INSERT INTO messages VALUES (4, 'bob', 'quiet', '{"version":1,"data":{"from":"alice","channel":"chatter","text":"quiet","sent_at":1700000000}}');
INSERT INTO records VALUES ('channel', 'chatter', 1, '{"version":1,"data":{"members":{"bob":"quiet"}}}');
INSERT INTO records VALUES ('channel', 'news', 1, '{"version":1,"data":{"members":{"bob":"normal","carol":"quiet","dave":"muted"}}}');
INSERT INTO records VALUES ('inbox', 'bob', 1, '{"version":1,"data":{"ledger":{"surfaced":{"direct":1},"batches":1,"held_since":{"secs":1700000000,"nanos":250000000}},"session":{"attention":"dnd","in_turn":true,"turns_ended":1}}}');
INSERT INTO records VALUES ('presence', 'bob', 1, '{"version":1,"data":{"status":"waiting","activity":"Bash","seen_at":1700000000,"session":"s1","tool":"Bash"}}');
