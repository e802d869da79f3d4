import { Button, Group, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { announce, useChange } from '../api/queries.js';
import { useLeaveGuard } from '../shell/leave-guard.js';
import { Dialog, type DialogProps, useCloseDialog } from '../ui/dialogs.js';
import { Problem } from '../ui/states.js';
import { Binding, useBinding } from './binding.js';

interface FormProps {
  /** It may be asynchronous, and throws to refuse. */
  submit: () => unknown;
  buttons: (isPending: boolean) => ReactNode;
  children: ReactNode;
}

/** The browser checks what is required. The server checks the rest, and its refusal shows above the buttons. */
export function Form({ submit, buttons, children }: FormProps): ReactNode {
  const change = useChange(async () => await submit());
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!change.isPending) change.mutate();
      }}
    >
      <Stack>
        {children}
        <Problem error={change.error} />
        {buttons(change.isPending)}
      </Stack>
    </form>
  );
}

interface Editing<Value> {
  save: (value: Value) => unknown;
  children: (form: Binding<Value>) => ReactNode;
}

type FormDialogProps<Value> = Pick<DialogProps, 'title' | 'size'> &
  Editing<Value> & { initial: Value; verb?: string; danger?: boolean };

export function FormDialog<Value>({
  initial,
  save,
  verb = 'Save',
  danger,
  children,
  ...dialog
}: FormDialogProps<Value>): ReactNode {
  const form = useBinding(initial);
  const close = useCloseDialog();
  return (
    <Dialog {...dialog} holdsInput>
      <Form
        submit={async () => {
          await save(form.value);
          close();
        }}
        buttons={(isPending) => (
          <Group justify="flex-end" gap="xs" mt={4}>
            <Button variant="default" onClick={close}>
              Cancel
            </Button>
            <Button type="submit" color={danger ? 'red.8' : undefined} loading={isPending}>
              {verb}
            </Button>
          </Group>
        )}
      >
        {children(form)}
      </Form>
    </Dialog>
  );
}

/** A form that is a page's content. It follows what is stored until the user changes something. */
export function PageForm<Value>({
  stored,
  save,
  readOnly,
  tabsOf,
  children,
}: Editing<Value> & { stored: Value; readOnly?: boolean; tabsOf?: string }): ReactNode {
  const [draft, setDraft] = useState<{ value: Value; basis: Value; isSaved?: boolean }>();
  // A saved draft stays on screen until the stored value has been loaded again.
  if (draft?.isSaved && JSON.stringify(draft.basis) !== JSON.stringify(stored)) setDraft(undefined);
  const value = draft?.value ?? stored;
  const isChanged =
    draft !== undefined && !draft.isSaved && JSON.stringify(value) !== JSON.stringify(stored);
  useLeaveGuard(isChanged, tabsOf);

  const submit = async (): Promise<void> => {
    await save(value);
    setDraft({ value, basis: stored, isSaved: true });
    announce('Saved');
  };
  return (
    <Form
      submit={submit}
      buttons={(isPending) =>
        !readOnly && (
          <div className="save-bar" data-changed={isChanged || undefined}>
            <Button type="submit" loading={isPending} disabled={!isChanged}>
              Save
            </Button>
            {isChanged && (
              <Button variant="default" onClick={() => setDraft(undefined)}>
                Discard changes
              </Button>
            )}
          </div>
        )
      }
    >
      <fieldset className="plain-fieldset" disabled={readOnly}>
        {children(new Binding(value, (changed) => setDraft({ value: changed, basis: stored })))}
      </fieldset>
    </Form>
  );
}
