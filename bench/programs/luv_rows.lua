-- luajit luv_rows.lua WORKLOAD SECONDS
local uv = require("luv")

local workload, length_ns = arg[1], arg[2] * 1e9
local deadline = uv.hrtime() + length_ns / 5
local operations, wall_at_start, cpu_at_start = 0, nil, nil

local function count(done)
  operations = operations + done
  local now = uv.hrtime()
  if now < deadline then
    return
  end
  if wall_at_start then
    local format = '{"operations": %d, "wall_ns": %.0f, "cpu_ns": %.0f}'
    print(format:format(operations, now - wall_at_start, (os.clock() - cpu_at_start) * 1e9))
    os.exit(0)
  end
  operations, wall_at_start, cpu_at_start = 0, now, os.clock()
  deadline = now + length_ns
end

local workloads = {}

function workloads.timers()
  local timers = {}
  for i = 1, 1000 do
    timers[i] = uv.new_timer()
  end
  while true do
    for _, timer in ipairs(timers) do
      timer:start(math.random(60000), 0, error)
    end
    count(#timers)
  end
end

function workloads.stat()
  local function on_stat(problem)
    assert(not problem, problem)
    count(1)
    uv.fs_stat(".", on_stat)
  end
  uv.fs_stat(".", on_stat)
end

workloads["tcp-echo"] = function()
  local function echo(stream, operations_per_message)
    stream:read_start(function(problem, message)
      assert(message, problem)
      count(operations_per_message)
      stream:write(message)
    end)
  end
  local server, client = uv.new_tcp(), uv.new_tcp()
  assert(server:bind("127.0.0.1", 0))
  server:listen(1, function()
    local peer = uv.new_tcp()
    assert(server:accept(peer))
    echo(peer, 0)
  end)
  client:connect("127.0.0.1", server:getsockname().port, function(problem)
    assert(not problem, problem)
    echo(client, 1)
    client:write(("x"):rep(64))
  end)
end

workloads[workload]()
uv.run()
