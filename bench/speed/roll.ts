import { join } from "node:path";
import { temporaryFolder } from "@/e2e/support/sluice";
import { fleet, nodeName } from "./fleet";
import { duration, medianOf, timed, times, type Row, type Sizes } from "./measure";
import { launch, preview } from "./served";
import { storeInFile } from "./store";

const [NODES, ROLLED] = [60, 15];

export async function* roll({ runs }: Sizes): AsyncGenerator<Row> {
  const path = join(temporaryFolder(), "fleet.json");
  await storeInFile(path, fleet(NODES, true));
  const nodes = Array.from({ length: ROLLED }, (_, index) => nodeName(index));
  const { sluice } = await launch(`--snapshot=${path}`);
  try {
    const whole = await medianOf(runs, () => timed(() => preview(sluice, nodes, { roll: true })));
    // The first holds a pod that fits no other node, so it has fixes to try too.
    const one = await medianOf(runs, () => timed(() => preview(sluice, nodes.slice(0, 1))));
    if (!whole.result.wayToSafe) throw new Error("The roll had no fixes to try.");
    yield {
      work: `Plan a roll of ${ROLLED} of ${NODES} nodes, with its fixes`,
      sluice: `${duration(whole.seconds)}, ${times(whole.seconds / one.seconds)} the preview of one of them`,
    };
  } finally {
    await sluice.stop();
  }
}
