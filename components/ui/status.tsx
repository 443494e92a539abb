import clsx from "clsx";
import type { ReactNode } from "react";
import type { Look } from "./look";

export function StatusIcon({ look, className }: { look: Look; className?: string }): ReactNode {
  return <look.icon data-tone={look.tone} className={clsx("text-tone", look.spins && "animate-spin", className)} />;
}

/** A state in a line of text, with an optional detail after its word. */
export function Status({ look, detail }: { look: Look; detail?: string | null }): ReactNode {
  return (
    <span data-tone={look.tone} className="flex min-w-0 items-center gap-1.5">
      <StatusIcon look={look} />
      <span className="text-tone shrink-0 font-medium">{look.label}</span>{" "}
      {detail && (
        <span className="truncate" title={detail}>
          {detail}
        </span>
      )}
    </span>
  );
}

export function Badge({ look }: { look: Look }): ReactNode {
  return (
    <span
      data-tone={look.tone}
      className="bg-fill/10 text-tone inline-flex h-5.5 shrink-0 items-center gap-1 rounded-full px-2 text-xs font-medium tracking-normal whitespace-nowrap"
    >
      <StatusIcon look={look} className="size-3" />
      {look.label}
    </span>
  );
}
