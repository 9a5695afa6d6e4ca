-- Compares the first ARGV[1] keys with ARGV[2]. If they are equal it applies the writes that follow,
-- and otherwise it returns what the keys hold. Every key is checked before the first write.
local values = {}
for index, key in ipairs(KEYS) do
  local is_compared = index <= tonumber(ARGV[1])
  local value = redis.pcall('GETRANGE', key, 0, is_compared and -1 or 7)
  if type(value) == 'table' then return '!' .. key .. ' gave ' .. value.err end
  if value:find('^HYLL.%z%z%z') then return '!' .. key .. ' holds a HyperLogLog' end
  if is_compared then values[index] = #value .. ':' .. value end
end
local found = table.concat(values)
if found ~= ARGV[2] then return '=' .. found end
for at = 3, #ARGV, 3 do
  local action, key, argument = ARGV[at], KEYS[tonumber(ARGV[at + 1])], ARGV[at + 2]
  if action == 'bit' then
    redis.call('SETBIT', key, argument, 1)
  elseif action == 'keep' then
    if redis.call('TTL', key) < tonumber(argument) then redis.call('EXPIRE', key, argument) end
  elseif argument == '' then
    redis.call('DEL', key)
  else
    redis.call('SET', key, argument)
  end
end
return '+'
