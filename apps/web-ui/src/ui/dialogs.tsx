import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import { useMounted } from '@mantine/hooks';
import { Pencil, Trash2 } from 'lucide-react';
import { createContext, type ReactNode, use, useEffect } from 'react';
import { useLocation } from 'wouter';
import { announce, useChange } from '../api/queries.js';
import type { Action } from './bits.js';
import { focusTrail, returnFocus } from './focus-return.js';
import { Problem } from './states.js';
import { Store, useStore } from './store.js';

interface Entry {
  readonly id: number;
  readonly element: ReactNode;
  readonly isOpen: boolean;
  /** Where the focus goes afterwards. */
  readonly trail: readonly HTMLElement[];
}

const stack = new Store<readonly Entry[]>([]);
const EntryContext = createContext<Entry | null>(null);
let lastId = 0;

/** Shows an element that renders a `Dialog`. */
export function openDialog(element: ReactNode): void {
  // The dialog that opens this one may be gone by then.
  const trail = [...focusTrail(), ...(stack.value.at(-1)?.trail ?? [])];
  const entry = { id: ++lastId, element, isOpen: true, trail };
  // A closing menu first takes the focus back to its button.
  setTimeout(() => stack.set([...stack.value, entry]), 20);
}

export function DialogHost(): ReactNode {
  const [path] = useLocation();
  useEffect(() => () => stack.set([]), [path]);
  return useStore(stack).map((entry) => (
    <EntryContext key={entry.id} value={entry}>
      {entry.element}
    </EntryContext>
  ));
}

export function useCloseDialog(): () => void {
  const id = use(EntryContext)?.id;
  return () =>
    stack.set(stack.value.map((entry) => (entry.id === id ? { ...entry, isOpen: false } : entry)));
}

export interface DialogProps {
  title: string;
  size?: 'md' | 'lg' | 'xl' | undefined;
  /** A stray click outside must not throw away what was typed. */
  holdsInput?: boolean;
  /** Escape and the corner's button then ask first. */
  isChanged?: boolean;
  children: ReactNode;
}

export function Dialog({
  title,
  size = 'md',
  holdsInput,
  isChanged,
  children,
}: DialogProps): ReactNode {
  const entry = use(EntryContext);
  const close = useCloseDialog();
  const trail = entry?.trail;
  useEffect(() => () => returnFocus(trail ?? []), [trail]);
  return (
    <Modal
      title={title}
      size={size}
      opened={useMounted() && entry?.isOpen === true}
      onClose={() =>
        (!isChanged || window.confirm('Close this, and lose what you typed?')) && close()
      }
      onExitTransitionEnd={() =>
        stack.set(stack.value.filter(({ id, isOpen }) => isOpen || id !== entry?.id))
      }
      returnFocus={false}
      closeOnEscape={stack.value.at(-1) === entry}
      closeOnClickOutside={!holdsInput}
      closeButtonProps={{ 'aria-label': 'Close' }}
    >
      {/* While it fades, it must not be sent again. */}
      <div inert={!entry?.isOpen}>{children}</div>
    </Modal>
  );
}

interface Question {
  title: string;
  message: string;
  verb: string;
  danger?: boolean;
  run: () => Promise<unknown>;
}

export function confirm(question: Question): void {
  openDialog(<Confirmation {...question} />);
}

function Confirmation({ title, message, verb, danger, run }: Question): ReactNode {
  const close = useCloseDialog();
  const change = useChange(() => run().then(close));
  return (
    <Dialog title={title}>
      <Stack>
        <Text size="sm" className="wrap">
          {message}
        </Text>
        <Problem error={change.error} />
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={close} data-autofocus>
            Cancel
          </Button>
          <Button
            color={danger ? 'red.8' : undefined}
            loading={change.isPending}
            onClick={() => change.mutate()}
          >
            {verb}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}

export function editAction(dialog: ReactNode, label = 'Edit'): Action {
  return { label, icon: Pencil, run: () => openDialog(dialog) };
}

export function deleteAction(
  name: string,
  remove: () => Promise<unknown>,
  consequence = '',
): Action {
  return {
    label: 'Delete',
    icon: Trash2,
    danger: true,
    run: () =>
      confirm({
        title: `Delete ${name}?`,
        message: `${consequence} This cannot be undone.`,
        verb: 'Delete',
        danger: true,
        run: () => remove().then(() => announce(`Deleted ${name}`)),
      }),
  };
}
