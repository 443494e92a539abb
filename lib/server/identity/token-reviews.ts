import { hash } from "node:crypto";
import type { Subject } from "@/lib/kube/reviews";
import { Slots } from "../limits";

/** As long as the API server itself remembers a token. */
const REMEMBERED_MS = 10_000;
const MAX_REMEMBERED = 1000;
/** Anyone can make Sluice ask, on the connection that its drains need. */
const MAX_AT_ONCE = 16;

type Review = (token: string) => Promise<Subject | undefined>;

/** Remembers each answer briefly, by the token's digest. A failure to ask is not remembered. */
export function rememberingReviews(review: Review): Review {
  const answers = new Map<string, { subject: Promise<Subject | undefined>; until: number }>();
  const slots = new Slots(MAX_AT_ONCE, "token reviews at once");

  return async (token) => {
    const now = Date.now();
    // The oldest come first.
    for (const [key, { until }] of answers) {
      if (until > now && answers.size < MAX_REMEMBERED) break;
      answers.delete(key);
    }
    const key = hash("sha256", token);
    const known = answers.get(key);
    if (known) return known.subject;

    const release = slots.take();
    const subject = review(token).finally(release);
    answers.set(key, { subject, until: now + REMEMBERED_MS });
    subject.catch(() => answers.delete(key));
    return subject;
  };
}
