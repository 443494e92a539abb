import { expect, test } from "vitest";
import { mockServer, send } from "@/e2e/support/mock-server";
import { optionsSchema } from "@/lib/api/options";
import type { Run } from "@/lib/drain/run";
import type { Entry } from "./journal";
import { Notifier } from "./notifier";
import { WebhookClient } from "./webhook";

const deliver = (url: string, env = {}) => new WebhookClient(url, env, 1).deliver("{}", new AbortController().signal);

test("a 429 is tried again once its Retry-After has passed", async () => {
  const times: number[] = [];
  const { url } = await mockServer((_, response) =>
    times.push(Date.now()) === 1 ? send(response, 429, "rate_limited", { "retry-after": "1" }) : {},
  );
  expect(await deliver(url)).toBeUndefined();
  expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(990);
});

test.each([
  [503, 4],
  [404, 1],
  [302, 1],
])("a %i is asked %i times, and its cause does not hold the address", async (status, attempts) => {
  const { url, received } = await mockServer(({ url }, response) =>
    send(response, status, url.href, { location: "/" }),
  );
  expect([await deliver(`${url}/secret`), received.length]).toEqual([`the webhook answered ${status}`, attempts]);
});

test("it goes through the environment's proxy", async () => {
  const [proxy, webhook] = await Promise.all([mockServer(() => ({})), mockServer(() => ({}))]);
  // This machine, under an address that is not exempt from proxies.
  const address = `${webhook.url.replace("127.0.0.1", "0.0.0.0")}/path/?key=1`;
  expect(await deliver(address, { HTTP_PROXY: proxy.url })).toBeUndefined();
  expect([proxy.received.map(({ url }) => url.href), webhook.received]).toEqual([[address], []]);
});

test("escape codes in a reason stay text, and a notification that is refused is reported", async () => {
  const { url, received } = await mockServer((_, response) => send(response, 410, "channel_is_archived"));
  const undelivered: string[][] = [];
  const notifier = new Notifier({ url, format: "slack" }, (...report) => undelivered.push(report));
  const plan = { id: "r", by: "me", reason: "\u001b[2J\u202eevil", options: optionsSchema.parse({}) };
  const run = { plan, nodes: new Map([["a", {}]]), state: "running", startedAt: 1 } as unknown as Run;
  notifier.notice({ type: "started", at: 1 } as Entry, run, "prod");
  await notifier.close();
  expect(JSON.parse(received[0]!.body).text).toContain(String.raw`\u001b[2J\u202eevil`);
  expect(undelivered).toEqual([['The "started" notification was not delivered: the webhook answered 410.', "r"]]);
});
