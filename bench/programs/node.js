// node node.js HTTP_CLIENT WORKLOAD SECONDS
'use strict';
const assert = require('node:assert');
const { execFile, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { promisify } = require('node:util');

const [httpClient, workload, seconds] = process.argv.slice(2);
// Children are to be the same whichever library started them.
delete process.env.LD_PRELOAD;

// All threads, and the children that have been waited for.
function cpuNs() {
  const { user, system } = process.cpuUsage();
  const fields = fs.readFileSync('/proc/self/stat', 'latin1').split(') ').at(-1).split(' ');
  const childTicks = Number(fields[13]) + Number(fields[14]);
  return (user + system) * 1e3 + childTicks * 1e7;
}

function report(times, cpu, oneAtATime) {
  const result = {
    operations: times.length - 1,
    wall_ns: (times.at(-1) - times[0]) * 1e6,
    cpu_ns: cpu,
  };
  if (oneAtATime) {
    const gaps = Float64Array.from(times.slice(1), (time, i) => (time - times[i]) * 1e6).sort();
    result.p50_ns = gaps[Math.floor(gaps.length * 0.5)];
    result.p99_ns = gaps[Math.floor(gaps.length * 0.99)];
  }
  fs.writeSync(1, JSON.stringify(result));
  // process.exit() can deadlock, on any libuv, with a V8 thread that awaits a collection.
  process.execve('/bin/true', ['true'], {});
}

// Returns a function to call after each operation. It warms up for as long as it measures.
function counter(inFlight) {
  let deadline = performance.now() + seconds * 1e3;
  let times = [];
  let cpuAtStart = null;
  return () => {
    const now = performance.now();
    times.push(now);
    if (now < deadline) return;
    if (cpuAtStart !== null) report(times, cpuNs() - cpuAtStart, inFlight === 1);
    cpuAtStart = cpuNs();
    times = [performance.now()];
    deadline = times[0] + seconds * 1e3;
  };
}

function repeat(inFlight, operation) {
  const count = counter(inFlight);
  const chain = async () => {
    for (;;) {
      await operation();
      count();
    }
  };
  for (let i = 0; i < inFlight; i++) chain();
}

const records = Array.from({ length: 100 }, (_, id) => ({ id, name: `user ${id * 7919}` }));
const text = Buffer.from(JSON.stringify(records));

function files(inFlight) {
  fs.writeFileSync('file', text);
  repeat(inFlight, async () => {
    const { size } = await fs.promises.stat('file');
    assert.equal((await fs.promises.readFile('file')).length, size);
  });
}

function serve(connections) {
  const count = counter(connections);
  const server = require('node:http').createServer((request, response) => {
    response.end('Hello!');
    count();
  });
  server.listen(0, '127.0.0.1', () => {
    const client = spawn(httpClient, [server.address().port, connections], { stdio: 'inherit' });
    client.on('exit', () => assert.fail('the client ended early'));
  });
}

const workloads = {
  'fs-alone': () => files(1),
  'fs-many': () => files(32),
  zlib() {
    const zlib = require('node:zlib');
    const [gzip, gunzip] = [zlib.gzip, zlib.gunzip].map(promisify);
    repeat(1, async () => assert.equal((await gunzip(await gzip(text))).length, text.length));
  },
  crypto() {
    const crypto = require('node:crypto');
    const randomBytes = promisify(crypto.randomBytes);
    repeat(1, async () => {
      await randomBytes(32);
      await crypto.subtle.digest('SHA-256', text);
    });
  },
  spawn() {
    const run = promisify(execFile);
    repeat(1, () => run('/bin/true'));
  },
  async 'worker-messages'() {
    const { Worker } = require('node:worker_threads');
    const echo = `const { parentPort } = require('node:worker_threads');
      parentPort.on('message', (message) => parentPort.postMessage(message));`;
    const worker = new Worker(echo, { eval: true });
    await once(worker, 'online');
    const count = counter(1);
    worker.on('message', (message) => {
      count();
      worker.postMessage(message);
    });
    worker.postMessage(records[1]);
  },
  'http-1': () => serve(1),
  'http-50': () => serve(50),
};
workloads[workload]();
