import type { Dashboard } from '@thornbill/dashboards';
import { createContext, type ReactNode, use } from 'react';
import { type Binding, ChoiceField } from '../../forms/index.js';
import { Store, useStore } from '../../ui/store.js';

const UNDO_STEPS = 100;

/** A dashboard that is being edited. It lives outside React, since dialogs are not its editor's children. */
export class Draft extends Store<Dashboard> {
  private past: Dashboard[] = [];
  private future: Dashboard[] = [];

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  /** One step that can be undone. */
  edit(change: Partial<Dashboard>): void {
    const changed = { ...this.value, ...change };
    if (JSON.stringify(change) === JSON.stringify(pick(this.value, change))) return;
    this.past = [...this.past, this.value].slice(-UNDO_STEPS);
    this.future = [];
    this.set(changed);
  }

  undo(): void {
    this.move(this.past, this.future);
  }

  redo(): void {
    this.move(this.future, this.past);
  }

  private move(from: Dashboard[], to: Dashboard[]): void {
    const other = from.pop();
    if (!other) return;
    to.push(this.value);
    this.set(other);
  }
}

function pick(dashboard: Dashboard, like: Partial<Dashboard>): Partial<Dashboard> {
  return Object.fromEntries(
    Object.keys(like).map((name) => [name, dashboard[name as keyof Dashboard]]),
  );
}

export const DraftContext = createContext<Draft | null>(null);

export function useDraft(): [Dashboard, Draft] {
  const draft = use(DraftContext) as Draft;
  return [useStore(draft), draft];
}

export function choicesOf(all: readonly { id: string; name: string }[]): Record<string, string> {
  return Object.fromEntries(all.map(({ id, name }) => [id, name || id]));
}

export function StateField({
  of,
  ...field
}: {
  label: string;
  /** Given if it may be left empty. */
  placeholder?: string;
  of: Binding<string | undefined>;
}): ReactNode {
  const [{ states }] = useDraft();
  return (
    <ChoiceField<string>
      {...field}
      choices={choicesOf(states)}
      of={of}
      onClear={field.placeholder ? () => of.set(undefined) : undefined}
    />
  );
}
