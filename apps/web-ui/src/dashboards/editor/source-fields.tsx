import { useQuery } from '@tanstack/react-query';
import type { Dashboard, Key, KeyType, Source, Widget } from '@thornbill/dashboards';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/client.js';
import { isNamedType } from '../../entities/names.js';
import {
  type Binding,
  ChoiceField,
  EntityField,
  Row,
  SwitchField,
  TagsField,
  TextField,
} from '../../forms/index.js';
import { humanize } from '../../ui/index.js';
import { ALARM_FIELDS } from '../data/alarms.js';
import { typeOf } from '../data/keys.js';
import { type EntityFilter, filterOfAlias, only, profilesQuery } from '../data/selection.js';
import { kindOf } from '../kinds/registry.js';
import { AlarmCriteriaFields } from '../parts/alarm-fields.js';
import { ColorField, FunctionField, orNone, UnitFields } from '../parts/fields.js';
import { choicesOf, useDraft } from './draft.js';
import { Section } from './section.js';

const DIRECT = { DEVICE: 'One device', ASSET: 'One asset', ENTITY_VIEW: 'One entity view' };
const LISTED = { DEVICE: 'Devices', ASSET: 'Assets' };
const ALIAS = 'alias ';
const FIELDS = ['name', 'label', 'type', 'createdTime', 'ownerName'];

const KEY_TYPES: Record<KeyType, string> = {
  timeseries: 'Time series',
  attribute: 'Attribute of any scope',
  server: 'Server attribute',
  shared: 'Shared attribute',
  client: 'Client attribute',
  field: 'Field of the entity',
  alarm: 'Field of the alarm',
  entityCount: 'Number of entities',
  alarmCount: 'Number of alarms',
};

interface Props {
  widget: Pick<Widget, 'type'>;
  of: Binding<Source>;
}

export function SourceFields({ widget, of }: Props): ReactNode {
  const [{ aliases, filters }] = useDraft();
  const { entities, keys } = kindOf(widget);
  const { alias, entity, entityType } = of.value;
  const listsAll = widget.type === 'entities' && !entity;
  const [type, setType] = useState(entity?.entityType ?? entityType ?? 'DEVICE');
  const choose = (choice: string): void => {
    const isAlias = choice.startsWith(ALIAS);
    if (!isAlias) setType(choice);
    of.patch({
      alias: isAlias ? choice.slice(ALIAS.length) : undefined,
      entityType: choice === 'ASSET' ? choice : undefined,
      entity: undefined,
      profile: undefined,
      profileId: undefined,
    });
  };
  const choices = {
    ...(listsAll ? LISTED : DIRECT),
    ...Object.fromEntries(aliases.map(({ id, name }) => [ALIAS + id, `Alias: ${name}`])),
  };
  return (
    <>
      <Row>
        <ChoiceField<string>
          label="Shows"
          choices={choices}
          of={{ value: alias === undefined ? type : ALIAS + alias, set: choose }}
        />
        {alias === undefined && listsAll && <ProfileField of={of} />}
        {alias === undefined && !listsAll && isNamedType(type) && (
          <EntityField
            key={type}
            label={humanize(type)}
            type={type}
            required={entities !== 'optional'}
            placeholder={widget.type === 'alarms' ? 'Any' : undefined}
            of={{ value: entity, set: (chosen) => of.patch({ entity: chosen ?? undefined }) }}
          />
        )}
        {filters.length > 0 && (
          <ChoiceField<string>
            label="Filter"
            placeholder="None"
            choices={choicesOf(filters)}
            of={of.at('filter')}
            onClear={() => of.patch({ filter: undefined })}
          />
        )}
      </Row>
      {keys !== 'none' && <KeyFields widget={widget} of={of} />}
      {of.value.keys.some((key) => key.type === 'alarmCount') && <AlarmCriteriaFields of={of} />}
    </>
  );
}

function ProfileField({ of }: Pick<Props, 'of'>): ReactNode {
  const { entityType, profile, profileId } = of.value;
  const profiles = useQuery(profilesQuery(entityType)).data ?? [];
  const choose = (id?: string): void =>
    of.patch({ profileId: id, profile: profiles.find((each) => each.id === id)?.name });
  const current =
    profiles.find(({ id }) => id === profileId) ?? profiles.find(({ name }) => name === profile);
  return (
    <ChoiceField<string>
      label="Profile"
      placeholder="Any"
      choices={choicesOf(profiles)}
      of={{ value: current?.id ?? profile, set: choose }}
      onClear={choose}
    />
  );
}

