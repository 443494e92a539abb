import { listed } from "@/lib/api/common";
import { distinct, groups } from "@/lib/api/group";
import type { Prediction } from "../prediction";
import { agreeing } from "./phrases";
import type { RuleFinding } from "./rule-finding";

/** The workloads' own findings are the alarm. This one names what their callers see. */
export const services = ({ serviceOutages }: Prediction): RuleFinding[] =>
  groups(serviceOutages, ({ after }) => `${after > 0}`).map((group) => {
    const names = distinct(group.map(({ service }) => service.key)).sort();
    const lasting = group[0].after === 0;
    return {
      code: "service-without-endpoints",
      severity: "info",
      cause: lasting ? "lasting" : "passing",
      title: `${agreeing(names, `Service ${names.join()}`, `${names.length} Services`)} will have no endpoint${lasting ? "" : " for a while"}.`,
      detail: `Connections${agreeing(names, "", ` to ${listed(names, 20)}`)} fail until a pod behind is Ready again.`,
      remedy: "Tell the callers.",
      about: group.flatMap(({ backends }) => backends),
    };
  });
