import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button, type ButtonProps } from "./button";
import { Dialog, DialogForm } from "./dialog";

interface Props {
  button: ButtonProps;
  title: string;
  description: ReactNode;
  submit: ButtonProps;
  action: (form: FormData) => Promise<unknown>;
  children?: ReactNode;
}

/** A button that says what it will do, does it once confirmed, and shows the server's refusal in place. */
export function Confirm({ button, ...form }: Props): ReactNode {
  return <Dialog trigger={<Button {...button} />}>{(close) => <ConfirmForm {...form} onDone={close} />}</Dialog>;
}

function ConfirmForm({ action, submit, onDone, ...form }: Omit<Props, "button"> & { onDone: () => void }): ReactNode {
  const client = useQueryClient();
  const { mutate, isPending, error } = useMutation({
    mutationFn: action,
    onSuccess: onDone,
    onSettled: () => void client.invalidateQueries({ queryKey: ["polled"] }),
  });
  return <DialogForm {...form} submit={{ ...submit, busy: isPending }} onSubmit={mutate} error={error} />;
}
