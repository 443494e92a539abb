import { usePathname } from "next/navigation";
import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { Button, type ButtonProps } from "./button";
import { focusReturn } from "./return-focus";

interface Opened {
  dialog: ReactNode;
  returnFocus: () => void;
}

const Show = createContext<(opened: Opened | undefined) => void>(() => {});

/**
 * Holds the open dialog apart from the page. It is the element that its button had when it was pressed, so no later
 * change in the cluster can alter its subject, or take it away with what was typed.
 */
export function DialogHost({ children }: { children: ReactNode }): ReactNode {
  const [opened, show] = useState<Opened>();
  const page = useApi().url(usePathname());
  useEffect(() => () => show(undefined), [page]);
  useEffect(() => opened?.returnFocus, [opened]);
  return (
    <Show value={show}>
      {children}
      {opened?.dialog}
    </Show>
  );
}

export function DialogButton({ dialog, ...button }: ButtonProps & { dialog: ReactNode }): ReactNode {
  const show = use(Show);
  return (
    <Button
      aria-haspopup="dialog"
      onClick={({ currentTarget }) => show({ dialog, returnFocus: focusReturn(currentTarget) })}
      {...button}
    />
  );
}

export function useCloseDialog(): () => void {
  const show = use(Show);
  return () => show(undefined);
}
