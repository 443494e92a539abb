import { listed } from "@/lib/api/common";
import { distinct, groups } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import { subjectsOf, type Breach } from "../invariants/breach";
import { costTo, workloadsNamed } from "./phrases";
import type { Wording } from "./rule";

/** What no rule has put into the operator's words still counts, and is told by its facts. */
export const unexplained = (breaches: readonly Breach[]): Wording[] =>
  groups(breaches, (breach) => `${breach.kind} ${subjectsOf(breach)[0]?.workload.uid}`).map((explains) => {
    const [first] = explains;
    const about = explains.flatMap(subjectsOf);
    const what = first.kind.replaceAll("-", " ");
    const pods = listed(distinct(about.map(({ pod }) => pod.key)));
    return {
      code: "unexplained",
      cause: first.kind,
      title: say`${about.length > 0 ? workloadsNamed(about) : "The cluster"} comes to harm that Sluice cannot explain.`,
      detail: say`${first.kind === "short" ? costTo(first) : `The simulation shows: ${what}.`}${pods && ` It concerns ${pods}.`}`,
      remedy: "Look into it before you accept it, and report it with a snapshot.",
      explains,
    };
  });
