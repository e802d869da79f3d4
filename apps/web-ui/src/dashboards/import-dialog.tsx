import { type Members, readConfiguration, type Translation } from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import { api, Verbatim } from '../api/client.js';
import { isNamedType } from '../entities/names.js';
import { byId, EntityField, FieldGroup, FormDialog } from '../forms/index.js';
import { navigate } from '../shell/leave-guard.js';
import { Caution, openDialog, readJsonObject } from '../ui/index.js';
import { type EntityFilter, filterOfAlias, namesQuery } from './data/selection.js';
import { namedEntitiesOf, type NamedEntity } from './named-entities.js';
import { Omissions } from './omissions.js';

const MAX_ASKED = 100;
const MAX_LISTED = 10_000;

interface Findings extends Translation {
  readonly missing: readonly NamedEntity[];
  /** The names of the aliases that search, and find nothing. */
  readonly empty: readonly string[];
}

/** Asks first, if something will not be as it was. */
export async function importFile(file: File): Promise<void> {
  const { title, configuration, image, mobileHide, mobileOrder, resources } =
    await readJsonObject(file);
  if (typeof title !== 'string' || typeof configuration !== 'object')
    throw new Error(`${file.name} is not a dashboard: it needs a title and a configuration.`);
  const read = readConfiguration(configuration);
  if ('cause' in read) throw new Error(`${file.name} cannot be imported. ${read.cause}`);
  const draft = { title, configuration, image, mobileHide, mobileOrder, resources };
  const findings = await examine(read);
  const { omissions, missing, empty } = findings;
  if (omissions.length + missing.length + empty.length === 0) return create(draft, {});
  openDialog(<ImportDialog title={title} {...{ draft, findings }} />);
}

async function examine(read: Translation): Promise<Findings> {
  const named = namedEntitiesOf(read.dashboard);
  const existing = new Set<string>();
  for (const [entityType, own] of Map.groupBy(named, (each) => each.entityType)) {
    const entityFilter = {
      type: 'entityList',
      entityType,
      entityList: own.map(({ id }) => id),
    } as EntityFilter;
    // A kind of entity that we lack is refused, and so is missing.
    const { found = [] } = await namesQuery({ entityFilter }, MAX_LISTED)
      .queryFn()
      .catch(() => ({ found: undefined }));
    for (const { entity } of found) existing.add(entity.id);
  }
  const empty: string[] = [];
  for (const alias of read.dashboard.aliases) {
    const entityFilter = filterOfAlias(alias, { params: {} });
    if (!entityFilter || ['singleEntity', 'entityList'].includes(entityFilter.type)) continue;
    const found = await namesQuery({ entityFilter }, 1)
      .queryFn()
      .catch(() => undefined);
    if (!found?.total) empty.push(alias.name);
  }
  return { ...read, empty, missing: named.filter(({ id }) => !existing.has(id.toLowerCase())) };
}

/** Only the ids change, so the document keeps its format. */
async function create(
  draft: Members,
  replacements: Record<string, string | null | undefined>,
): Promise<void> {
  const json = JSON.stringify(draft).replace(
    /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi,
    (id) => replacements[id] ?? id,
  );
  navigate(`/dashboards/${(await api.post('/api/dashboard', {}, new Verbatim(json))).id.id}`);
}

function ImportDialog({
  title,
  draft,
  findings: { omissions, missing, empty },
}: {
  title: string;
  draft: Members;
  findings: Findings;
}): ReactNode {
  const initial: Record<string, string | null> = {};
  return (
    <FormDialog
      title={`Import ${title}`}
      verb="Import"
      size="lg"
      initial={initial}
      save={(chosen) => create(draft, chosen)}
    >
      {(form) => (
        <>
          {missing.length > 0 && (
            <FieldGroup
              label="Not found here"
              description="Choose what takes each one’s place. One that is left empty can be chosen later, under Edit and Aliases."
            >
              {missing
                .slice(0, MAX_ASKED)
                .map(
                  ({ id, entityType, where }) =>
                    isNamedType(entityType) && (
                      <EntityField
                        key={id}
                        label={where}
                        type={entityType}
                        of={byId(form.at(id))}
                      />
                    ),
                )}
            </FieldGroup>
          )}
          <Caution>
            {empty.length > 0 && `These aliases find nothing yet: ${empty.join(', ')}.`}
          </Caution>
          {omissions.length > 0 && (
            <FieldGroup label="Not carried over">
              <Omissions of={omissions} />
            </FieldGroup>
          )}
        </>
      )}
    </FormDialog>
  );
}
