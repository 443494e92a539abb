import { isSluiceError } from "@/lib/api/errors";
import type { PreviewRequest } from "@/lib/api/preview";
import { amended, type AddedNodes, type Amendment } from "@/lib/api/what-if";
import type { Assessment } from "../assess";
import { needsOf } from "../what-if/needs";

/** In steps of the simulation, so that the same question always gets the same answer. About two seconds' worth. */
const EFFORT = 120_000;
const MOST_TRIALS = 80;
/** However large the preview is, so many trials go to counting nodes, and so many more to fixes. */
const LEAST = { needs: 12, fixes: 4 };

/** Previews a request again with amendments, each once, for as long as that takes a bearable time. */
export class Trials {
  /** False once a trial has been turned down. */
  complete = true;
  private readonly answers = new Map<string, Assessment | undefined>();
  private effort = 0;
  private readonly made = { needs: 0, fixes: 0 };

  constructor(
    private readonly request: PreviewRequest,
    /** The answer to it as it is. */
    first: Assessment,
    private readonly answerTo: (request: PreviewRequest) => Generator<void, Assessment>,
    /** What a step costs, relative to one in a small cluster. */
    private readonly weight: number,
  ) {
    this.answers.set(JSON.stringify(amended(request)), first);
  }

  *run(
    amendments: readonly Amendment[],
    purpose: keyof typeof LEAST = "fixes",
  ): Generator<void, Assessment | undefined> {
    const request = amended(this.request, ...amendments);
    const key = JSON.stringify(request);
    if (this.answers.has(key)) return this.answers.get(key);
    if (this.made[purpose] >= LEAST[purpose] && (this.effort > EFFORT || this.answers.size > MOST_TRIALS)) {
      this.complete = false;
      return undefined;
    }
    this.made[purpose] += 1;
    this.answers.set(key, yield* this.tried(request));
    return this.answers.get(key);
  }

  *needs(amendments: readonly Amendment[], answer: Assessment): Generator<void, AddedNodes[]> {
    return yield* needsOf(answer, (addNodes) => this.run([...amendments, { assume: { addNodes } }], "needs"));
  }

  /** An amendment that cannot be supposed is no fix. */
  private *tried(request: PreviewRequest): Generator<void, Assessment | undefined> {
    try {
      return yield* this.measured(this.answerTo(request));
    } catch (error) {
      if (isSluiceError(error) && error.code === "invalid") return undefined;
      throw error;
    }
  }

  private *measured(work: Generator<void, Assessment>): Generator<void, Assessment> {
    for (let step = work.next(); ; step = work.next()) {
      if (step.done) return step.value;
      this.effort += this.weight;
      yield;
    }
  }
}
