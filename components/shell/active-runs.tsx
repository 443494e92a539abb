import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { runPath } from "@/components/api/paths";
import { useActiveRuns } from "@/components/drain/queries";
import { runLook } from "@/components/drain/run-looks";
import { runGlance, runTitle } from "@/components/drain/run-phrases";
import { Link } from "@/components/ui/link";
import { Tail } from "@/components/ui/name";
import { StatusIcon } from "@/components/ui/status";

/** The runs that are going on, but for the one whose page this is. */
export function ActiveRuns(): ReactNode {
  const pathname = usePathname();
  const [run, ...others] = useActiveRuns().filter(({ id }) => runPath(id) !== pathname);
  if (!run) return null;
  const look = runLook(run);
  return (
    <Link
      href={runPath(run.id)}
      data-tone={look.tone}
      className="border-fill/30 bg-fill/8 hover:border-fill flex h-7 max-w-96 min-w-0 items-center gap-1.5 rounded-full border px-2.5 text-xs font-medium"
    >
      <StatusIcon look={look} />
      <span className="text-tone truncate tabular-nums sm:shrink-0">{runGlance(run)}</span>{" "}
      <Tail className="max-sm:sr-only">{runTitle(run)}</Tail>
      {others.length > 0 && <span className="text-muted shrink-0"> +{others.length}</span>}
    </Link>
  );
}
