// Loaded ahead of the scaler's bundle: it sets the date, and makes each wait pass at once but count in full.
import timers from "node:timers/promises";

const { env, stderr } = globalThis.process;
const { performance } = globalThis;
const elapsed = performance.now.bind(performance);
let waited = 0;

Date.now = () => Number(env.TEST_NOW) + waited;
performance.now = () => elapsed() + waited;
timers.setTimeout = async (milliseconds) => {
  waited += milliseconds;
  stderr.write(`waited ${milliseconds}\n`);
};
