import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { SEVERITIES } from '../api/entities.js';
import { AGGREGATIONS, WINDOW_LABELS } from '../charts/range.js';
import {
  type Binding,
  type Bound,
  ChoiceField,
  ChoicesField,
  EntityField,
  FormDialog,
  NumberField,
  Row,
  SwitchField,
  TagsField,
  TextField,
} from '../forms/index.js';
import { entityFilterOf, profileOf, useProfiles } from './profile-names.js';
import { COLUMNS, KINDS, MAX_ROWS, titleOf, type Widget } from './widget-model.js';

export function WidgetDialog({
  widget,
  isNew,
  onSave,
}: {
  widget: Widget;
  isNew?: boolean;
  onSave: (widget: Widget) => void;
}): ReactNode {
  const save = (draft: Widget): void => {
    const { min = 0, max = 1, place } = draft;
    if (min >= max) throw new Error('The maximum must be above the minimum.');
    onSave({ ...draft, place: { ...place, x: Math.min(place.x, COLUMNS - place.w) } });
  };
  return (
    <FormDialog
      title={`${isNew ? 'Add' : 'Edit'} widget: ${KINDS[widget.type].label}`}
      verb={isNew ? 'Add' : 'Apply'}
      size="lg"
      initial={widget}
      save={save}
    >
      {(form) => (
        <>
          <TextField label="Title" placeholder={titleOf(form.value)} first of={form.at('title')} />
          <SourceFields form={form} />
          <TypeFields form={form} />
          {!isNew && <PlaceFields of={form.at('place')} />}
        </>
      )}
    </FormDialog>
  );
}

function SourceFields({ form }: { form: Binding<Widget> }): ReactNode {
  const { type, entityType } = form.value;
  const noun = entityType === 'DEVICE' ? 'Device' : 'Asset';
  const profiles = useProfiles(form.value, type === 'entities').data ?? [];
  const chooseProfile = (id?: string): void =>
    form.patch({ profileId: id, profile: profiles.find((each) => each.id === id)?.name });
  return (
    <Row>
      {type !== 'switch' && (
        <ChoiceField
          label="Kind"
          choices={['DEVICE', 'ASSET']}
          of={{
            value: entityType,
            set: (chosen) =>
              form.patch({
                entityType: chosen,
                entity: null,
                profile: undefined,
                profileId: undefined,
              }),
          }}
        />
      )}
      {type === 'entities' ? (
        <ChoiceField<string>
          label="Profile"
          placeholder="Any"
          choices={Object.fromEntries(profiles.map(({ id, name }) => [id, name]))}
          of={{
            value: profileOf(form.value, profiles)?.id ?? form.value.profile,
            set: chooseProfile,
          }}
          onClear={chooseProfile}
        />
      ) : (
        <EntityField
          key={entityType}
          label={noun}
          type={entityType}
          required={type !== 'alarms'}
          placeholder={type === 'alarms' ? 'Any' : undefined}
          of={form.at('entity')}
        />
      )}
    </Row>
  );
}

function TypeFields({ form }: { form: Binding<Widget> }): ReactNode {
  const { type, entity, keys } = form.value;
  const profiles = useProfiles(form.value, type === 'entities').data ?? [];
  const entityFilter =
    type === 'entities'
      ? entityFilterOf(form.value, profileOf(form.value, profiles))
      : entity && ({ type: 'singleEntity', singleEntity: entity } as const);
  const suggestions =
    useQuery({
      queryKey: ['keys', entityFilter],
      queryFn: async () =>
        entityFilter
          ? (
              await api.post(
                '/api/entitiesQuery/find/keys',
                { timeseries: 'true', attributes: 'false' },
                { entityFilter, pageLink: { pageSize: 100 } },
              )
            ).timeseries
          : [],
    }).data ?? [];
  const key = {
    suggestions,
    of: { value: keys[0], set: (only: string) => form.patch({ keys: only ? [only] : [] }) },
  };
  const unit = <TextField label="Unit" of={form.at('unit')} />;
  switch (type) {
    case 'line':
    case 'bar':
      return (
        <>
          <TagsField label="Keys" required suggestions={suggestions} of={form.at('keys')} />
          <Row>
            <ChoiceField label="Range" choices={WINDOW_LABELS} of={form.at('range')} />
            <ChoiceField label="Aggregation" choices={AGGREGATIONS} of={form.at('aggregation')} />
            {unit}
          </Row>
        </>
      );
    case 'value':
    case 'gauge':
      return (
        <>
          <Row>
            <TextField label="Key" required {...key} />
            {unit}
            <NumberField
              label="Decimals"
              placeholder="As needed"
              integer
              min={0}
              max={10}
              of={form.at('decimals')}
            />
          </Row>
          {type === 'gauge' && (
            <Row>
              <NumberField label="Minimum" required of={form.at('min')} />
              <NumberField label="Maximum" required of={form.at('max')} />
            </Row>
          )}
        </>
      );
    case 'entities':
      return (
        <TagsField
          label="Keys"
          description="A column for each, with its latest value."
          suggestions={suggestions}
          of={form.at('keys')}
        />
      );
    case 'alarms':
      return (
        <ChoicesField
          label="Severities"
          placeholder={form.value.severities?.length ? undefined : 'All'}
          choices={SEVERITIES}
          of={form.at('severities')}
        />
      );
    case 'switch':
      return (
        <>
          <Row>
            <TextField
              label="Method"
              description="It is called with true or false."
              required
              of={form.at('method')}
            />
            <TextField
              label="State key"
              description="The time series or attribute that the device reports it in."
              {...key}
            />
          </Row>
          <SwitchField label="Wait for the device’s reply" of={form.at('twoWay')} />
        </>
      );
  }
}

/** What dragging does, for the keyboard and for phones. */
function PlaceFields({ of }: { of: Binding<Widget['place']> }): ReactNode {
  const fromOne = (axis: 'x' | 'y'): Bound<number> => ({
    value: of.value[axis] < 0 ? null : of.value[axis] + 1,
    set: (count) => of.at(axis).set(count - 1),
  });
  return (
    <div className="field-row" data-tight>
      <NumberField label="Column" required integer min={1} max={COLUMNS} of={fromOne('x')} />
      <NumberField label="Row" required integer min={1} max={MAX_ROWS} of={fromOne('y')} />
      <NumberField label="Width" required integer min={2} max={COLUMNS} of={of.at('w')} />
      <NumberField label="Height" required integer min={2} max={24} of={of.at('h')} />
    </div>
  );
}
