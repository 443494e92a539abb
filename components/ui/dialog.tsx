import { OctagonX } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button, type ButtonProps } from "./button";
import { Notice } from "./notice";

interface DialogProps {
  trigger: ReactNode;
  /** Mounted only while open, so each opening starts with nothing ticked or typed. */
  children: (close: () => void) => ReactNode;
}

export function Dialog({ trigger, children }: DialogProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Primitive.Root open={open} onOpenChange={setOpen}>
      <Primitive.Trigger asChild>{trigger}</Primitive.Trigger>
      <Modal>{open && children(() => setOpen(false))}</Modal>
    </Primitive.Root>
  );
}

export function Modal({ children }: { children: ReactNode }): ReactNode {
  return (
    <Primitive.Portal>
      <Primitive.Overlay className="fixed inset-0 z-50 bg-black/35 dark:bg-black/65" />
      <Primitive.Content className="floating fixed inset-x-3 top-[8dvh] mx-auto flex max-h-[84dvh] max-w-xl flex-col overflow-hidden rounded-xl outline-none">
        {children}
      </Primitive.Content>
    </Primitive.Portal>
  );
}

interface FormProps {
  title: string;
  description: ReactNode;
  submit: ButtonProps;
  onSubmit: (form: FormData) => void;
  error?: Error | null;
  children?: ReactNode;
}

export function DialogForm({ title, description, submit, onSubmit, error, children }: FormProps): ReactNode {
  return (
    <form
      className="flex min-h-0 flex-col"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(new FormData(event.currentTarget));
      }}
    >
      <div className="grid grid-cols-1 gap-4 overflow-y-auto p-5">
        <div className="grid grid-cols-1 gap-1">
          <Primitive.Title className="text-lg font-semibold tracking-tight">{title}</Primitive.Title>
          <Primitive.Description className="text-muted">{description}</Primitive.Description>
        </div>
        {children}
      </div>
      <div className="bg-page grid grid-cols-1 gap-3 border-t px-5 py-3">
        {error && <Notice look={{ label: "Not done.", tone: "bad", icon: OctagonX }}>{error.message}</Notice>}
        <div className="flex justify-end gap-2">
          <Primitive.Close asChild>
            <Button>Go back</Button>
          </Primitive.Close>
          <Button type="submit" variant="primary" {...submit} />
        </div>
      </div>
    </form>
  );
}
