import { isSluiceError } from "@/lib/api/errors";
import type { PreviewRequest } from "@/lib/api/preview";
import { amended, type AddedNodes, type Amendment } from "@/lib/api/what-if";
import type { Assessment } from "../assess";
import type { RuleFinding } from "../findings/rule-finding";
import type { BatchListener } from "../roll/roll";
import { needsOf } from "../what-if/needs";

/** In steps of the simulation, so that the same question always gets the same answer. About two seconds' worth. */
const EFFORT = 120_000;
const MOST_TRIALS = 80;
/** However large the preview is, so many trials go to counting nodes, and so many more to fixes. */
const LEAST = { needs: 12, fixes: 4 };

interface Trial {
  /** Absent once it has ended. */
  work?: Generator<void, Assessment>;
  /** By the batches of a roll so far. */
  found: RuleFinding[];
  answer?: Assessment;
}

interface Asking {
  purpose?: keyof typeof LEAST;
  /** An answer with such a finding is of no use, so a roll is planned only up to the batch that has one. */
  rulesOut?(finding: RuleFinding): boolean;
}

/** Previews a request again with amendments, each once, for as long as that takes a bearable time. */
export class Trials {
  /** False once a trial has been turned down. */
  complete = true;
  private readonly trials = new Map<string, Trial>();
  private effort = 0;
  private readonly made = { needs: 0, fixes: 0 };

  constructor(
    private readonly request: PreviewRequest,
    /** The answer to it as it is. */
    first: Assessment,
    private readonly answerTo: (request: PreviewRequest, onBatch: BatchListener) => Generator<void, Assessment>,
    /** What a step costs, relative to one in a small cluster. */
    private readonly weight: number,
  ) {
    this.trials.set(JSON.stringify(amended(request)), { found: [], answer: first });
  }

  *run(
    amendments: readonly Amendment[],
    { purpose = "fixes", rulesOut = () => false }: Asking = {},
  ): Generator<void, Assessment | undefined> {
    const request = amended(this.request, ...amendments);
    const key = JSON.stringify(request);
    const trial = this.trials.get(key) ?? this.begin(request, purpose);
    if (!trial) return undefined;
    this.trials.set(key, trial);
    while (trial.work) {
      if (trial.found.some(rulesOut)) return undefined;
      yield* this.toNextFinding(trial, trial.work);
    }
    return trial.answer?.findings.some(rulesOut) ? undefined : trial.answer;
  }

  *needs(amendments: readonly Amendment[], answer: Assessment): Generator<void, AddedNodes[]> {
    return yield* needsOf(answer, (addNodes) =>
      this.run([...amendments, { assume: { addNodes } }], { purpose: "needs" }),
    );
  }

  private begin(request: PreviewRequest, purpose: keyof typeof LEAST): Trial | undefined {
    if (this.made[purpose] >= LEAST[purpose] && (this.effort > EFFORT || this.trials.size > MOST_TRIALS)) {
      this.complete = false;
      return undefined;
    }
    this.made[purpose] += 1;
    const found: RuleFinding[] = [];
    return { found, work: this.answerTo(request, (findings) => found.push(...findings)) };
  }

  private *toNextFinding(trial: Trial, work: Generator<void, Assessment>): Generator<void> {
    try {
      for (const known = trial.found.length; trial.found.length === known; yield) {
        const step = work.next();
        if (step.done) return void Object.assign(trial, { work: undefined, answer: step.value });
        this.effort += this.weight;
      }
    } catch (error) {
      // An amendment that cannot be supposed is no fix.
      if (!isSluiceError(error) || error.code !== "invalid") throw error;
      trial.work = undefined;
    }
  }
}
