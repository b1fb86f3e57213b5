// Uses the uvite command on this same Node.js, as a user would.
const assert = require('node:assert/strict');
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');

const [uvite, npm] = process.argv.slice(2);
const env = { PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`, HOME: process.cwd() };
const STALL = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50)';

const run = (...words) => spawnSync(uvite, ['run', ...words], { env, encoding: 'utf8' });
const reports = (text) => text.trim().split('\n').map((line) => JSON.parse(line));
const report = (code) => reports(run('--json', 'node', '-e', code).stderr)[0];
const hasStall = (loop) =>
  loop.callbacks.some((it) => it.function === 'node::Environment::RunTimers' && it.max_ns >= 49e6);

function plantedStall() {
  assert(hasStall(report(`setTimeout(() => ${STALL}, 1)`).loops[0]));
}

function stallInWorker() {
  const code = JSON.stringify(`setTimeout(() => ${STALL}, 1)`);
  const { loops } = report(`new worker_threads.Worker(${code}, { eval: true })`);
  assert(loops.some((loop) => !loop.default && loop.status === 'closed' && hasStall(loop)));
}

function saturatedPool() {
  const { pool } = report(`for (let i = 0; i < 32; i++) require('crypto').pbkdf2('a', 'b', 2e4, 64, 'sha512', () => {})`);
  assert.equal(pool.jobs.work.count, 32);
  assert(pool.jobs.work.wait_max_ns > 0);
}

function forgottenTimerAtExit() {
  const { status, stderr } = run('--json', 'node', '-e', 'setInterval(() => {}, 1e6); fs.stat(".", () => process.exit(3))');
  assert.equal(status, 3);
  assert(reports(stderr)[0].loops[0].alive.some((it) => it.type === 'timer' && it.due_in_ms > 9e5));
}

function emptiedEnvironment() {
  const code = `child_process.execFileSync(process.execPath, ['-e', 'setImmediate(() => {})'], { env: {} })`;
  run('--json=children', 'node', '-e', code);
  assert.equal(reports(fs.readFileSync('children', 'utf8')).length, 2);
}

function npmTest() {
  fs.writeFileSync('package.json', JSON.stringify({ scripts: { test: `node -e 'setTimeout(() => ${STALL}, 1)'` } }));
  assert.equal(run('--json=npm', npm, 'test', '--offline', '--no-update-notifier').status, 0);
  assert(reports(fs.readFileSync('npm', 'utf8')).some((it) => it.command.startsWith('node -e') && hasStall(it.loops[0])));
}

function trace() {
  run('--trace', 'trace.json', 'node', '-e', 'fs.stat(".", () => setTimeout(() => {}, 1))');
  const names = JSON.parse(fs.readFileSync('trace.json')).traceEvents.map((event) => event.name);
  for (const name of ['timers', 'poll', 'fs', 'node::Environment::RunTimers']) assert(names.includes(name), name);
}

/** Presses Ctrl-C once the program has printed what is awaited on the given stream. */
async function interrupted(stream, awaited, ...words) {
  const child = spawn(uvite, ['run', ...words], { env });
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  let printed = '';
  await new Promise((resolve) => child[stream].on('data', (text) => awaited.test((printed += text)) && resolve()));
  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'close'), [null, 'SIGINT']);
  return { printed, errors };
}

async function ctrlC() {
  const server = 'const s = net.createServer().listen(0, "127.0.0.1", () => setImmediate(() => console.log(s.address().port)));';
  for (const handler of ['', 'process.once("SIGINT", () => process.kill(process.pid, "SIGINT"))']) {
    const { printed, errors } = await interrupted('stdout', /\d+\n/, '--json', 'node', '-e', server + handler);
    assert(reports(errors)[0].loops[0].alive.some((it) => it.listening_on === Number(printed)));
  }
}

async function endlessCallback() {
  const code = 'setTimeout(function spin() { for (;;); }, 1)';
  const { printed, errors } = await interrupted('stderr', /at spin \(\[eval\]:1:/, '--warn-blocked=500', '--report', 'node', '-e', code);
  assert.match(printed, /blocked for .* by a timer callback: node::Environment::RunTimers/);
  assert.match(errors, /into a callback: timer node::Environment::RunTimers/);
}

(async () => {
  const checks = [plantedStall, stallInWorker, saturatedPool, forgottenTimerAtExit, emptiedEnvironment];
  for (const check of [...checks, npmTest, trace, ctrlC, endlessCallback]) await check();
  console.log('ok');
})();
