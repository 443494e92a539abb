import { defineConfig } from "@playwright/test";
import { LAUNCH_OPTIONS } from "./e2e/browser/launch";

export default defineConfig({
  testDir: "e2e/browser",
  // One has the control plane, the other serves snapshots.
  workers: 2,
  projects: [
    { name: "sandbox", testMatch: "*.sandbox.spec.ts", workers: 1 },
    { name: "rehearsal", testMatch: "*.rehearsal.spec.ts", workers: 1 },
  ],
  forbidOnly: Boolean(process.env.CI),
  // Only ends a wait that is in vain. A preview of 3,000 pods shares two cores with the other worker.
  timeout: 600_000,
  expect: { timeout: 150_000 },
  reporter: "list",
  use: {
    launchOptions: LAUNCH_OPTIONS,
    viewport: { width: 1280, height: 800 },
    // Nothing then moves while it is measured or clicked.
    contextOptions: { reducedMotion: "reduce" },
    permissions: ["clipboard-read", "clipboard-write"],
    actionTimeout: 150_000,
    screenshot: "only-on-failure",
  },
});
