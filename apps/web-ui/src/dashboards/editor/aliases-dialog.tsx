import { useQuery } from '@tanstack/react-query';
import { type Alias, sourcesOf, STATE_ENTITY, withoutNulls } from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import { isNamedType } from '../../entities/names.js';
import {
  type Binding,
  ChoiceField,
  ChoicesField,
  EntitiesField,
  EntityField,
  FormDialog,
  ListField,
  NumberField,
  Row,
  SwitchField,
  TagsField,
  TextField,
} from '../../forms/index.js';
import { humanize, randomText } from '../../ui/index.js';
import { profilesQuery } from '../data/selection.js';
import { orNone } from '../parts/fields.js';
import { useDraft } from './draft.js';
import { checkUnused } from './frame-dialogs.js';

interface Root {
  entityType: string;
  id?: string | undefined;
}

/** The members of all the REST API's entity filters. */
interface AnyFilter {
  type: string;
  singleEntity?: Root;
  rootEntity?: Root;
  entityType?: string;
  entityList?: string[];
  entityNameFilter?: string;
  direction?: 'FROM' | 'TO';
  maxLevel?: number;
  fetchLastLevelOnly?: boolean;
  relationType?: string;
  filters?: { relationType?: string; entityTypes?: string[]; negate?: boolean }[];
}

const TYPES = ['DEVICE', 'ASSET', 'ENTITY_VIEW', 'CUSTOMER', 'USER', 'DASHBOARD', 'TENANT'];
const ROOTS = {
  [STATE_ENTITY]: 'The state’s entity',
  CURRENT_CUSTOMER: 'The viewer’s customer',
  CURRENT_USER: 'The viewer',
  CURRENT_USER_OWNER: 'The viewer’s customer, or else the tenant',
  CURRENT_TENANT: 'The tenant',
  ...Object.fromEntries(TYPES.map((type) => [type, `One ${humanize(type).toLowerCase()}`])),
};

const fromState = {
  rootEntity: { entityType: STATE_ENTITY },
  direction: 'FROM',
  maxLevel: 1,
} as const;

/** `prefix` starts the names of the members for profiles and names, as in `deviceTypes`. */
const FILTERS: Record<
  string,
  { label: string; blank?: Partial<AnyFilter>; prefix?: string } | undefined
> = {
  deviceType: { label: 'Devices of some profiles', prefix: 'device' },
  assetType: { label: 'Assets of some profiles', prefix: 'asset' },
  entityViewType: { label: 'Entity views of some types', prefix: 'entityView' },
  singleEntity: { label: 'One entity', blank: { singleEntity: { entityType: STATE_ENTITY } } },
  entityList: { label: 'A list of entities', blank: { entityType: 'DEVICE', entityList: [] } },
  entityType: { label: 'All of one kind', blank: { entityType: 'DEVICE' } },
  entityName: { label: 'Names that start alike', blank: { entityType: 'DEVICE' } },
  deviceSearchQuery: { label: 'Related devices', blank: fromState, prefix: 'device' },
  assetSearchQuery: { label: 'Related assets', blank: fromState, prefix: 'asset' },
  entityViewSearchQuery: { label: 'Related entity views', blank: fromState, prefix: 'entityView' },
  relationsQuery: { label: 'Any related entities', blank: fromState },
  apiUsageState: { label: 'The tenant’s usage' },
};

export function AliasesDialog(): ReactNode {
  const [{ aliases, widgets }, draft] = useDraft();
  const save = (edited: Alias[]): void => {
    checkUnused(aliases, edited, widgets, (widget, id) =>
      sourcesOf(widget).some(({ alias }) => alias === id),
    );
    draft.edit({ aliases: withoutNulls(edited) });
  };
  return (
    <FormDialog title="Aliases" verb="Apply" size="xl" initial={aliases} save={save}>
      {(form) => (
        <>
          <span className="faint">
            An alias finds entities when the dashboard is opened, among those that its viewer may
            see.
          </span>
          <ListField<Alias>
            noun="alias"
            blank={() => ({ id: randomText(8), name: '', filter: { type: 'deviceType' } })}
            of={form}
          >
            {(alias) => <AliasFields of={alias} />}
          </ListField>
        </>
      )}
    </FormDialog>
  );
}

