import { NULL_ID, type Uuid } from '@thornbill/model';
import type { EntityKind } from '../common/entity-kind.js';
import { type Entity, entityTable } from '../common/table.js';

/** A host at which the console is opened, and the providers that its login page shows. */
export interface Domain extends Entity {
  /** In lower case, with its port unless that is the usual one. */
  readonly name: string;
  readonly oauth2Enabled: boolean;
  readonly propagateToEdge: boolean;
  /** One that has been deleted since counts for nothing. */
  readonly clientIds: Uuid[];
}

export const domainKind = {
  type: 'DOMAIN',
  label: 'Domain',
  table: entityTable<Domain>('domain', {
    name: 'text',
    oauth2Enabled: 'boolean',
    propagateToEdge: 'boolean',
    clientIds: 'jsonb',
  }),
  references: {},
  customer: 'none',
  deletion: 'manual',
  access: {
    permits: (scope) => scope.kind === 'sysadmin',
    listable: (scope) => (scope.kind === 'sysadmin' ? [{}] : []),
  },
  isPrivate: true,
  nameProperty: 'name',
  queryFields: [],
  searched: ['name'],
  conflicts: () => ({ domain_name: 'Domain with such name already exists!' }),
  tenantOf: () => null,
  json: ({ clientIds, ...typed }) => ({
    ...typed,
    tenantId: { entityType: 'TENANT', id: NULL_ID },
  }),
} satisfies EntityKind<Domain>;
