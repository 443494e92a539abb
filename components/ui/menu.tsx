import { Check } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

const ITEM =
  "data-highlighted:bg-raised flex min-h-8 cursor-pointer items-center gap-2 rounded-md px-2 py-1 -outline-offset-2";

interface MenuProps {
  trigger: ReactNode;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, align = "start", children }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Content
        align={align}
        sideOffset={6}
        collisionPadding={12}
        className="floating max-h-80 max-w-[min(32rem,90vw)] min-w-44 overflow-y-auto p-1 outline-none"
      >
        {children}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}

export interface Choice {
  value: string;
  label: string;
  note?: ReactNode;
}

interface ChoicesProps {
  value: string;
  choices: Choice[];
  onChange: (value: string) => void;
}

export function MenuChoices({ value, choices, onChange }: ChoicesProps): ReactNode {
  return (
    <DropdownMenu.RadioGroup value={value} onValueChange={onChange}>
      {choices.map((choice) => (
        <DropdownMenu.RadioItem key={choice.value} value={choice.value} className={ITEM}>
          <Check className={choice.value === value ? "" : "invisible"} />
          <span className="min-w-0 flex-1">{choice.label}</span>{" "}
          <span className="text-muted shrink-0 pl-3 text-xs tabular-nums">{choice.note}</span>
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}

export function MenuDownload({ href, name, children }: { href: string; name: string; children: ReactNode }): ReactNode {
  return (
    <DropdownMenu.Item asChild className={ITEM}>
      <a href={href} download={name}>
        {children}
      </a>
    </DropdownMenu.Item>
  );
}
