import { join } from "node:path";
import { temporaryFolder } from "@/e2e/support/sluice";
import type { Manifest } from "@/lib/sample/manifest";
import { fleet, nodeName, workload } from "./fleet";
import { duration, medianOf, timed, times, type Row, type Sizes } from "./measure";
import { launch, preview } from "./served";
import { storeInFile } from "./store";

const [NODES, ROLLED] = [60, 15];
/** The number of a workload that the fleet does not have, and that gets no budget. */
const ONLY_REPLICA = 1019;

async function rollOf(objects: Iterable<Manifest>, fixes: string, helps: boolean, runs: number): Promise<Row> {
  const path = join(temporaryFolder(), "fleet.json");
  await storeInFile(path, objects);
  const nodes = Array.from({ length: ROLLED }, (_, index) => nodeName(index));
  const { sluice } = await launch(`--snapshot=${path}`);
  try {
    const whole = await medianOf(runs, () => timed(() => preview(sluice, nodes, { roll: true })));
    const one = await medianOf(runs, () => timed(() => preview(sluice, nodes.slice(0, 1))));
    if (!whole.result.wayToSafe || whole.result.wayToSafe.steps.length > 0 !== helps)
      throw new Error(`The roll was meant to have ${fixes}.`);
    return {
      work: `Plan a roll of ${ROLLED} of ${NODES} nodes, with ${fixes}`,
      sluice: `${duration(whole.seconds)}, ${times(whole.seconds / one.seconds)} the preview of one of them`,
    };
  } finally {
    await sluice.stop();
  }
}

/** A fix that helps has the whole roll planned again, and one that does not only its beginning. */
export async function* roll({ runs }: Sizes): AsyncGenerator<Row> {
  yield await rollOf(fleet(NODES, true), "fixes that do not help", false, runs);
  yield await rollOf([...fleet(NODES), ...workload(ONLY_REPLICA, [nodeName(0)])], "fixes that help", true, runs);
}
