import { join } from "node:path";
import { temporaryFolder } from "@/e2e/support/sluice";
import { budget, node } from "@/lib/sample/build-objects";
import { deployment } from "@/lib/sample/build-workloads";
import { materialize } from "@/lib/sample/materialize";
import { nodeName } from "./fleet";
import { amount, duration, medianOf, timed, times, type Row, type Sizes } from "./measure";
import { launch, preview } from "./served";
import { storeInFile } from "./store";

const NODES = Array.from({ length: 10 }, (_, index) => node(nodeName(index), { cpu: 1000, memory: "1Ti", pods: 1000 }));
const [FEW, MANY] = [500, 2000];

async function previewSeconds(size: number, runs: number): Promise<number> {
  const hosts = Array.from({ length: size }, (_, index) => nodeName(index % NODES.length));
  const path = join(temporaryFolder(), "replicas.json");
  await storeInFile(
    path,
    materialize([...NODES, deployment("web", hosts), budget("web", { maxUnavailable: 1 })], Date.now()),
  );
  const { sluice } = await launch(`--snapshot=${path}`);
  const timing = medianOf(runs, () => timed(() => preview(sluice, [nodeName(0)])));
  return (await timing.finally(() => sluice.stop())).seconds;
}

export async function* replicas({ runs }: Sizes): AsyncGenerator<Row> {
  const [few, many] = [await previewSeconds(FEW, runs), await previewSeconds(MANY, runs)];
  yield {
    work: `Preview one of ${NODES.length} nodes that hold ${amount(MANY)} replicas under a budget of one`,
    sluice: `${duration(many)}, ${times(many / few)} as long as for ${FEW}`,
  };
}
