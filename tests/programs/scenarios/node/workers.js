// Worker threads: ordered messages, a pool shared by several loops, and termination.
'use strict';
const assert = require('node:assert');
const crypto = require('node:crypto');
const { once } = require('node:events');
const { promisify } = require('node:util');
const { Worker, isMainThread, parentPort } = require('node:worker_threads');

async function converse() {
  const worker = new Worker(__filename);
  for (let i = 0; i < 500; i++) {
    worker.postMessage(`secret ${i}`);
    const [key] = await once(worker, 'message');
    assert.ok(crypto.pbkdf2Sync(`secret ${i}`, 'salt', 1, 16, 'sha256').equals(key));
  }
  worker.postMessage(null);
  assert.deepEqual(await once(worker, 'exit'), [0]);
}

async function terminateWhileBusy() {
  const source = `const stat = () => require('node:fs').stat('.', stat);
    for (let i = 0; i < 20; i++) stat();
    setInterval(() => require('node:worker_threads').parentPort.postMessage(0), 1);`;
  const worker = new Worker(source, { eval: true });
  await once(worker, 'message');
  assert.equal(await worker.terminate(), 1);
}

if (isMainThread) {
  const all = [converse(), converse(), converse(), converse(), terminateWhileBusy()];
  Promise.all(all).then(() => console.log('ok'));
} else {
  parentPort.on('message', async (secret) => {
    if (secret === null) parentPort.close();
    else parentPort.postMessage(await promisify(crypto.pbkdf2)(secret, 'salt', 1, 16, 'sha256'));
  });
}
