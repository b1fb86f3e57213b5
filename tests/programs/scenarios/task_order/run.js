// Runs a program from suites/task_order.py, and prints its lines' numbers as they run.
"use strict";
const fs = require("fs");

const lines = fs.readFileSync(process.argv[2], "utf8").trim().split("\n").map((line) => line.split(" "));
const startedBy = Map.groupBy(lines.keys(), (number) => Number(lines[number][0]));
const order = [];
let waiting = 0;

const starters = {
  main: (callback) => callback(),
  tick: process.nextTick,
  microtask: queueMicrotask,
  immediate: setImmediate,
  file: (callback) => fs.stat(".", callback),
  timer(callback) {
    setTimeout(callback, 0);
    // Node.js makes it 1 ms. Once that has surely passed, it is a zero timer.
    for (const end = performance.now() + 2; performance.now() < end; );
  },
};

function start(number) {
  waiting++;
  starters[lines[number][1]](() => {
    order.push(number);
    startedBy.get(number)?.forEach(start);
    if (--waiting === 0) nextRound();
  });
}

function nextRound() {
  const root = startedBy.get(-1).shift();
  if (root === undefined) console.log(order.join("\n"));
  else start(root);
}

nextRound();
