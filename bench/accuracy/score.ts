import type { Prediction } from "@/e2e/support/live-preview";
import type { Observed } from "@/e2e/support/oracle";
import type { Outcome } from "@/lib/api/common";
import type { Finding } from "@/lib/api/preview";

export interface Comparison extends Prediction {
  /** The cluster and what was done to it, for whoever looks into a miss. */
  about: string;
  observed: Observed;
  /** Not in a roll, where pods move more than once, nor where the pods that were previewed are only supposed. */
  scoresPods?: boolean;
  /** `kubectl drain --dry-run=server` went through. */
  dryRunPassed?: boolean;
  needs?: "none" | "right" | "too low" | "too high";
  way?: "to safe" | "to a rest" | "none";
}

export interface Score {
  pods: number;
  wrongPods: number;
  /** Of `wrongPods`, those whose app the preview called a tight fit. */
  announcedPods: number;
  verdict: "right" | "false safe" | "false alarm" | "wrong alarm";
  /** The verdict was too dark, and every finding that made it so was called a tight fit. */
  announcedVerdict: boolean;
  /** The apps that were harmed or blocked. */
  harmed: string[];
  /** Those of them that no risk or blocker names. Another app's finding can hide that from the verdict. */
  unnamed: string[];
}

const isTight = ({ message }: Finding): boolean => message.includes("tight fit");

const sum = (amounts: readonly number[]): number => amounts.reduce((total, amount) => total + amount, 0);

/** Replicas are interchangeable, so outcomes are compared as counts for each app. */
export function score({ preview, result, observed, scoresPods }: Comparison): Score {
  const tightApps = preview.pods.filter(({ note }) => note?.includes("tight fit")).map(({ workload }) => workload.name);
  const apps = Object.entries(scoresPods ? observed.pods : {}).map(([app, counts]) => ({
    app,
    pods: sum(Object.values(counts)),
    wrong: sum(
      Object.entries(counts).map(([outcome, count]) =>
        Math.max(0, count - (result.pods[app]?.[outcome as Outcome] ?? 0)),
      ),
    ),
  }));
  const rank = { safe: 0, info: 0, risky: 1, risk: 1, blocked: 2, blocker: 2 };
  const excess = preview.findings.filter(({ severity }) => rank[severity] > rank[observed.verdict]);
  // Where a roll stops, the pods of its later nodes stay through no fault of theirs.
  const blocked = Object.keys(observed.pods).filter((app) => observed.pods[app]?.blocked && !preview.options.roll);
  const harmed = [...new Set([...observed.harms.map(({ app }) => app), ...blocked])];
  const named = preview.findings.flatMap(({ severity, workloads }) => (rank[severity] > 0 ? workloads : []));
  return {
    harmed,
    unnamed: harmed.filter((app) => !named.some(({ name }) => name === app)),
    pods: sum(apps.map(({ pods }) => pods)),
    wrongPods: sum(apps.map(({ wrong }) => wrong)),
    announcedPods: sum(apps.filter(({ app }) => tightApps.includes(app)).map(({ wrong }) => wrong)),
    verdict: judge(result.verdict, observed.verdict),
    announcedVerdict: excess.length > 0 && excess.every(isTight),
  };
}

function judge(predicted: Observed["verdict"], observed: Observed["verdict"]): Score["verdict"] {
  if (predicted === observed) return "right";
  if (predicted === "safe") return "false safe";
  return observed === "safe" ? "false alarm" : "wrong alarm";
}

export function summary(comparisons: readonly Comparison[]): string[] {
  const scores = comparisons.map(score);
  const total = (field: "pods" | "wrongPods" | "announcedPods"): number => sum(scores.map((each) => each[field]));
  const share = (part: number, whole: number): string => `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)`;
  const were = (verdict: Observed["verdict"]): Comparison[] =>
    comparisons.filter(({ observed }) => observed.verdict === verdict);
  const judged = (verdict: Score["verdict"]): Score[] => scores.filter((each) => each.verdict === verdict);
  const withAnnounced = (verdict: Score["verdict"]): string =>
    `${judged(verdict).length}, of which ${judged(verdict).filter((each) => each.announcedVerdict).length} announced as tight fits`;
  const passed = (verdict: Observed["verdict"]): number => were(verdict).filter((each) => each.dryRunPassed).length;
  const counted = <Field extends "needs" | "way">(field: Field, values: readonly Comparison[Field][]): string =>
    values.map((value) => `${value} ${comparisons.filter((each) => each[field] === value).length}`).join(", ");
  const has = (field: keyof Comparison): boolean => comparisons.some((each) => each[field] !== undefined);
  const apps = (field: "harmed" | "unnamed"): number => scores.flatMap((each) => each[field]).length;
  return [
    `Real drains: ${were("safe").length} safe, ${were("risky").length} risky, ${were("blocked").length} blocked`,
    `Verdicts right: ${share(judged("right").length, comparisons.length)}`,
    `False safes: ${judged("false safe").length}`,
    `False alarms: ${withAnnounced("false alarm")}`,
    `Risky and blocked confused: ${withAnnounced("wrong alarm")}`,
    `Harmed apps that no finding named: ${apps("unnamed")} of ${apps("harmed")}`,
    has("scoresPods") && [
      `Pod outcomes right: ${share(total("pods") - total("wrongPods"), total("pods"))}`,
      `Pod outcomes wrong: ${total("wrongPods")}, of which ${total("announcedPods")} announced as tight fits`,
    ],
    has("dryRunPassed") && [
      `kubectl's dry run right: ${share(passed("safe") + were("blocked").length - passed("blocked"), comparisons.length)}`,
      `kubectl's dry run passed a risky or blocked drain: ${passed("risky") + passed("blocked")}`,
    ],
    has("needs") && `Needs: ${counted("needs", ["none", "right", "too low", "too high"])}`,
    has("way") && `Ways: ${counted("way", ["to safe", "to a rest", "none"])}`,
  ].flatMap((lines) => lines || []);
}
