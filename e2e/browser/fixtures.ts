import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BrowserContext, expect, test as base } from "@playwright/test";
import { type ServedSluice, serveSluice, temporaryFolder } from "@/e2e/support/sluice";
import type { Part } from "@/lib/sample/manifest";
import { type Sandbox, startSandbox } from "@/sandbox/sandbox";
import { snapshotOf } from "@/test/builders";
import { Dashboard } from "./pages/dashboard";

interface Fixtures {
  ui: Dashboard;
  /** Emptied before each test. */
  sandbox: Sandbox;
  /** Starts a server that ends with the test. With no arguments it has the sample. */
  serve: typeof serveSluice;
  serveSnapshot: (...parts: Part[]) => Promise<ServedSluice>;
  /** A test that makes requests fail adds what the browser logs for them. Any other console error fails it. */
  expectedErrors: RegExp[];
}

/** Collects console errors, uncaught exceptions, policy violations and requests to other hosts. */
export async function watchForProblems(context: BrowserContext): Promise<string[]> {
  const problems: string[] = [];
  context.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  context.on("weberror", (error) => problems.push(error.error().message));
  context.on("request", (request) => {
    if (new URL(request.url()).hostname !== "127.0.0.1") problems.push(`Request to ${request.url()}`);
  });
  await context.addInitScript(() =>
    document.addEventListener("securitypolicyviolation", (event) =>
      console.error(`${event.effectiveDirective} blocked ${event.blockedURI}`),
    ),
  );
  return problems;
}

export const test = base.extend<Fixtures, { controlPlane: Sandbox }>({
  controlPlane: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const sandbox = await startSandbox();
      await use(sandbox);
      await sandbox.stop();
    },
    { scope: "worker", timeout: 300_000 },
  ],

  async sandbox({ controlPlane }, use) {
    await controlPlane.reset();
    await use(controlPlane);
  },

  async serve({ page }, use) {
    const servers: ServedSluice[] = [];
    await use(async (...args) => {
      const sluice = await serveSluice(...args);
      servers.push(sluice);
      return sluice;
    });
    // An open page would log the loss of its server.
    if (test.info().status === "passed") await page.close();
    await Promise.all(servers.map((sluice) => sluice.stop()));
  },

  async serveSnapshot({ serve }, use) {
    await use((...parts) => {
      const path = join(temporaryFolder(), "cluster.json");
      writeFileSync(path, JSON.stringify(snapshotOf(parts)));
      return serve(["--snapshot", path]);
    });
  },

  expectedErrors: [
    async ({ context }, use) => {
      const problems = await watchForProblems(context);
      const expected: RegExp[] = [];
      await use(expected);
      if (test.info().status !== "passed") return;
      expect(problems.filter((problem) => !expected.some((pattern) => pattern.test(problem)))).toEqual([]);
    },
    { auto: true },
  ],

  async ui({ page }, use) {
    await use(new Dashboard(page));
  },
});
