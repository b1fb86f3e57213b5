-- Runs the scenario named in $SCENARIO. It keeps to what Neovim 0.7 has.
local fn = vim.fn

local function expect(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. " ~= " .. vim.inspect(expected))
end

local function wait_for(what, condition)
  assert(vim.wait(20000, condition, 5), "timed out waiting for " .. what)
end

local status
local function on_exit(_, code)
  status = code
end

local function expect_exit(code)
  wait_for("an exit", function()
    return status ~= nil
  end)
  expect(status, code)
end

local scenarios = {}

function scenarios.jobs()
  local lines, received = {}, nil
  for i = 1, 20000 do
    lines[i] = "line " .. i
  end
  local cat = fn.jobstart({ "cat" }, {
    stdout_buffered = true,
    on_stdout = function(_, output)
      received = output
    end,
  })
  fn.chansend(cat, lines)
  fn.chanclose(cat, "stdin")
  wait_for("cat", function()
    return received ~= nil
  end)
  assert(vim.deep_equal(received, lines), "cat's output differs")

  local jobs, codes = {}, {}
  for i = 1, 20 do
    jobs[i], codes[i] = fn.jobstart({ "sh", "-c", "exit " .. i }), i
  end
  expect(fn.jobwait(jobs), codes)

  local sleeper = fn.jobstart({ "sleep", "600" }, { on_exit = on_exit })
  fn.jobstop(sleeper)
  expect_exit(143)
  expect(fn.system({ "tr", "a-z", "A-Z" }, "quiet"), "QUIET")
end

-- Neovim reaps a terminal's child itself, while libuv reaps a plain job's.
function scenarios.terminal()
  local function shown(text)
    wait_for(text, function()
      return table.concat(fn.getline(1, "$"), "\n"):find(text, 1, true) ~= nil
    end)
  end
  local script = 'test -t 0 && echo ready; read x; echo "<$x>"; read x; exit 7'
  local terminal = fn.termopen({ "sh", "-c", script }, { on_exit = on_exit })
  shown("ready")
  fn.chansend(terminal, "typed\n")
  shown("<typed>")
  local plain = fn.jobstart({ "sh", "-c", "read x; exit 3" })
  fn.chansend(terminal, "\n")
  expect_exit(7)
  fn.chansend(plain, "\n")
  expect(fn.jobwait({ plain }), { 3 })
end

function scenarios.rpc()
  local child = fn.jobstart({ vim.v.progpath, "--clean", "--embed", "--headless", "-n" }, { rpc = true })
  local function listen(address)
    return fn.rpcrequest(child, "nvim_call_function", "serverstart", { address })
  end
  local channels = {
    child,
    fn.sockconnect("pipe", listen("./socket"), { rpc = true }),
    fn.sockconnect("tcp", listen("127.0.0.1:0"), { rpc = true }),
  }
  for _, channel in ipairs(channels) do
    for i = 1, 300 do
      expect(fn.rpcrequest(channel, "nvim_eval", i .. " * 2"), i * 2)
    end
    local large = (channel .. " "):rep(500000)
    fn.rpcrequest(channel, "nvim_set_var", "large", large)
    assert(fn.rpcrequest(child, "nvim_get_var", "large") == large, "the large value differs")
  end
  fn.rpcnotify(child, "nvim_command", "cquit 5")
  expect(fn.jobwait({ child }), { 5 })
end

local passed, problem = xpcall(scenarios[vim.env.SCENARIO], debug.traceback)
io.stdout:write(passed and "ok" or problem, "\n")
vim.cmd(passed and "qall!" or "cquit")
