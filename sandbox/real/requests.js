/**
 * Runs inside the cluster's network. It asks each Service at a steady rate, on a new connection each time and without
 * retries, and sends its tallies when it is told to stop. Counting begins once every Service answers reliably.
 */
import { get } from "node:http";
import { setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

const { addresses, perSecond, timeoutMs } = JSON.parse(process.argv[2]);
const ANSWERS_IN_A_ROW = 20;

/** Resolves with the cause of a failure. */
const ask = (host) =>
  new Promise((resolve) => {
    const fail = ({ code }) => resolve(code === "ABORT_ERR" ? "timeout" : code);
    get({ host, agent: false, signal: AbortSignal.timeout(timeoutMs) }, (reply) => {
      reply.on("error", fail).on("end", () => resolve(reply.statusCode === 200 ? undefined : `${reply.statusCode}`));
      reply.resume();
    }).on("error", fail);
  });

// A busy host must not thin the requests out.
setPriority(-15);

let stopped = false;
process.on("disconnect", () => process.exit());
process.on("message", () => (stopped = true));

async function untilAnswering(host) {
  for (let answers = 0; answers < ANSWERS_IN_A_ROW; await sleep(20)) answers = (await ask(host)) ? 0 : answers + 1;
}

async function tally(host) {
  const began = performance.now();
  const requests = [];
  const failures = [];
  while (!stopped) {
    const at = new Date().toISOString();
    requests.push(ask(host).then((cause) => cause && failures.push({ at, cause })));
    await sleep(Math.max(0, began + (requests.length * 1000) / perSecond - performance.now()));
  }
  let [inARow, most] = [0, 0];
  for (const failed of await Promise.all(requests)) most = Math.max(most, (inARow = failed ? inARow + 1 : 0));
  return { sent: requests.length, failures, longestSilenceSeconds: most / perSecond };
}

await Promise.all(Object.values(addresses).map(untilAnswering));
process.send("counting");
const tallies = Object.entries(addresses).map(async ([name, host]) => [name, await tally(host)]);
process.send(Object.fromEntries(await Promise.all(tallies)));
