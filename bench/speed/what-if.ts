import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { runSluice, temporaryFolder } from "@/e2e/support/sluice";
import { previewSchema } from "@/lib/api/preview";
import { node } from "@/lib/sample/build-objects";
import { deployment } from "@/lib/sample/build-workloads";
import { materialize } from "@/lib/sample/materialize";
import { amount, duration, medianOf, timed, times, type Row, type Sizes } from "./measure";
import { storeInFile } from "./store";

const [FEW, MANY] = [500, 5000];

/** Forty of its pods fill a node. */
const manifestOf = (replicas: number): object => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "big" },
  spec: {
    replicas,
    selector: { matchLabels: { app: "big" } },
    template: {
      metadata: { labels: { app: "big" } },
      spec: { containers: [{ name: "big", image: "big", resources: { requests: { cpu: "100m" } } }] },
    },
  },
});

export async function* whatIf({ runs }: Sizes): AsyncGenerator<Row> {
  const folder = temporaryFolder();
  const [snapshot, manifest] = [join(folder, "cluster.json"), join(folder, "manifest.json")];
  await storeInFile(snapshot, materialize([node("a"), node("b"), deployment("web", ["a", "b"])], Date.now()));

  async function secondsFor(replicas: number): Promise<number> {
    await writeFile(manifest, JSON.stringify(manifestOf(replicas)));
    const words = [
      "preview",
      "a",
      `--snapshot=${snapshot}`,
      "--output=json",
      ...(replicas ? [`--apply=${manifest}`] : []),
    ];
    const { seconds, result } = await medianOf(runs, () => timed(() => runSluice(words)));
    const { needs = [] } = previewSchema.parse(JSON.parse(String(result.stdout)));
    if (replicas > 0 && needs.length === 0) throw new Error("The what-if did not count the nodes that it needs.");
    return seconds;
  }

  const [plain, few] = [await secondsFor(0), await secondsFor(FEW)];
  yield {
    work: `A what-if of ${FEW} replicas on two nodes, with the nodes that they need and its fixes`,
    sluice: `${duration(few)}, ${times(few / plain)} a plain preview`,
  };
  const many = await secondsFor(MANY);
  yield { work: `The same for ${amount(MANY)}`, sluice: `${duration(many)}, ${times(many / few)} as long` };
}
