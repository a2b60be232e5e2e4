export const SWEEP_ROWS = 200;

export type Statement =
  | 'createTables'
  | 'get'
  | 'swap'
  | 'create'
  | 'append'
  | 'startLog'
  | 'length'
  | 'read'
  | 'expire'
  | 'schedule'
  | 'unschedule'
  | 'due'
  | 'sweep'
  | 'notify';

/** `now()` would stand still inside an app's transaction. */
const NOW = 'statement_timestamp()';
/** The conversation is always $1. It can be too long for an index, so rows are found by its hash. */
const KEY = `sha256(convert_to($1::text, 'UTF8'))`;
const LIVE = `expires_at > ${NOW}`;

const number = (index: number): string => `$${index}::text::float8`;
const whole = (index: number): string => `$${index}::text::bigint`;
const after = (index: number): string => `${NOW} + ${number(index)} * interval '1 millisecond'`;

/** The SQL of each call, for the tables and the channel that start with `prefix`. */
export function statements(prefix: string): Record<Statement, string> {
  const named = (name: string): string => `"${prefix}_${name}"`;
  const [states, logs, records, notes] = [named('states'), named('logs'), named('records'), named('notes')];

  /** Gives a row if `written` has one. NOTIFY refuses 8,000 bytes, and a missed notice is better than a failed write. */
  const tell = (index: number): string => `
    SELECT CASE WHEN octet_length($${index}::text) < 8000 THEN pg_notify('${prefix}_changed', $${index}::text)::text END
    FROM written`;

  /** A log that takes the place of an expired one has its id, and so meets its records. */
  const addRecords = `added AS (
    INSERT INTO ${records} (log_id, position, record)
    SELECT id, ${whole(3)} + place - 1, record
    FROM written, json_array_elements_text($5::text::json) WITH ORDINALITY AS given (record, place)
    ON CONFLICT (log_id, position) DO UPDATE SET record = excluded.record)`;

  const sweepOf = (table: string, key: string): string => `
    DELETE FROM ${table} WHERE ${key} = ANY (ARRAY(
      SELECT ${key} FROM ${table} WHERE expires_at <= ${NOW}
      ORDER BY expires_at LIMIT ${SWEEP_ROWS} FOR UPDATE SKIP LOCKED))
    RETURNING 1`;
  const sweeps = `WITH old_states AS (${sweepOf(states, 'key')}), old_logs AS (${sweepOf(logs, 'id')}),
    old_notes AS (${sweepOf(notes, 'key')})`;

  return {
    // IF NOT EXISTS alone fails in a race, and CREATE INDEX would lock out writers at every start of a process.
    createTables: `DO $$ BEGIN
      IF to_regclass('${notes}') IS NOT NULL THEN RETURN; END IF;
      PERFORM pg_advisory_xact_lock(hashtext('keepturn ${prefix}'));
      BEGIN
        CREATE TABLE ${states} (
          key bytea PRIMARY KEY, version text NOT NULL, text text NOT NULL, expires_at timestamptz NOT NULL);
      EXCEPTION WHEN duplicate_table THEN RETURN;
      END;
      CREATE TABLE ${logs} (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, key bytea NOT NULL, name text NOT NULL,
        length bigint NOT NULL, expires_at timestamptz NOT NULL, UNIQUE (key, name));
      CREATE TABLE ${records} (
        log_id bigint REFERENCES ${logs} ON DELETE CASCADE, position bigint, record text NOT NULL,
        PRIMARY KEY (log_id, position));
      CREATE TABLE ${notes} (
        key bytea PRIMARY KEY, conversation text NOT NULL, at float8 NOT NULL, expires_at timestamptz NOT NULL);
      CREATE INDEX ON ${states} (expires_at);
      CREATE INDEX ON ${logs} (expires_at);
      CREATE INDEX ON ${notes} (expires_at);
      CREATE INDEX ON ${notes} (at);
    END $$`,

    get: `SELECT version, text FROM ${states} WHERE key = ${KEY} AND ${LIVE}`,

    // $2 version, $3 text, $4 TTL, $5 notice, $6 the expected version
    swap: `WITH written AS (
      UPDATE ${states} SET version = $2::text, text = $3::text, expires_at = ${after(4)}
      WHERE key = ${KEY} AND version = $6::text AND ${LIVE} RETURNING 1) ${tell(5)}`,
    create: `WITH written AS (
      INSERT INTO ${states} AS present VALUES (${KEY}, $2::text, $3::text, ${after(4)})
      ON CONFLICT (key) DO UPDATE SET version = excluded.version, text = excluded.text, expires_at = excluded.expires_at
      WHERE NOT present.${LIVE} RETURNING 1) ${tell(5)}`,

    // $2 log, $3 length before, $4 length after, $5 records, $6 notice, $7 TTL
    append: `WITH written AS (
      UPDATE ${logs} SET length = ${whole(4)}
      WHERE key = ${KEY} AND name = $2::text AND length = ${whole(3)} AND ${LIVE} RETURNING id),
      ${addRecords} ${tell(6)}`,
    startLog: `WITH written AS (
      INSERT INTO ${logs} AS present (key, name, length, expires_at) VALUES (${KEY}, $2::text, ${whole(4)}, ${after(7)})
      ON CONFLICT (key, name) DO UPDATE SET length = excluded.length, expires_at = excluded.expires_at
      WHERE NOT present.${LIVE} RETURNING id),
      left_over AS (DELETE FROM ${records} WHERE log_id = (SELECT id FROM written) AND position >= ${whole(4)}),
      ${addRecords} ${tell(6)}`,
    length: `SELECT length::text FROM ${logs} WHERE key = ${KEY} AND name = $2::text AND ${LIVE}`,

    // $2 log, $3 position, $4 bytes. It walks the index and stops at the page's end, where a running sum would read on.
    read: `WITH RECURSIVE page AS (
      SELECT id, length, position, record, octet_length(record)::bigint AS bytes
      FROM ${logs} JOIN ${records} ON log_id = id
      WHERE key = ${KEY} AND name = $2::text AND ${LIVE} AND position = ${whole(3)} AND position < length
      UNION ALL
      SELECT id, length, following.position, following.record, bytes + octet_length(following.record)
      FROM page, LATERAL (
        SELECT position, record FROM ${records} WHERE log_id = page.id AND position = page.position + 1 LIMIT 1
      ) AS following
      WHERE following.position < length AND bytes + octet_length(following.record) <= ${number(4)})
      SELECT record FROM page ORDER BY position`,

    // $2 logs, $3 TTL
    expire: `UPDATE ${logs} SET expires_at = ${after(3)}
      WHERE key = ${KEY} AND name = ANY (ARRAY(SELECT json_array_elements_text($2::text::json))) AND ${LIVE}`,

    // $2 time, $3 TTL
    schedule: `INSERT INTO ${notes} VALUES (${KEY}, $1::text, ${number(2)}, ${after(3)})
      ON CONFLICT (key) DO UPDATE SET at = excluded.at, expires_at = excluded.expires_at`,
    unschedule: `DELETE FROM ${notes} WHERE key = ${KEY} AND at = ${number(2)}`,

    // $1 now, $2 limit. It sweeps too, because timers do not run on a serverless host.
    due: `${sweeps} SELECT conversation, at::text AS time FROM ${notes}
      WHERE at <= ${number(1)} AND ${LIVE} ORDER BY at LIMIT ${whole(2)}`,
    sweep: `${sweeps} SELECT greatest(
      (SELECT count(*) FROM old_states), (SELECT count(*) FROM old_logs), (SELECT count(*) FROM old_notes))::text AS most`,

    notify: `SELECT pg_notify('${prefix}_changed', $1::text)::text`,
  };
}
