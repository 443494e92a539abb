import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { useStaleness } from "@/components/nodes/queries";
import { Elapsed } from "@/components/ui/time";

export function StaleBanner({ className }: { className: string }): ReactNode {
  const staleness = useStaleness();
  if (!staleness) return null;
  return (
    <div role="alert" data-tone="warn" className="bg-fill/12 border-fill/30 border-t">
      <div className={`${className} flex gap-2 py-2`}>
        <Unplug className="text-tone mt-0.75" />
        <p className="line-clamp-4 min-w-0">
          <strong className="text-tone font-semibold">{staleness.title}</strong> What you see is{" "}
          <Elapsed from={staleness.since} /> old. {staleness.reason}
        </p>
      </div>
    </div>
  );
}
