-- A repeating timer, whose callback raises an error that the program catches.

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local loop = require "event_loop"
local lib = require("uvite").lib

local ticks = 0
local on_tick = loop.callback("uv_timer_cb", function()
  ticks = ticks + 1
  print("tick " .. ticks)
  if ticks == 3 then
    error("enough", 0)
  end
end)

loop.check(lib.uv_timer_start(loop.handle "timer", on_tick, 10, 10))
local _, message = pcall(loop.run)
print("caught: " .. message)
loop.finish()
print "closed"
