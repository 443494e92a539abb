import { defineConfig } from "vitest/config";

const slow = { testTimeout: 120_000, hookTimeout: 300_000 };

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    // No test may find the developer's own cluster.
    env: { KUBECONFIG: "/dev/null", KUBERNETES_SERVICE_HOST: "" },
    // A control plane is four busy processes, but its tests mostly wait.
    maxWorkers: 2,
    projects: [
      {
        extends: true,
        // Loading the modules anew for each file would take a third of the time.
        test: {
          name: "unit",
          include: ["{lib,components,sandbox,test}/**/*.test.ts"],
          testTimeout: 180_000,
          isolate: false,
        },
      },
      { extends: true, test: { name: "built", include: ["e2e/built/**/*.test.ts"], ...slow } },
      { extends: true, test: { name: "control-plane", include: ["e2e/control-plane/**/*.test.ts"], ...slow } },
      {
        extends: true,
        test: { name: "nodes", include: ["e2e/nodes/**/*.test.ts"], ...slow, testTimeout: 600_000, maxConcurrency: 20 },
      },
      {
        extends: true,
        test: { name: "release", include: ["e2e/release/**/*.test.ts"], testTimeout: 1_200_000, hookTimeout: 300_000 },
      },
    ],
  },
});
