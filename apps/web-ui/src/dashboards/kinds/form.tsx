import { Button, Group } from '@mantine/core';
import { INPUT_TYPES, type Key, type SaveTarget, saveTargetOf } from '@thornbill/dashboards';
import { TextCursorInput } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { announce } from '../../api/queries.js';
import {
  type Binding,
  ChoiceField,
  Form as SentForm,
  NumberField,
  Row as FieldRow,
  SwitchField,
  TagsField,
  TextField,
} from '../../forms/index.js';
import { useUser } from '../../shell/user.js';
import { removeValues, saveValues } from '../data/commands.js';
import { labelOf, typeOf } from '../data/keys.js';
import { type Cell, type Row, shownCells } from '../data/rows.js';
import { useRows } from '../data/use-rows.js';
import { orNone, ScaleFields } from '../parts/fields.js';
import { cutNoteOf, Found } from '../parts/found.js';
import { InputField, inputOf, jsonOf } from '../parts/input-field.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

const MAX_ENTITIES = 20;

export const form: Kind<'form'> = {
  label: 'Attribute form',
  icon: TextCursorInput,
  group: 'Controls',
  size: { w: 4, h: 4 },
  entities: 'many',
  keys: 'many',
  takesClicks: true,
  KeyForm,
  Form,
  View,
};

function Form({ form }: FormProps<'form'>): ReactNode {
  return (
    <NumberField
      label="Fields in a row"
      placeholder="1"
      integer
      min={1}
      max={12}
      of={form.at('columns')}
    />
  );
}

function KeyForm({ of }: { of: Binding<Key> }): ReactNode {
  const input = of.at('input').or({ type: 'text' });
  const { type, choices } = input.value;
  const setChoices = (values: string[]): void =>
    input.patch({
      choices: values.map((value) => choices?.find((each) => each.value === value) ?? { value }),
    });
  return (
    <>
      <FieldRow>
        <ChoiceField
          label="Entered as"
          placeholder="As its value is"
          choices={INPUT_TYPES}
          of={{ value: of.value.input?.type, set: input.at('type').set }}
        />
        <TextField label="Only while this key is on" of={orNone(input.at('enabledBy'))} />
      </FieldRow>
      {(type === 'number' || type === 'integer') && (
        <ScaleFields of={input.as()} usual={['None', 'None']} />
      )}
      {type === 'choice' && (
        <TagsField
          label="Choices"
          required
          of={{ value: choices?.map(({ value }) => value), set: setChoices }}
        />
      )}
      <FieldRow>
        <SwitchField label="Required" of={input.at('required')} />
        <SwitchField label="Read only" of={input.at('readOnly')} />
      </FieldRow>
    </>
  );
}

function View({ widget }: ViewProps<'form'>): ReactNode {
  return (
    <Found from={useRows(widget, { pageSize: MAX_ENTITIES })}>
      {(found) => (
        <>
          {found.rows.map((row) => (
            <EntityForm
              key={row.id}
              row={row}
              columns={widget.columns}
              isNamed={found.rows.length > 1}
            />
          ))}
          <span className="subline">{cutNoteOf(found)}</span>
        </>
      )}
    </Found>
  );
}

/** What was entered, by the key's place. A saved entry stands until the value that it replaced has gone. */
type Entries = ReadonlyMap<number, { text: string; savedOver?: Pick<Cell, 'ts'> }>;

/** Only what was changed is saved, so that others' changes to the rest stay. */
function EntityForm({
  row,
  columns = 1,
  isNamed,
}: {
  row: Row;
  columns: number | undefined;
  isNamed: boolean;
}): ReactNode {
  const { canOperate } = useUser();
  const [entries, setEntries] = useState<Entries>(new Map());
  // Counts the discards, each of which also drops half-typed text.
  const [attempt, setAttempt] = useState(0);
  const cells = shownCells(row);
  // An entry that is kept for longer would hide, and then overwrite, somebody else's next change.
  const standing = [...entries].filter(([place, { text, savedOver }]) =>
    savedOver ? savedOver.ts === cells[place]?.ts : text !== (cells[place]?.text ?? ''),
  );
  if (standing.length < entries.size) setEntries(new Map(standing));
  const textAt = (place: number): string => entries.get(place)?.text ?? cells[place]?.text ?? '';
  const changed = standing.filter(([, { savedOver }]) => !savedOver);

  async function save(): Promise<void> {
    const byTarget = new Map<SaveTarget, { members: string[]; emptied: string[] }>();
    for (const [place, { text }] of changed) {
      const cell = cells[place] as Cell;
      const target = saveTargetOf(typeOf(cell.key)) as SaveTarget;
      const batch = byTarget.get(target) ?? { members: [], emptied: [] };
      byTarget.set(target, batch);
      if (text === '') batch.emptied.push(cell.key.name);
      else batch.members.push(`${JSON.stringify(cell.key.name)}:${await jsonOf(cell, text)}`);
    }
    for (const [target, { members, emptied }] of byTarget) {
      if (row.entity && members.length > 0)
        await saveValues(row.entity, target, `{${members.join()}}`);
      if (row.entity && emptied.length > 0) await removeValues(row.entity, target, emptied);
    }
    const saved = changed.map(
      ([place, { text }]) => [place, { text, savedOver: { ts: cells[place]?.ts } }] as const,
    );
    setEntries(
      (now) =>
        new Map([...now, ...saved.filter(([place, { text }]) => now.get(place)?.text === text)]),
    );
    announce('Saved');
  }
  const discard = (): void => {
    setEntries(new Map());
    setAttempt(attempt + 1);
  };
  const isEnabled = ({ key }: Cell): boolean => {
    const switchAt = cells.findIndex((cell) => cell.key.name === key.input?.enabledBy);
    const isOn = switchAt < 0 || !['', 'false', '0'].includes(textAt(switchAt));
    return canOperate && isOn && !key.input?.readOnly && saveTargetOf(typeOf(key)) !== undefined;
  };
  return (
    <SentForm
      key={attempt}
      submit={save}
      buttons={(isPending) =>
        changed.length > 0 && (
          <Group gap="xs" className="widget-form-buttons">
            <Button type="submit" size="xs" loading={isPending}>
              Save
            </Button>
            <Button variant="default" size="xs" onClick={discard}>
              Discard
            </Button>
          </Group>
        )
      }
    >
      {isNamed && <h3>{row.label}</h3>}
      <div className="widget-form" style={{ '--columns': columns }}>
        {cells.map((cell, place) => (
          <InputField
            key={place}
            label={labelOf(cell.key, row) + (cell.key.unit ? `, ${cell.key.unit}` : '')}
            input={inputOf(cell)}
            disabled={!isEnabled(cell)}
            of={{
              value: textAt(place),
              set: (text) => setEntries(new Map(entries).set(place, { text })),
            }}
          />
        ))}
      </div>
    </SentForm>
  );
}
