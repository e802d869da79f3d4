import {
  checkWidget,
  DEFAULT_COLUMNS,
  MAX_ROWS,
  MAX_TOP,
  stateOf,
  type Widget,
  withoutNulls,
} from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import {
  type Binding,
  type Bound,
  ChoiceField,
  FormDialog,
  ListField,
  NumberField,
  Row,
  SwitchField,
  TextField,
} from '../../forms/index.js';
import { kindOf, titleOf, usesTime } from '../kinds/registry.js';
import { ColorField, negated, orNone, UnitFields } from '../parts/fields.js';
import { ActionFields } from './action-fields.js';
import { StateField, useDraft } from './draft.js';
import { Section } from './section.js';
import { SourceFields } from './source-fields.js';
import { WindowFields } from './window-fields.js';

export function WidgetDialog({
  widget,
  isNew,
  onSave,
}: {
  widget: Widget;
  isNew?: boolean;
  onSave: (widget: Widget) => void;
}): ReactNode {
  const { label, Form, entities, keys, group } = kindOf(widget);
  const save = (draft: Widget): void => {
    const checked = checkWidget(withoutNulls(draft));
    if (typeof checked === 'string') throw new Error(checked);
    onSave(checked);
  };
  const hasUnit = group === 'Charts' || widget.type === 'slider' || keys === 'one';
  return (
    <FormDialog
      title={`${isNew ? 'Add' : 'Edit'} widget: ${label}`}
      verb={isNew ? 'Add' : 'Apply'}
      size="xl"
      initial={widget}
      save={save}
    >
      {(form) => (
        <>
          <TextField
            label="Title"
            placeholder={titleOf({ ...form.value, title: '' })}
            first
            of={form.at('title')}
          />
          {entities !== 'none' && <SourceFields widget={widget} of={form.as()} />}
          {hasUnit && (
            <Row>
              <UnitFields of={form.as()} />
            </Row>
          )}
          {usesTime(form.value) && <WindowFields of={form.as()} placeholder="The dashboard’s" />}
          <div>
            {entities === 'many' && (
              <Section label="More sources" isOpen={Boolean(widget.moreSources?.length)}>
                <ListField noun="source" blank={() => ({ keys: [] })} of={form.at('moreSources')}>
                  {(source) => <SourceFields widget={widget} of={source} />}
                </ListField>
              </Section>
            )}
            {Form && (
              <Section
                label="Settings"
                isOpen={group === 'Controls' || group === 'Text' || widget.type === 'image-map'}
              >
                <Form form={form} />
              </Section>
            )}
            <Section label="Actions" isOpen={widget.type === 'link'}>
              <ActionFields of={form.at('actions')} />
            </Section>
            <Section label="Tile">
              <TileFields form={form} />
            </Section>
          </div>
        </>
      )}
    </FormDialog>
  );
}

function TileFields({ form }: { form: Binding<Widget> }): ReactNode {
  const [dashboard] = useDraft();
  const { columns = DEFAULT_COLUMNS } = stateOf(dashboard, form.value.state);
  const [place, phone] = [form.at('place'), form.at('phone').or({})];
  const fromOne = (axis: 'x' | 'y'): Bound<number> => ({
    value: place.value[axis] < 0 ? null : place.value[axis] + 1,
    set: (count) => place.at(axis).set(count - 1),
  });
  return (
    <>
      <SwitchField label="Show the title" of={negated(form.at('hidesTitle'))} />
      <Row>
        <ColorField label="Background" of={orNone(form.at('background'))} />
        <ColorField label="Colour of text" of={orNone(form.at('textColor'))} />
        {dashboard.states.length > 1 && <StateField label="In the state" of={form.at('state')} />}
      </Row>
      {/* What dragging does, for the keyboard and for phones. */}
      <div className="field-row" data-tight>
        <NumberField label="Column" required integer min={1} max={columns} of={fromOne('x')} />
        <NumberField label="Row" required integer min={1} max={MAX_TOP} of={fromOne('y')} />
        <NumberField label="Width" required integer min={1} max={columns} of={place.at('w')} />
        <NumberField label="Height" required integer min={1} max={MAX_ROWS} of={place.at('h')} />
      </div>
      <Row>
        <ChoiceField
          label="Shown on a phone"
          placeholder="As elsewhere"
          choices={{ never: 'Never', only: 'Only there' }}
          of={phone.at('shown')}
          onClear={() => phone.at('shown').set(undefined)}
        />
        <NumberField label="Order on a phone" of={phone.at('order')} />
        <NumberField
          label="Height on a phone, in pixels"
          min={40}
          max={4000}
          of={phone.at('heightPx')}
        />
      </Row>
    </>
  );
}
