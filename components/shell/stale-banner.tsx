import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { useStaleness } from "@/components/nodes/queries";
import { Button } from "@/components/ui/button";
import { formatTime } from "@/components/ui/format";
import { Elapsed } from "@/components/ui/time";

export function StaleBanner({ className }: { className: string }): ReactNode {
  const staleness = useStaleness();
  if (!staleness) return null;
  const { title, reason, since, needsReload } = staleness;
  return (
    <div role="alert" data-tone="warn" className="bg-fill/12 border-fill/30 border-t">
      <div className={`${className} flex gap-2 py-2`}>
        <Unplug className="text-tone mt-0.75" />
        <p className="line-clamp-4 min-w-0 flex-1">
          <strong className="text-tone font-semibold">{title}</strong> What you see is{" "}
          {needsReload ? (
            `from ${formatTime(since)}`
          ) : (
            <>
              <Elapsed from={since} /> old
            </>
          )}
          . {reason}
        </p>
        {needsReload && (
          <Button size="small" onClick={() => location.reload()}>
            Reload
          </Button>
        )}
      </div>
    </div>
  );
}
