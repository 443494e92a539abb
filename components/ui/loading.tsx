import type { ReactNode } from "react";

const ROW_WIDTHS = ["w-2/5", "w-3/5", "w-1/3", "w-1/2", "w-2/5", "w-3/5"];

export function Loading({ label }: { label: string }): ReactNode {
  return (
    <div role="status" aria-busy className="card divide-y">
      <p className="text-muted px-4 py-3">{label}…</p>
      {ROW_WIDTHS.map((width, index) => (
        <div key={index} className="flex animate-pulse items-center gap-6 p-4">
          <div className="bg-line h-3 w-28 rounded-full" />
          <div className={`bg-raised h-3 rounded-full ${width}`} />
        </div>
      ))}
    </div>
  );
}
