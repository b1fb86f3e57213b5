-- luajit luv.lua SCENARIO. Each scenario runs the loop until nothing is left, then checks.
local uv = require("luv")

local function expect(actual, expected)
  assert(actual == expected, ("%.99s ~= %.99s"):format(tostring(actual), tostring(expected)))
end

local function read_all(stream, parts)
  stream:read_start(function(problem, data)
    assert(not problem, problem)
    parts[#parts + 1] = data
    if not data then
      stream:close()
    end
  end)
end

local scenarios = {}

function scenarios.timers()
  local order = {}
  for name, timeout in pairs({ c = 30, a = 0, b = 10 }) do
    local timer = uv.new_timer()
    timer:start(timeout, 0, function()
      order[#order + 1] = name
      timer:close()
    end)
  end
  uv.run()
  expect(table.concat(order), "abc")
end

function scenarios.tcp()
  local message, received = ("0123456789"):rep(500000), {}
  local server, client = uv.new_tcp(), uv.new_tcp()
  assert(server:bind("127.0.0.1", 0))
  server:listen(1, function()
    local peer = uv.new_tcp()
    assert(server:accept(peer))
    server:close()
    peer:write(message)
    peer:shutdown(function()
      peer:close()
    end)
  end)
  client:connect("127.0.0.1", server:getsockname().port, function(problem)
    assert(not problem, problem)
    read_all(client, received)
  end)
  uv.run()
  expect(table.concat(received), message)
end

function scenarios.files()
  local function call(name, ...)
    local results
    local arguments = { ... }
    arguments[#arguments + 1] = function(...)
      results = { ... }
    end
    assert(uv[name](unpack(arguments)))
    uv.run()
    return results[2], results[1]
  end
  local fd = assert(call("fs_open", "file", "w+", 384))
  expect(call("fs_write", fd, { "two ", "parts" }, 0), 9)
  expect(call("fs_read", fd, 100, 4), "parts")
  expect(call("fs_fstat", fd).size, 9)
  assert(call("fs_close", fd))
  expect(uv.fs_scandir_next((call("fs_scandir", "."))), "file")
  expect(select(2, call("fs_stat", "missing")):sub(1, 6), "ENOENT")
end

function scenarios.work()
  local sum = 0
  local squares = uv.new_work(function(n)
    return n * n
  end, function(square)
    sum = sum + square
  end)
  for n = 1, 100 do
    squares:queue(n)
  end
  uv.run()
  expect(sum, 338350)
end

function scenarios.spawn()
  local output, parts, status = uv.new_pipe(), {}, nil
  local child
  child = assert(uv.spawn(uv.exepath(), { args = { arg[0], "timers" }, stdio = { nil, output, 2 } }, function(code)
    status = code
    child:close()
  end))
  read_all(output, parts)
  uv.run()
  expect(status, 0)
  expect(table.concat(parts), "ok\n")
end

scenarios[arg[1]]()
print("ok")
