import { writeFileSync } from "node:fs";
import { request, type IncomingHttpHeaders } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { temporaryFolder } from "@/e2e/support/sluice";
import { budget, deployment, node, pod, snapshotOf, ZONE } from "@/test/builders";

export function fileWith(content: unknown, name = "cluster.json"): string {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}

const quick = { startMs: 100, stopMs: 50, spec: { terminationGracePeriodSeconds: 0 } };

/** Each node is named for its verdict. `bare` needs --force, and the two `empty` ones hold nothing. */
export const snapshotFile = (): string =>
  fileWith(
    snapshotOf(
      ["safe", "risky", "blocked", "bare"].map((name) => node(name, { labels: { [ZONE]: "east" } })),
      ["empty-1", "empty-2"].map((name) => node(name, { labels: { [ZONE]: "west", role: "spare" } })),
      deployment("web", ["safe", "risky"], quick),
      deployment("only", ["risky"], quick),
      deployment("held", ["blocked"], quick),
      budget("held", { maxUnavailable: 0 }),
      pod("loner", "bare", quick),
    ),
  );

export const kubeconfigFor = (server: string): string =>
  fileWith({
    apiVersion: "v1",
    kind: "Config",
    "current-context": "test",
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    clusters: [{ name: "test", cluster: { server } }],
    users: [{ name: "test", user: {} }],
  });

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Unlike fetch, this sends any Host header and any path as given. A body goes in chunks unless its length is named. */
export function send(url: string, line: string, headers: Record<string, string> = {}, body?: string): Promise<Reply> {
  const [method, path] = line.split(" ");
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { method, path, headers }, async (response) =>
      resolve({ status: response.statusCode!, headers: response.headers, body: await text(response) }),
    ).on("error", reject);
    if (body) outgoing.write(body);
    outgoing.end();
  });
}
