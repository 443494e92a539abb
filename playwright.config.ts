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
  timeout: 180_000,
  expect: { timeout: 45_000 },
  reporter: "list",
  use: {
    launchOptions: LAUNCH_OPTIONS,
    viewport: { width: 1280, height: 800 },
    // Nothing then moves while it is measured or clicked.
    contextOptions: { reducedMotion: "reduce" },
    permissions: ["clipboard-read", "clipboard-write"],
    actionTimeout: 45_000,
    screenshot: "only-on-failure",
  },
});
