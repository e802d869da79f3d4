// What profiles, rule chains and dashboards share: they start as a name, and are filled in on a page of their own.
import { Star } from 'lucide-react';
import type { ReactNode } from 'react';
import { FormDialog, plainName, TextField } from '../forms/index.js';
import { navigate } from '../shell/leave-guard.js';
import {
  type Action,
  AddButton,
  type Column,
  confirm,
  editAction,
  openDialog,
  Tag,
  Titled,
} from '../ui/index.js';

function NameDialog(props: {
  title: string;
  verb: string;
  initial: string;
  save: (name: string) => Promise<unknown>;
}): ReactNode {
  return (
    <FormDialog
      {...props}
      save={(name) => props.save(name === props.initial ? name : plainName(name))}
    >
      {(form) => <TextField label="Name" required first of={form} />}
    </FormDialog>
  );
}

/** `create` gives the path of the new entity's page. */
export function AddNamedButton({
  noun,
  create,
}: {
  noun: string;
  create: (name: string) => Promise<string>;
}): ReactNode {
  const label = `Add ${noun}`;
  return (
    <AddButton
      onClick={() =>
        openDialog(
          <NameDialog
            title={label}
            verb={label}
            initial=""
            save={(name) => create(name).then(navigate)}
          />,
        )
      }
    >
      {label}
    </AddButton>
  );
}

export function renameAction(name: string, save: (name: string) => Promise<unknown>): Action {
  return editAction(
    <NameDialog title={`Rename ${name}`} verb="Rename" initial={name} save={save} />,
    'Rename',
  );
}

export function promoteAction(
  name: string,
  rank: 'default' | 'root',
  consequence: string,
  run: () => Promise<unknown>,
): Action {
  const label = `Make ${rank}`;
  return {
    label,
    icon: Star,
    run: () =>
      confirm({ title: `Make ${name} the ${rank}?`, message: consequence, verb: label, run }),
  };
}

export function profileName<
  Row extends { name: string; description?: string | null; default?: boolean | null },
>(): Column<Row> {
  return {
    title: 'Name',
    sort: 'name',
    cell: (profile) => (
      <Titled
        title={
          <>
            {profile.name} {profile.default && <Tag color="brand">Default</Tag>}
          </>
        }
        note={profile.description}
      />
    ),
  };
}
