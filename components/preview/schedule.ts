import type { Schedule } from "@/lib/api/runs";

/** Reads the fields of `ScheduleFields`. Those that it does not show are absent from the form. */
export function scheduleOf(form: FormData): Schedule | undefined {
  const startAt = form.get("startAt");
  if (startAt) return { startAt: new Date(String(startAt)).toISOString() };
  const opens = form.get("opens");
  if (!opens) return undefined;
  const [hour, minute] = String(opens).split(":").map(Number);
  return {
    window: {
      cron: `${minute} ${hour} * * ${form.get("days")}`,
      durationSeconds: Number(form.get("hours")) * 3600,
      timeZone: String(form.get("timeZone")).trim(),
    },
  };
}
