// The stores under the soak, each with a look for what would stay in it for ever.

import { startPostgres } from '../../tests/support/postgres.mjs';
import { startRedis } from '../../tests/support/redis.mjs';

/** A ledger outlives its logs by 30 days. */
const LONGEST_DAYS = 31;

const LASTING_KEYS = `
local lasting = {}
for _, key in ipairs(redis.call('KEYS', '*')) do
  local ms = redis.call('PTTL', key)
  if ms == -1 or ms > ${LONGEST_DAYS * 86_400_000} then lasting[#lasting + 1] = key end
end
return lasting`;

const tooLate = (table) =>
  `SELECT '${table}' AS name FROM ${table} WHERE expires_at > now() + interval '${LONGEST_DAYS} days' IS NOT FALSE`;
const LASTING_ROWS = [
  ...['keepturn_states', 'keepturn_logs', 'keepturn_notes'].map(tooLate),
  `SELECT 'keepturn_records' FROM keepturn_records WHERE log_id NOT IN (SELECT id FROM keepturn_logs)`,
].join(' UNION ALL ');

export async function redisWith(...settings) {
  const server = await startRedis({ settings });
  const admin = await server.connect();
  return { server, admin, lasting: () => admin.eval(LASTING_KEYS) };
}

export async function postgres() {
  const server = await startPostgres();
  const admin = server.connect();
  return { server, lasting: async () => (await admin.query(LASTING_ROWS)).rows.map(({ name }) => name) };
}
