import { execa } from "execa";
import { runSluice } from "@/e2e/support/sluice";
import { startSandbox, type Sandbox } from "@/sandbox/sandbox";
import { findTool } from "@/sandbox/tools";
import { fleet, nodeName, PODS_PER_NODE } from "./fleet";
import { amount, duration, measured, medianOf, mebibytes, times, type Row, type Sizes } from "./measure";
import { launch, previewSeconds } from "./served";
import { rewriteAsProtobuf, storeInSandbox } from "./store";

/** A real API server that holds the fleet, with no controller to change it. */
export async function startFleet(size: number): Promise<Sandbox> {
  const sandbox = await startSandbox({ controllers: false });
  try {
    await storeInSandbox(sandbox, fleet(size));
    await rewriteAsProtobuf(sandbox, fleet(size));
    // It comes back with its caches filled, so the first client pays no more than the second.
    await sandbox.restartApiServer();
    await sandbox.api.get("/api/v1/pods?limit=1");
    return sandbox;
  } catch (error) {
    await sandbox.stop();
    throw error;
  }
}

async function* compare(sandbox: Sandbox, { liveNodes: size, runs }: Sizes): AsyncGenerator<Row> {
  const source = `--kubeconfig=${sandbox.kubeconfig}`;
  const node = nodeName(1);
  const kubectl = await findTool("kubectl");
  const discarding = { reject: false, stdout: "ignore", env: { HOME: sandbox.folder } } as const;
  const timeOf = (command: Parameters<typeof measured>[0]): ReturnType<typeof measured> =>
    medianOf(runs, () => measured(command));
  const listing = await timeOf(() => execa(kubectl, [source, "get", "pods", "-A", "-o", "json"], discarding));
  const dryRun = await timeOf(() => sandbox.kubectl("drain", node, "--dry-run=server", "--ignore-daemonsets"));

  const { sluice, seconds, peakMiB } = await launch(source, runs);
  const { first, median } = await previewSeconds(sluice, size).finally(() => sluice.stop());
  yield {
    work: `Launch to ready on ${amount(size)} nodes and ${amount(size * PODS_PER_NODE)} pods`,
    sluice: `${duration(seconds)}, ${times(listing.seconds / seconds)} as fast; ${mebibytes(peakMiB)} peak`,
    peer: `kubectl get pods -A -o json ${duration(listing.seconds)}, ${mebibytes(listing.peakMiB)}`,
  };
  yield {
    work: "Preview a 30-pod node there, with the server's dry run",
    sluice: `${duration(median)}, ${times(dryRun.seconds / median)} as fast (the first: ${duration(first)})`,
    peer: `kubectl drain --dry-run=server ${duration(dryRun.seconds)}`,
  };
  const cold = await timeOf(() => runSluice(["preview", node, source]));
  yield {
    work: "The same from the command line, which first lists the cluster",
    sluice: `${duration(cold.seconds)}, ${mebibytes(cold.peakMiB)} peak`,
    peer: `kubectl drain --dry-run=server ${duration(dryRun.seconds)}`,
  };
}

export async function* live(sizes: Sizes): AsyncGenerator<Row> {
  const sandbox = await startFleet(sizes.liveNodes);
  try {
    yield* compare(sandbox, sizes);
  } finally {
    await sandbox.stop();
  }
}
