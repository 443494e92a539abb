import clsx from "clsx";
import type { ReactNode } from "react";

interface NameProps {
  of: string | { namespace: string; name: string } | null;
  muted?: boolean;
}

/** A name wraps and is never cut: those of one cluster often differ in a few letters, and anywhere. */
export function Name({ of, muted }: NameProps): ReactNode {
  return (
    <span className={clsx("block min-w-0", muted && "text-muted text-xs")}>
      {typeof of === "string" || of === null ? (
        of
      ) : (
        <>
          <span className="text-muted">{of.namespace}/</span>
          <span className="font-medium">{of.name}</span>
        </>
      )}
    </span>
  );
}

/** A name where there is room for one line only. It keeps its end, where generated names differ. */
export function Tail({ children, className }: { children: string | undefined; className?: string }): ReactNode {
  return (
    <span dir="rtl" title={children} className={clsx("block truncate text-left", className)}>
      <bdi dir="ltr">{children}</bdi>
    </span>
  );
}

/** Prose on one line. The title has it whole. */
export function Line({ children, muted }: { children: string | null | undefined; muted?: boolean }): ReactNode {
  return (
    <span className={muted ? "text-muted block truncate text-xs" : "block truncate"} title={children ?? undefined}>
      {children}
    </span>
  );
}
