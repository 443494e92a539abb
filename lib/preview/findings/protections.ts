/** What owners have asked for, and the drain goes past. */
import { count, listed } from "@/lib/api/common";
import { groups } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import { timeOfState } from "@/lib/cluster/starting";
import { subjectsOf } from "../invariants/breach";
import { protectionOf } from "../invariants/keeping";
import { byWorkload } from "../outcomes/moves";
import { agreeing, podsNamed, ruleOf, withoutOption } from "./phrases";
import type { Rule } from "./rule";

export const doNotDisrupt: Rule = (breaches, { state, config }) =>
  groups(breaches.of("protected"), ({ object, about }) => about[0]?.workload.uid ?? object.name).map((explains) => {
    const [{ object }] = explains;
    const [first, ...others] = explains.flatMap(subjectsOf);
    return {
      code: "do-not-disrupt",
      ...(!first && { cause: object.name, subject: object.name }),
      title: say`Someone asked not to disrupt ${first ? podsNamed([first, ...others]) : say`node ${{ node: object.name }}`}.`,
      detail: say`${protectionOf(object, timeOfState(state, config.now))}`,
      remedy: "Ask its owner whether now is a good time.",
      explains,
    };
  });

export const budgetBypassed: Rule = (breaches) =>
  breaches.of("over-budget").map((breach) => {
    const { budget, allowed, about } = breach;
    return {
      code: "budget-bypassed",
      cause: budget.key,
      subject: budget.name,
      title: say`Budget ${budget.key} is bypassed.`,
      detail: say`With ${ruleOf(budget)} it allows ${count(allowed, "eviction")} now, and would have held ${listed(about.map(({ pod }) => pod.name))} back. A deletion does not ask it.`,
      remedy: say`${withoutOption("disableEviction")}, or ask the budget's owner first.`,
      explains: [breach],
    };
  });

export const graceShortened: Rule = (breaches, { options }) =>
  byWorkload(breaches.of("killed-early")).map((explains) => ({
    code: "grace-shortened",
    title: say`${podsNamed(explains)} may be killed before ${agreeing(explains, "it has", "they have")} shut down.`,
    detail: say`The grace period of ${listed(explains.map(({ pod }) => pod.name))} is cut from ${explains[0].pod.spec.gracePeriodSeconds}s to ${options.gracePeriodSeconds}s.`,
    remedy: say`${withoutOption("gracePeriodSeconds")}, and each pod gets its own.`,
    explains,
  }));
