import { ToggleGroup } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Field } from "@/components/ui/field";
import { Segmented } from "@/components/ui/segmented";

export const STARTS = { now: "Now", later: "At a set time", window: "In a window" };
export type Start = keyof typeof STARTS;

const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

export function ScheduleFields({ start, onChange }: { start: Start; onChange: (start: Start) => void }): ReactNode {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return (
    <div className="grid grid-cols-1 gap-3">
      <Segmented label="When to start" value={start} choices={STARTS} onChange={onChange} />
      {start === "later" && (
        <Field
          label="Start at"
          name="startAt"
          type="datetime-local"
          required
          hint={`In your time zone, ${timeZone}.`}
        />
      )}
      {start === "window" && (
        <>
          <Days />
          <div className="grid grid-cols-2 gap-3 sm:grid-cols-3">
            <Field label="Opens at" name="opens" type="time" defaultValue="22:00" required />
            <Field label="Hours open" name="hours" type="number" min={0.25} step={0.25} defaultValue={4} required />
            <Field label="Time zone" name="timeZone" defaultValue={timeZone} required />
          </div>
          <p className="text-muted text-xs">Outside the window no new node begins. One that has begun is finished.</p>
        </>
      )}
    </div>
  );
}

function Days(): ReactNode {
  const [days, setDays] = useState(DAYS.slice(0, 5));
  return (
    <ToggleGroup.Root
      type="multiple"
      aria-label="Days"
      value={days}
      onValueChange={(next) => next.length > 0 && setDays(next)}
      className="flex gap-1"
    >
      <input
        type="hidden"
        name="days"
        value={DAYS.filter((day) => days.includes(day))
          .join(",")
          .toUpperCase()}
      />
      {DAYS.map((day) => (
        <ToggleGroup.Item
          key={day}
          value={day}
          className="border-edge text-muted aria-pressed:bg-ink aria-pressed:border-ink aria-pressed:text-page h-8 flex-1 rounded-md border text-xs font-medium"
        >
          {day}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
