import { expect, test } from "vitest";
import { longReply } from "./replies";

test("a long reply is the same JSON as a short one, and lets the event loop turn", async () => {
  const pods = Array.from({ length: 20_000 }, (_, index) => ({ index, name: 'é😀"\n', to: undefined, from: null }));
  let hasTurned = false;
  setImmediate(() => (hasTurned = true));
  const reply = longReply({ pods }, 201);
  expect(await reply.text()).toBe(JSON.stringify({ pods }));
  expect([reply.status, reply.headers.get("content-type"), hasTurned]).toEqual([201, "application/json", true]);
});
