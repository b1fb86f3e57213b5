// File calls alone and many at once, streams through zlib, errors, and watching.
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const fs = require('node:fs');
const { pipeline } = require('node:stream/promises');
const zlib = require('node:zlib');

const files = fs.promises;

async function manyAtOnce() {
  await files.mkdir('tree/ünï code', { recursive: true });
  const names = Array.from({ length: 200 }, (_, i) => `file-${i}`);
  const roundTrip = async (name) => {
    await files.writeFile(`tree/${name}`, name);
    await files.appendFile(`tree/${name}`, '+');
    await files.rename(`tree/${name}`, `tree/ünï code/${name}`);
    assert.equal(await files.readFile(`tree/ünï code/${name}`, 'utf8'), `${name}+`);
  };
  await Promise.all(names.map(roundTrip));
  assert.deepEqual((await files.readdir('tree/ünï code')).sort(), names.sort());
  let entries = 0;
  for await (const entry of await files.opendir('tree/ünï code')) entries += entry.isFile();
  assert.equal(entries, names.length);
  await files.rm('tree', { recursive: true });
}

async function streamsAndCopies() {
  const content = Buffer.from(Array.from({ length: 400_000 }, (_, i) => i).join());
  await files.writeFile('plain', content);
  await pipeline(fs.createReadStream('plain'), zlib.createGzip(), fs.createWriteStream('packed'));
  await files.copyFile('packed', 'copy');
  assert.ok(zlib.gunzipSync(fs.readFileSync('copy')).equals(content));
}

async function metadataAndErrors() {
  await files.symlink('plain', 'link');
  assert.equal(await files.readlink('link'), 'plain');
  assert.ok((await files.lstat('link')).isSymbolicLink());
  await files.truncate('link', 10);
  await files.chmod('link', 0o640);
  await files.utimes('link', 1000, 2000.5);
  const { size, mode, mtimeMs } = await files.stat('plain');
  assert.deepEqual([size, mode & 0o777, mtimeMs], [10, 0o640, 2_000_500]);
  await assert.rejects(files.open('missing'), { code: 'ENOENT' });
  await assert.rejects(files.mkdir('plain'), { code: 'EEXIST' });
  await assert.rejects(files.readFile('.'), { code: 'EISDIR' });
}

async function watching() {
  const watcher = fs.watch('.');
  const change = once(watcher, 'change');
  await files.writeFile('new', '');
  assert.deepEqual(await change, ['rename', 'new']);
  watcher.close();
}

manyAtOnce()
  .then(streamsAndCopies)
  .then(metadataAndErrors)
  .then(watching)
  .then(() => console.log('ok'));
