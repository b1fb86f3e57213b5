-- uvite for LuaJIT: `require "uvite"` gives `ffi`, and `lib` with all of uv.h and uvite.h.
-- It is installed as PREFIX/share/lua/5.1/uvite.lua, and loads the library from that PREFIX.

local ffi = require "ffi"

local folder = debug.getinfo(1, "S").source:match "^@(.*/)" or "./"
local prefix = folder .. "../../../"

local header = assert(io.open(prefix .. "include/uvite/ffi.h"))
ffi.cdef(header:read "*a")
header:close()

return { ffi = ffi, lib = ffi.load(prefix .. "lib/libuv.so.1") }
