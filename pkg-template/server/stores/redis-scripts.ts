// Redis counts each command inside a script, and some hosts bill for it, so the usual path of each script is the shortest.
// PUBLISH goes through pcall, because a write must succeed where an ACL forbids pub/sub.

/** The state. Takes the first line that it must have (none if empty), the new value, its TTL, a channel and a notice. */
export const SWAP = `
if ARGV[1] == '' then
  if not redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3], 'NX') then return 0 end
else
  if string.sub(redis.call('GET', KEYS[1]) or '', 1, #ARGV[1]) ~= ARGV[1] then return 0 end
  redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
end
redis.pcall('PUBLISH', ARGV[4], ARGV[5])
return 1`;

/** A log. Takes its length, a TTL, a channel, a notice and the records. It undoes a wrong push, which saves asking first. */
export const APPEND = `
local length
-- unpack takes only a few thousand values.
for first = 5, #ARGV, 1000 do
  length = redis.call('RPUSH', KEYS[1], unpack(ARGV, first, math.min(first + 999, #ARGV)))
end
local before = length - (#ARGV - 4)
if before ~= tonumber(ARGV[1]) then
  if before == 0 then redis.call('DEL', KEYS[1]) else redis.call('LTRIM', KEYS[1], 0, before - 1) end
  return 0
end
if before == 0 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
redis.pcall('PUBLISH', ARGV[3], ARGV[4])
return 1`;

/** A log. Takes a position and the page's bytes. Each batch is sized by the records so far, so that few are read in vain. */
export const READ = `
local from, left, page, count, largest = tonumber(ARGV[1]), tonumber(ARGV[2]), {}, 8, 1
while true do
  local batch = redis.call('LRANGE', KEYS[1], from + #page, from + #page + count - 1)
  for _, record in ipairs(batch) do
    left = left - #record
    if left < 0 and #page > 0 then return page end
    page[#page + 1] = record
    largest = math.max(largest, #record)
  end
  if #batch < count or left < 0 then return page end
  count = math.min(count * 8, math.floor(left / largest) + 1)
end`;

/** The notes. Takes a conversation, its time, and the least TTL. */
export const SCHEDULE = `
redis.call('ZADD', KEYS[1], ARGV[2], ARGV[1])
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[3]) then redis.call('PEXPIRE', KEYS[1], ARGV[3]) end`;

/** The notes. Takes a conversation and its time. */
export const UNSCHEDULE = `
if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]) or '') == tonumber(ARGV[2]) then
  redis.call('ZREM', KEYS[1], ARGV[1])
end`;

/** The two streams of version 0.1. Takes a TTL. */
export const READ_VERSION_1 = `
if redis.call('EXISTS', KEYS[1], KEYS[2]) == 0 then return {} end
local logs = {}
for index, key in ipairs(KEYS) do
  logs[index] = redis.call('XRANGE', key, '-', '+')
  redis.call('PEXPIRE', key, ARGV[1])
end
return logs`;
