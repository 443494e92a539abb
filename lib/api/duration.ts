import parseDuration from "parse-duration";

const GO_DURATION = /^(0|((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+)$/;

/** A duration as kubectl takes one, in seconds. NaN for anything else. */
export const secondsIn = (text: string): number => (GO_DURATION.test(text) ? (parseDuration(text, "s") ?? 0) : NaN);

/** Exact, in the largest unit that keeps it whole. */
export function durationText(seconds: number): string {
  if (seconds > 0 && seconds % 60 === 0) return seconds % 3600 === 0 ? `${seconds / 3600}h` : `${seconds / 60}m`;
  return `${seconds.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 9 })}s`;
}
