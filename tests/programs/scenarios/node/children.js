// Child processes: pipes, exit codes, failures, killing, messages and handle passing.
'use strict';
const assert = require('node:assert');
const { execFile, execFileSync, fork, spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');
const { buffer, text } = require('node:stream/consumers');
const run = require('node:util').promisify(execFile);

async function plainPrograms() {
  const content = Buffer.alloc(5_000_000, 'through cat ');
  const cat = spawn('cat');
  cat.stdin.end(content);
  assert.ok(content.equals(await buffer(cat.stdout)));

  const exits = Array.from({ length: 40 }, (_, i) => once(spawn('sh', ['-c', `exit ${i}`]), 'exit'));
  (await Promise.all(exits)).forEach((exit, i) => assert.deepEqual(exit, [i, null]));

  const { stdout } = await run('/bin/sh', ['-c', 'echo $WORD; pwd'], { cwd: '/', env: { WORD: 'hi' } });
  assert.equal(stdout, 'hi\n/\n');
  await assert.rejects(run('./missing'), { code: 'ENOENT' });

  const sleeper = spawn('sleep', ['600']);
  sleeper.kill();
  assert.deepEqual(await once(sleeper, 'exit'), [null, 'SIGTERM']);
  assert.equal(spawnSync('sleep', ['600'], { timeout: 20 }).error.code, 'ETIMEDOUT');
}

async function nodeChildren() {
  assert.equal(execFileSync(process.execPath, ['-p', '6 * 7']).toString(), '42\n');
  const echo = 'process.stdin.pipe(process.stdout)';
  assert.equal(execFileSync(process.execPath, ['-e', echo], { input: 'back' }).toString(), 'back');

  const child = fork(__filename, ['child']);
  const server = net.createServer((socket) => child.send('from the child', socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  assert.equal(await text(net.connect(server.address().port, '127.0.0.1')), 'from the child');
  server.close();
  child.disconnect();
  assert.deepEqual(await once(child, 'exit'), [0, null]);
}

if (process.argv[2]) process.on('message', (message, socket) => socket.end(message));
else plainPrograms().then(nodeChildren).then(() => console.log('ok'));
