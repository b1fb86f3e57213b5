// A server under load from another process: kept-alive and fresh connections, small and large bodies.
'use strict';
const assert = require('node:assert');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const http = require('node:http');
const { buffer } = require('node:stream/consumers');

const CONNECTIONS = 50;
const REQUESTS_EACH = 60;

async function load(port) {
  const kept = new http.Agent({ keepAlive: true });
  const client = async (_, id) => {
    for (let i = 0; i < REQUESTS_EACH; i++) {
      const body = Buffer.alloc(i === id ? 2_000_000 : 100 + i, `${id}:${i};`);
      const agent = i % 10 === 0 ? false : kept;
      const request = http.request({ host: '127.0.0.1', port, method: 'POST', agent }).end(body);
      const [response] = await once(request, 'response');
      assert.ok(body.equals(await buffer(response)));
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, client));
  kept.destroy();
}

async function serve() {
  let served = 0;
  const server = http.createServer((request, response) => {
    served++;
    request.pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  assert.deepEqual(await once(fork(__filename, [server.address().port]), 'exit'), [0, null]);
  assert.equal(served, CONNECTIONS * REQUESTS_EACH);
  await once(server.close(), 'close');
  console.log('ok');
}

if (process.argv[2]) load(process.argv[2]);
else serve();
