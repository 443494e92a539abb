import { RadioGroup } from "radix-ui";
import type { ReactNode } from "react";

interface Props<Value extends string> {
  label: string;
  value: Value;
  choices: Record<Value, ReactNode>;
  onChange: (value: Value) => void;
}

export function Segmented<Value extends string>({ label, value, choices, onChange }: Props<Value>): ReactNode {
  return (
    <RadioGroup.Root
      aria-label={label}
      value={value}
      onValueChange={(next) => onChange(next as Value)}
      className="bg-raised relative flex h-8 shrink-0 rounded-md border p-0.5"
    >
      {Object.entries<ReactNode>(choices).map(([choice, content]) => (
        <RadioGroup.Item
          key={choice}
          value={choice}
          className="text-muted hover:text-ink aria-checked:bg-surface aria-checked:text-ink aria-checked:ring-edge dark:aria-checked:bg-edge flex flex-auto items-center justify-center gap-1.5 rounded px-2.5 font-medium whitespace-nowrap aria-checked:ring-1"
        >
          {content}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
