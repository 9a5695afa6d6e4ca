-- Runs the user's script, and if that applies its writes, gives the user's members new tags.
local board = table.remove(KEYS)
local tags, owner, uid = table.remove(ARGV), table.remove(ARGV), table.remove(ARGV)
local found = redis.pcall('ZRANGEBYLEX', board, '[' .. owner, '(' .. owner .. '~')
if found.err then return redis.error_reply(found.err .. ', in the board ' .. board) end
local may = redis.acl_check_cmd
if may and not (may('ZADD', board, 0, uid) and may('ZREM', board, uid)) then
  return redis.error_reply('NOPERM check-ins need the ACL to allow ZADD and ZREM on the key ' .. board)
end

local reply = compare_and_write()
local old_tags = found[1] and found[1]:sub(#owner + 1) or ''
if reply ~= '+' or old_tags == tags then return reply end
for tag in old_tags:gmatch('%a%d+') do redis.call('ZREM', board, tag .. uid, found[1]) end
for tag in tags:gmatch('%a%d+') do redis.call('ZADD', board, 0, tag .. uid, 0, owner .. tags) end
return reply
