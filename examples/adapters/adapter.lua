-- Connects a Lua or LÖVE game to balance-sim. It needs the dkjson library.
--
-- balance-sim run external.toml -- lua adapter.lua
local json = require("dkjson")

-- Plays one match and returns its metrics. Replace the body with a call to your game.
local function play(seed, params)
  math.randomseed(seed)
  if love and love.math then love.math.setRandomSeed(seed) end
  local damage = 0
  for _ = 1, 10 do damage = damage + math.max(0, math.random(10) - params.armour) end
  return { damage = damage, win = damage < 40 }
end

for line in io.lines() do
  local request = json.decode(line)
  -- An error must end the process. Left to LÖVE, it would wait on an error screen.
  local ok, reply = xpcall(function() return play(request.seed, request.params) end, debug.traceback)
  if not ok then io.stderr:write(tostring(reply), "\n") os.exit(1) end
  io.write(json.encode(reply), "\n")
  io.flush()
end
os.exit(0)
