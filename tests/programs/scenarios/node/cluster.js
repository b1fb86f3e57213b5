// A cluster in both of its ways: TCP connections are handed out, and a UDP socket is shared.
'use strict';
const assert = require('node:assert');
const cluster = require('node:cluster');
const dgram = require('node:dgram');
const { once } = require('node:events');
const net = require('node:net');
const { text } = require('node:stream/consumers');

async function lead(protocol) {
  const workers = [cluster.fork({ PROTOCOL: protocol }), cluster.fork({ PROTOCOL: protocol })];
  const [[{ port }]] = await Promise.all(workers.map((worker) => once(worker, 'listening')));
  const pids = workers.map((worker) => String(worker.process.pid));
  const answers = new Set();
  for (let i = 0; i < 100; i++) answers.add(await ask[protocol](port));
  assert.ok([...answers].every((pid) => pids.includes(pid)));
  if (protocol === 'tcp') assert.equal(answers.size, workers.length);
  const exits = await Promise.all(workers.map((worker) => once(worker.disconnect(), 'exit')));
  for (const exit of exits) assert.deepEqual(exit, [0, null]);
}

const ask = {
  tcp: (port) => text(net.connect(port, '127.0.0.1')),
  async udp(port) {
    const socket = dgram.createSocket('udp4');
    socket.send('who?', port, '127.0.0.1');
    const [answer] = await once(socket, 'message');
    socket.close();
    return String(answer);
  },
};

const pid = String(process.pid);
if (cluster.isPrimary) {
  lead('tcp').then(() => lead('udp')).then(() => console.log('ok'));
} else if (process.env.PROTOCOL === 'tcp') {
  net.createServer((socket) => socket.end(pid)).listen(0, '127.0.0.1');
} else {
  const socket = dgram.createSocket('udp4').bind(0, '127.0.0.1');
  socket.on('message', (_, { port, address }) => socket.send(pid, port, address));
}
