import { isSluiceError } from "@/lib/api/errors";
import type { PreviewRequest } from "@/lib/api/preview";
import { amended, type AddedNodes, type Amendment } from "@/lib/api/what-if";
import type { Answer } from "../preview";
import { needsOf } from "../what-if/needs";

/** In steps of the simulation, so that the same question always gets the same answer. About two seconds' worth. */
const EFFORT = 120_000;
const MOST_TRIALS = 80;
/** However large the preview is, so many trials go to counting nodes. */
const LEAST_FOR_NEEDS = 12;

/** Previews a request again with amendments, each once, for as long as that takes a bearable time. */
export class Trials {
  /** False once a trial has been turned down. */
  complete = true;
  private readonly answers = new Map<string, Answer | undefined>();
  private effort = 0;

  constructor(
    private readonly request: PreviewRequest,
    first: Answer,
    private readonly answerTo: (request: PreviewRequest) => Generator<void, Answer>,
    /** What a step costs, relative to one in a small cluster. */
    private readonly weight: number,
  ) {
    this.answers.set(JSON.stringify(amended(request)), first);
  }

  *run(amendments: readonly Amendment[], leastTrials = 0): Generator<void, Answer | undefined> {
    const request = amended(this.request, ...amendments);
    const key = JSON.stringify(request);
    if (this.answers.has(key)) return this.answers.get(key);
    if (this.answers.size > leastTrials && (this.effort > EFFORT || this.answers.size > MOST_TRIALS)) {
      this.complete = false;
      return undefined;
    }
    this.answers.set(key, yield* this.measured(request));
    return this.answers.get(key);
  }

  *needs(amendments: readonly Amendment[], answer: Answer): Generator<void, AddedNodes[]> {
    return yield* needsOf(answer, (addNodes) => this.run([...amendments, { assume: { addNodes } }], LEAST_FOR_NEEDS));
  }

  /** An amendment that cannot be supposed is no fix. */
  private *measured(request: PreviewRequest): Generator<void, Answer | undefined> {
    const work = this.answerTo(request);
    try {
      for (let step = work.next(); ; step = work.next()) {
        if (step.done) return step.value;
        this.effort += this.weight;
        yield;
      }
    } catch (error) {
      if (isSluiceError(error) && error.code === "invalid") return undefined;
      throw error;
    }
  }
}