/** Entities like those that the source will have. For a state's entity, any device stands in. */
function sampleOf(
  { alias, entity, entityType = 'DEVICE' }: Source,
  { aliases }: Dashboard,
): EntityFilter {
  const named = aliases.find(({ id }) => id === alias);
  return (
    (named ? filterOfAlias(named, { params: {} }) : entity && only(entity)) ?? {
      type: 'entityType',
      entityType,
    }
  );
}

function KeyFields({ widget, of }: Props): ReactNode {
  const [dashboard] = useDraft();
  const { keys: count, KeyForm, group } = kindOf(widget);
  const { keys } = of.value;
  const entityFilter = sampleOf(of.value, dashboard);
  const found = useQuery({
    queryKey: ['keys by scope', entityFilter],
    queryFn: () =>
      api.post(
        '/api/v2/entitiesQuery/find/keys',
        {},
        { entityFilter, pageLink: { pageSize: 100 } },
      ),
  }).data;
  const namesOf = (listed?: { key: string }[] | null): string[] =>
    listed?.map(({ key }) => key) ?? [];
  const timeseries = namesOf(found?.timeseries);
  const attribute = [...new Set(namesOf(Object.values(found?.attributes ?? {}).flat()))].sort();
  const fields = widget.type === 'alarms' ? ALARM_FIELDS : group === 'Tables' ? FIELDS : [];
  const suggestions = [...timeseries, ...attribute, ...fields];
  // A name is taken for what the entities have under it.
  const typeFor = (name: string): KeyType | undefined => {
    if (widget.type === 'form')
      return namesOf(found?.attributes?.SHARED_SCOPE).includes(name) ? 'shared' : 'server';
    if (timeseries.includes(name)) return undefined;
    if (fields.includes(name)) return widget.type === 'alarms' ? 'alarm' : 'field';
    return attribute.includes(name) ? 'attribute' : undefined;
  };
  const setNames = (names: string[]): void =>
    of.patch({
      keys: [
        ...keys.filter(({ name }) => names.includes(name)),
        ...names
          .filter((name) => !keys.some((key) => key.name === name))
          .map((name) => ({ name, type: typeFor(name) })),
      ],
    });
  const setFirst = (name: string): void => {
    const [first, ...others] = keys;
    const isGuessed = !first || first.type === typeFor(first.name) || suggestions.includes(name);
    of.patch({
      keys: name
        ? [{ ...first, name, type: isGuessed ? typeFor(name) : first.type }, ...others]
        : others,
    });
  };
  const needsOne =
    group === 'Charts' || ['value-list', 'series-table', 'form'].includes(widget.type);
  return (
    <>
      {count === 'many' ? (
        <TagsField
          label="Keys"
          required={needsOne}
          suggestions={suggestions}
          of={{ value: [...new Set(keys.map(({ name }) => name))], set: setNames }}
        />
      ) : (
        <TextField
          label="Key"
          description={
            count === 'optional' &&
            'The time series or attribute that the device reports its state in.'
          }
          required={count === 'one'}
          suggestions={suggestions}
          of={{ value: keys[0]?.name, set: setFirst }}
        />
      )}
      {keys.length > 0 && (
        <div>
          {keys.map((key, index) => {
            const bound = of.at('keys').item(index);
            return (
              <Section key={index} label={`More about ${key.name}`}>
                <OneKeyFields of={bound} />
                {KeyForm && <KeyForm of={bound} />}
              </Section>
            );
          })}
        </div>
      )}
    </>
  );
}

function OneKeyFields({ of }: { of: Binding<Key> }): ReactNode {
  const aggregation = of.at('aggregation');
  return (
    <>
      <Row>
        <ChoiceField
          label="It is a"
          choices={KEY_TYPES}
          of={{ value: typeOf(of.value), set: of.at('type').set }}
        />
        <TextField label="Label" placeholder={of.value.name} of={orNone(of.at('label'))} />
        <ColorField of={orNone(of.at('color'))} />
      </Row>
      <Row>
        <UnitFields of={of.as()} />
        {typeOf(of.value) === 'timeseries' && (
          <ChoiceField
            label="Over the time window"
            placeholder="The latest value"
            choices={{
              AVG: 'Average',
              MIN: 'Minimum',
              MAX: 'Maximum',
              SUM: 'Sum',
              COUNT: 'Count',
              INCREASE: 'Increase',
            }}
            of={aggregation}
            onClear={() => aggregation.set(undefined)}
          />
        )}
      </Row>
      <SwitchField
        label="Hidden, for texts and functions only"
        of={{
          value: of.value.role === 'hidden',
          set: (is) => of.at('role').set(is ? 'hidden' : undefined),
        }}
      />
      <FunctionField
        label="Value"
        parameters="(time, value, prevValue) returns what is shown"
        of={of.at('transform')}
      />
    </>
  );
}
