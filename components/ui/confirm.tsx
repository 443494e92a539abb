import type { ReactNode } from "react";
import type { ButtonProps } from "./button";
import { DialogForm, type DialogFormProps } from "./dialog";
import { DialogButton } from "./dialog-host";

/** A button that says what it will do, does it once confirmed, and shows the server's refusal in place. */
export function Confirm({ button, ...form }: DialogFormProps & { button: ButtonProps }): ReactNode {
  return <DialogButton {...button} dialog={<DialogForm {...form} />} />;
}
