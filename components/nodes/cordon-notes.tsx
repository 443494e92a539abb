import type { ReactNode } from "react";
import { runPath } from "@/components/api/paths";
import { Link } from "@/components/ui/link";
import { Ago } from "@/components/ui/time";
import { cordonEntries } from "@/lib/api/cordons";
import type { NodeRow } from "@/lib/api/nodes";

/** Who cordoned a node, when and why. Whoever may lift a cordon sees this first. */
export function CordonNotes({ node }: { node: NodeRow }): ReactNode {
  return cordonEntries(node).map(({ what, at, reason, run }, index) => (
    <span key={index} className="block">
      {what} {at !== undefined && <Ago time={at} />}
      {run && (
        <>
          {" in "}
          <Link href={runPath(run)} className="rounded underline">
            run {run}
          </Link>
        </>
      )}
      {reason && `: ${reason}`}
    </span>
  ));
}
