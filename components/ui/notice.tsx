import type { ReactNode } from "react";
import type { Look } from "./look";
import { StatusIcon } from "./status";

/** Something that just became true and that the person must know. */
export function Notice({ look, action, children }: { look: Look; action?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div
      data-tone={look.tone}
      className="border-fill/30 bg-fill/8 flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg border px-3 py-2"
    >
      <div className="flex min-w-0 flex-1 basis-60 gap-2">
        <StatusIcon look={look} className="mt-0.75" />
        <p role="alert" className="min-w-0">
          <strong className="text-tone font-semibold">{look.label}</strong> {children}
        </p>
      </div>
      {action}
    </div>
  );
}
