import { afterAll, beforeAll, beforeEach } from "vitest";
import { startRealCluster, type RealCluster, type RealClusterOptions } from "@/sandbox/real/cluster";

/** One cluster for the tests of a file or a `describe`, reset before each. Its fields are there once tests run. */
export function useRealCluster(options?: RealClusterOptions): RealCluster {
  const cluster = {} as RealCluster;
  beforeAll(async () => void Object.assign(cluster, await startRealCluster(options)));
  beforeEach(() => cluster.reset());
  afterAll(() => cluster.stop?.());
  return cluster;
}
