// Signals from itself and from a parent, and the default action once nobody listens.
'use strict';
const assert = require('node:assert');
const { fork } = require('node:child_process');
const { once } = require('node:events');

async function parent() {
  const child = fork(__filename, ['child']);
  await once(child, 'message');
  for (let i = 0; i < 100; i++) {
    const name = i % 2 ? 'SIGHUP' : 'SIGUSR2';
    const caught = once(process, name);
    process.kill(process.pid, name);
    assert.equal((await caught)[0], name);
    child.kill(name);
    assert.equal((await once(child, 'message'))[0], name);
  }
  child.kill('SIGTERM');
  await once(child, 'message');
  child.kill('SIGHUP');
  assert.deepEqual(await once(child, 'exit'), [null, 'SIGHUP']);
  console.log('ok');
}

function child() {
  process.on('SIGTERM', () => process.removeAllListeners('SIGHUP'));
  for (const name of ['SIGHUP', 'SIGUSR2', 'SIGTERM']) process.on(name, () => process.send(name));
  process.on('disconnect', () => process.exit(1));
  process.send('ready');
}

if (process.argv[2]) child();
else parent();
