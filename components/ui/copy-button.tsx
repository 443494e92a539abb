import { useMutation } from "@tanstack/react-query";
import { Check, Copy, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, type ButtonProps } from "./button";

const FEEDBACK_MS = 2000;

interface Props extends ButtonProps {
  text: () => string;
}

export function CopyButton({ text, icon = Copy, ...props }: Props): ReactNode {
  const copy = useMutation({
    mutationFn: () => navigator.clipboard.writeText(text()),
    onSettled: (): void => void setTimeout(copy.reset, FEEDBACK_MS),
  });
  return (
    <>
      <Button icon={copy.isSuccess ? Check : copy.isError ? X : icon} onClick={() => copy.mutate()} {...props} />
      <span aria-live="polite" className="sr-only">
        {copy.isSuccess && "Copied"}
        {copy.isError && "The browser did not allow copying"}
      </span>
    </>
  );
}
