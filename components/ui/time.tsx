import { type ReactNode, useEffect, useState } from "react";
import { formatAge, formatDuration, formatTime } from "./format";

/** The time, read again each second unless it is `fixed`. */
export function useNow(fixed?: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (fixed !== undefined) return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [fixed]);
  return fixed ?? now;
}

/** A stopwatch that runs until there is a `to`. */
export function Elapsed({ from, to }: { from: number; to?: number }): ReactNode {
  return (
    <span role="timer" className="whitespace-nowrap tabular-nums">
      {formatDuration(useNow(to) - from)}
    </span>
  );
}

export function Ago({ time }: { time: number | string }): ReactNode {
  const age = useNow() - new Date(time).getTime();
  return (
    <time title={formatTime(time)} className="whitespace-nowrap">
      {age < 5000 ? "just now" : `${formatAge(age)} ago`}
    </time>
  );
}
