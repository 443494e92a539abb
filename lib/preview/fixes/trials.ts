import { isSluiceError } from "@/lib/api/errors";
import type { PreviewRequest } from "@/lib/api/preview";
import { amended, type AddedNodes, type Amendment } from "@/lib/api/what-if";
import type { Assessment } from "../assess";
import { needsOf } from "../what-if/needs";

/** In steps of the simulation, so that the same question always gets the same answer. About two seconds' worth. */
const EFFORT = 120_000;
/** A preview that takes more by itself is not made a second time. */
const LARGEST = 10 * EFFORT;
const MOST_TRIALS = 80;
/** However large the preview is, so many trials go to counting nodes. */
const LEAST_FOR_NEEDS = 12;

/** Previews a request again with amendments, each once, for as long as that takes a bearable time. */
export class Trials {
  /** False once a trial has been turned down. */
  complete = true;
  private readonly answers = new Map<string, Assessment | undefined>();
  private effort = 0;

  constructor(
    private readonly request: PreviewRequest,
    private readonly answerTo: (request: PreviewRequest) => Generator<void, Assessment>,
    /** What a step costs, relative to one in a small cluster. */
    private readonly weight: number,
  ) {}

  /** The answer to the request as it is, from `work`. It leaves the trials incomplete if it is too large to repeat. */
  *first(work: Generator<void, Assessment>): Generator<void, Assessment> {
    const answer = yield* this.measured(work);
    this.answers.set(JSON.stringify(amended(this.request)), answer);
    [this.complete, this.effort] = [this.effort <= LARGEST, 0];
    return answer;
  }

  *run(amendments: readonly Amendment[], leastTrials = 0): Generator<void, Assessment | undefined> {
    const request = amended(this.request, ...amendments);
    const key = JSON.stringify(request);
    if (this.answers.has(key)) return this.answers.get(key);
    if (this.answers.size > leastTrials && (this.effort > EFFORT || this.answers.size > MOST_TRIALS)) {
      this.complete = false;
      return undefined;
    }
    this.answers.set(key, yield* this.tried(request));
    return this.answers.get(key);
  }

  *needs(amendments: readonly Amendment[], answer: Assessment): Generator<void, AddedNodes[]> {
    return yield* needsOf(answer, (addNodes) => this.run([...amendments, { assume: { addNodes } }], LEAST_FOR_NEEDS));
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
