import clsx from "clsx";
import { ToggleGroup } from "radix-ui";
import { type ChangeEvent, type ReactNode, useId, useMemo } from "react";
import { Field } from "@/components/ui/field";
import { Segmented } from "@/components/ui/segmented";
import { localZone, timeZones } from "@/lib/api/schedule";
import { DAYS, STARTS, type Timing, type When } from "./schedule";

interface Props {
  when: When;
  timing: Timing;
  onChange: (when: When) => void;
}

export function ScheduleFields({ when, timing, onChange }: Props): ReactNode {
  const zones = useId();
  const zoneOptions = useMemo(() => timeZones().map((zone) => <option key={zone} value={zone} />), []);
  const bound = (name: Exclude<keyof When, "start" | "days">) => ({
    value: when[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => onChange({ ...when, [name]: target.value }),
  });
  return (
    <div className="grid grid-cols-1 gap-3">
      <Segmented
        label="When to start"
        value={when.start}
        choices={STARTS}
        onChange={(start) => onChange({ ...when, start })}
      />
      {when.start === "later" && (
        <Field
          label="Start at"
          type="datetime-local"
          hint={`In your time zone, ${localZone()}.`}
          {...bound("startAt")}
        />
      )}
      {when.start === "window" && (
        <>
          <Days days={when.days} onChange={(days) => onChange({ ...when, days })} />
          <div className="grid grid-cols-2 gap-3 max-sm:*:last:col-span-2 sm:grid-cols-[1fr_1fr_2fr]">
            <Field label="Opens at" type="time" {...bound("opens")} />
            <Field label="Hours open" inputMode="decimal" {...bound("hours")} />
            <Field label="Time zone" list={zones} spellCheck={false} {...bound("timeZone")} />
          </div>
          <datalist id={zones}>{zoneOptions}</datalist>
          <p className="text-muted text-xs">Outside the window no new node begins. One that has begun is finished.</p>
        </>
      )}
      <p aria-live="polite" className={clsx("font-medium empty:hidden", timing.problem && "text-bad")}>
        {timing.problem ?? timing.words}
      </p>
    </div>
  );
}

function Days({ days, onChange }: { days: string[]; onChange: (days: string[]) => void }): ReactNode {
  return (
    <ToggleGroup.Root
      type="multiple"
      aria-label="Days"
      value={days}
      onValueChange={(next) => next.length > 0 && onChange(next)}
      className="flex gap-1"
    >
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
