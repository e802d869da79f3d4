import { humanize } from '../ui/format.js';

export interface Difference {
  path: string[];
  from?: unknown;
  to?: unknown;
}

export interface ActionData {
  changes?: Difference[];
  changesTruncated?: boolean;
  truncated?: boolean;
  entityType?: string;
  entity?: { id?: { entityType?: string } };
}

interface Entry {
  actionType: string;
  entityId: { entityType: string };
  actionData?: ActionData | null;
}

/** The type of what the entry names. An alarm's is filed under its originator, and an API key's under its user. */
export function namedTypeOf({ actionType, actionData, entityId }: Entry): string {
  if (actionType.startsWith('ALARM_')) return 'ALARM';
  return actionData?.entityType ?? actionData?.entity?.id?.entityType ?? entityId.entityType;
}

/** An empty list does not prove that nothing changed: not all that a save can change is compared. */
export function noteOnChanges(data: ActionData): string | undefined {
  if (data.truncated) return 'The details were too large to record.';
  if (data.changesTruncated) return 'The differences were too large to record.';
  return data.changes?.length === 0 ? 'No differences were recorded.' : undefined;
}

export function fieldOf({ path }: Difference): string {
  const holdsName = path[0] === 'nodes' || path[0] === 'links';
  return path
    .flatMap((part, index) => {
      if (holdsName && index === 1) return part;
      if (part === 'additionalInfo' && index < path.length - 1) return [];
      if (/^\d+$/.test(part)) return String(Number(part) + 1);
      return humanize(part.replace(/(?<=[a-z])Id$/, ''));
    })
    .join(' › ');
}
