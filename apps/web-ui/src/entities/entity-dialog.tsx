import type { ReactNode } from 'react';
import { type Binding, FormDialog } from '../forms/index.js';
import { navigate } from '../shell/leave-guard.js';

interface Props<Draft> {
  noun: string;
  initial: Draft;
  save: (draft: Draft) => Promise<{ id: { id: string } }>;
  pageOf: (id: string) => string;
  children: (form: Binding<Draft>) => ReactNode;
}

/** Edits an entity that has an id, or adds one and leads on to its page. */
export function EntityDialog<Draft extends { id?: unknown }>({
  noun,
  initial,
  save,
  pageOf,
  children,
}: Props<Draft>): ReactNode {
  const isNew = !initial.id;
  const title = `${isNew ? 'Add' : 'Edit'} ${noun}`;
  const submit = async (draft: Draft): Promise<void> => {
    const { id } = await save(draft);
    if (isNew) navigate(pageOf(id.id));
  };
  return (
    <FormDialog
      title={title}
      verb={isNew ? title : 'Save'}
      size="lg"
      initial={initial}
      save={submit}
    >
      {children}
    </FormDialog>
  );
}
