-- Answers one question about a board. A member is a group of 8 letters, 7 digits and an id.
local board, question, from, argument = KEYS[1], unpack(ARGV, #ARGV - 2)
local reply = { '=' }
local function say(field) reply[#reply + 1] = #tostring(field) .. ':' .. field end

-- A colon sorts after every digit, and so ends a group, or a whole ranking.
local function members(after, before, count)
  return redis.call('ZRANGEBYLEX', board, '(' .. after, '(' .. before, 'LIMIT', 0, count)
end

local function list(after, count)
  for _, member in ipairs(members(after, after:sub(1, 8) .. ':', count)) do
    say(9999999 - member:sub(9, 15))
    say(member:sub(16))
  end
end

local ranking = from:sub(1, 1)
local function each_group(visit)
  local member = members(from, ranking .. ':', 1)[1]
  while member do
    local group = member:sub(1, 8)
    visit(group)
    member = members(group .. ':', ranking .. ':', 1)[1]
  end
end

if question == 'top' then
  each_group(function(group) list(group, argument) end)
elseif question == 'after' then
  list(from, argument)
else
  local own = members(argument, argument .. '~', 1)[1] or ''
  local digits = own:sub(#argument + 1):match(ranking .. '(%d+)')
  if digits and tonumber(digits:sub(1, 7)) >= tonumber(from:sub(2)) then
    local ahead = 0
    each_group(function(group)
      ahead = ahead + redis.call('ZLEXCOUNT', board, '(' .. group, '(' .. group .. digits:sub(8))
    end)
    say(ahead)
  end
end
return table.concat(reply)
