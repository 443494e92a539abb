import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { formatAge, formatDuration, formatTime } from "./format";

/** When the page last heard from the server, while it hears nothing. What it times may have ended since. */
export const LastHeard = createContext<number | undefined>(undefined);

/** The time, read again each second unless it is `fixed`. */
export function useClock(fixed?: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (fixed !== undefined) return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [fixed]);
  return fixed ?? now;
}

/** The latest time of which the page knows anything. */
export function useNow(fixed?: number): number {
  const lastHeard = use(LastHeard);
  return useClock(fixed ?? lastHeard);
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
  const age = useClock() - new Date(time).getTime();
  return (
    <time title={formatTime(time)} className="whitespace-nowrap">
      {age < 5000 ? "just now" : `${formatAge(age)} ago`}
    </time>
  );
}
