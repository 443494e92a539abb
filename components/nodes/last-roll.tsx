import type { ReactNode } from "react";
import { runPath } from "@/components/api/paths";
import { useRuns } from "@/components/drain/queries";
import { runLook } from "@/components/drain/run-looks";
import { formatTime } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Status } from "@/components/ui/status";

/** Long enough for Friday night to be there on Monday. */
const SHOWN_MS = 3 * 86_400_000;

/** What the latest roll did. One that is at work is in the header instead. */
export function LastRoll(): ReactNode {
  const { data, dataUpdatedAt } = useRuns({ limit: 10 });
  const roll = data?.find(({ digest }) => digest);
  if (!roll || roll.state === "running" || (roll.endedAt ?? Infinity) < dataUpdatedAt - SHOWN_MS) return null;
  return (
    <section aria-label="Last roll" className="card flex flex-wrap items-baseline gap-x-3 gap-y-1 px-4 py-2">
      <Link href={runPath(roll.id)} className="font-medium hover:underline">
        Roll of {formatTime(roll.startedAt ?? roll.createdAt)}
      </Link>
      <Status look={runLook(roll)} />
      <p className="min-w-0 flex-1 basis-80">{roll.digest}</p>
    </section>
  );
}