function AliasFields({ of }: { of: Binding<Alias> }): ReactNode {
  const filter = of.at('filter').as<AnyFilter>();
  const { type, singleEntity, rootEntity, entityType = '' } = filter.value;
  const prefix = FILTERS[type]?.prefix;
  const isWalk = type === 'relationsQuery' || type.endsWith('SearchQuery');
  return (
    <>
      <Row>
        <TextField label="Name" required of={of.at('name')} />
        <ChoiceField<string>
          label="Finds"
          choices={Object.fromEntries(
            Object.entries(FILTERS).map(([name, each]) => [name, each?.label]),
          )}
          of={{
            value: type,
            set: (chosen) => filter.set({ type: chosen, ...FILTERS[chosen]?.blank }),
          }}
        />
      </Row>
      {type === 'singleEntity' && <RootFields label="Entity" of={filter.at('singleEntity')} />}
      {['entityList', 'entityType', 'entityName'].includes(type) && (
        <Row>
          <ChoiceField<string>
            label="Kind"
            choices={TYPES}
            of={{
              value: entityType,
              set: (chosen) => filter.set({ type, ...FILTERS[type]?.blank, entityType: chosen }),
            }}
          />
          {type === 'entityName' && (
            <TextField label="Name starts with" required of={filter.at('entityNameFilter')} />
          )}
          {type === 'entityList' && isNamedType(entityType) && (
            <EntitiesField
              label="Entities"
              type={entityType}
              required
              of={filter.at('entityList')}
            />
          )}
        </Row>
      )}
      {isWalk && <WalkFields of={filter} />}
      {prefix && <ProfileFields of={filter.as()} {...{ prefix, isWalk }} />}
      {(singleEntity ?? rootEntity)?.entityType === STATE_ENTITY && (
        <TextField
          label="Stored under the name"
          description="Only if the action that opens the state gives one."
          of={orNone(of.at('parameter'))}
        />
      )}
      {type !== 'singleEntity' && (
        <SwitchField
          label="Widgets show one of them, which the viewer chooses"
          of={of.at('single')}
        />
      )}
    </>
  );
}

function RootFields({ label, of }: { label: string; of: Binding<Root | undefined> }): ReactNode {
  const { entityType = '', id } = of.value ?? {};
  return (
    <Row>
      <ChoiceField<string>
        label={label}
        choices={ROOTS}
        of={{ value: entityType, set: (chosen) => of.set({ entityType: chosen }) }}
      />
      {isNamedType(entityType) && (
        <EntityField
          key={entityType}
          label={humanize(entityType)}
          type={entityType}
          required
          of={{ value: id ? { id } : null, set: (chosen) => of.set(chosen ?? { entityType }) }}
        />
      )}
    </Row>
  );
}

function WalkFields({ of }: { of: Binding<AnyFilter> }): ReactNode {
  return (
    <>
      <RootFields label="Starting at" of={of.at('rootEntity')} />
      <Row>
        <ChoiceField
          label="Relations"
          choices={{ FROM: 'From it', TO: 'To it' }}
          of={of.at('direction').or('FROM')}
        />
        <NumberField label="Levels" placeholder="All" integer min={0} of={of.at('maxLevel')} />
        {of.value.type !== 'relationsQuery' && (
          <TextField
            label="Type of relation"
            placeholder="Any"
            of={orNone(of.at('relationType'))}
          />
        )}
      </Row>
      {of.value.type === 'relationsQuery' && (
        <ListField noun="kind of relation" blank={() => ({})} of={of.at('filters')}>
          {(test) => (
            <Row>
              <TextField
                label="Type of relation"
                placeholder="Any"
                of={orNone(test.at('relationType'))}
              />
              <ChoicesField
                label="Kinds of entity"
                placeholder="Any"
                choices={TYPES}
                of={test.at('entityTypes')}
              />
            </Row>
          )}
        </ListField>
      )}
      <SwitchField label="Only the last level" of={of.at('fetchLastLevelOnly')} />
    </>
  );
}

function ProfileFields({
  of,
  prefix,
  isWalk,
}: {
  of: Binding<Record<string, unknown>>;
  prefix: string;
  isWalk: boolean;
}): ReactNode {
  const isOfViews = prefix === 'entityView';
  const profiles = useQuery({
    ...profilesQuery(prefix === 'asset' ? 'ASSET' : 'DEVICE'),
    enabled: !isOfViews,
  }).data;
  const [several, one] = [
    of.at(`${prefix}Types`).as<string[] | undefined>(),
    of.value[`${prefix}Type`],
  ];
  return (
    <Row>
      <TagsField
        label={isOfViews ? 'Types' : 'Profiles'}
        required={!isWalk}
        placeholder={isWalk ? 'Any' : undefined}
        suggestions={isOfViews ? [] : profiles?.map(({ name }) => name)}
        of={several.or(typeof one === 'string' ? [one] : [])}
      />
      {!isWalk && (
        <TextField label="Name starts with" of={of.at(`${prefix}NameFilter`).as<string>()} />
      )}
    </Row>
  );
}
