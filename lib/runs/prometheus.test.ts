import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mockServer, send } from "@/e2e/support/mock-server";
import { temporaryFolder } from "@/e2e/support/sluice";
import { Prometheus, type PrometheusSettings } from "./prometheus";

const QUIET = { status: "success", data: { resultType: "vector", result: [] } };

async function alarmsOf(settings: PrometheusSettings) {
  const prometheus = new Prometheus(settings);
  await new Promise<void>((resolve) => prometheus.refresh(new AbortController().signal, resolve));
  return prometheus.latest;
}

test.each([
  [200, {}, undefined],
  [200, { warnings: ["PromQL info: metric might not be a counter"] }, undefined],
  [200, { warnings: ["No StoreAPIs matched for this query"] }, "is partial (No StoreAPIs matched"],
  [200, { isPartial: true }, "is partial"],
  [500, {}, "answered 500"],
])("an empty answer with status %d and %j", async (status, extra, error) => {
  const { url } = await mockServer((_, response) => send(response, status, { ...QUIET, ...extra }));
  expect((await alarmsOf({ url })).error).toEqual(error && expect.stringContaining(error));
});

test("the address keeps its path and its query", async () => {
  const { url, received } = await mockServer(() => ({ ...QUIET }));
  await alarmsOf({ url: `${url}/select/prometheus?namespace=shop` });
  expect(received.map(({ url }) => url.pathname + url.search)).toEqual([
    "/select/prometheus/api/v1/query?namespace=shop",
  ]);
});

test("a token and a tenant are sent, and never shown", async () => {
  const { url, received } = await mockServer(({ request }) => ({
    status: "error",
    error: JSON.stringify(request.headers),
  }));
  const tokenFile = join(temporaryFolder(), "token");
  writeFileSync(tokenFile, "\uFEFFs3cr3t\r\n");
  const { error } = await alarmsOf({ url, tokenFile, tenant: "team-7" });
  expect(received[0]?.request.headers).toMatchObject({ authorization: "Bearer s3cr3t", "x-scope-orgid": "team-7" });
  expect([error?.includes("Bearer …"), /s3cr3t|team-7/.test(error ?? "")]).toEqual([true, false]);
});
