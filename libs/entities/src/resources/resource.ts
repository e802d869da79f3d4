import type { Uuid } from '@thornbill/model';
import { In, IsNull, Not } from 'typeorm';
import type { AccessRule } from '../common/access.js';
import type { EntityKind } from '../common/entity-kind.js';
import { homeTenantOf, isVisitor, type Scope } from '../common/scope.js';
import { type Document, type Entity, entityTable } from '../common/table.js';

/** In base64, a file of this size still fits a JSON body. */
export const MAX_RESOURCE_BYTES = 10 * 1024 * 1024;

// prettier-ignore
export const RESOURCE_TYPES = ['IMAGE', 'JS_MODULE', 'GENERAL', 'LWM2M_MODEL', 'JKS', 'PKCS_12', 'DASHBOARD'] as const;
export const RESOURCE_SUBTYPES = ['IMAGE', 'SCADA_SYMBOL', 'EXTENSION', 'MODULE'] as const;

export type ResourceType = (typeof RESOURCE_TYPES)[number];
export type ResourceSubType = (typeof RESOURCE_SUBTYPES)[number];

/** Of the types whose files are all alike. */
export const MEDIA_TYPES: Partial<Record<ResourceType, string>> = {
  JS_MODULE: 'application/javascript',
  LWM2M_MODEL: 'application/xml',
  JKS: 'application/x-java-keystore',
  PKCS_12: 'application/x-pkcs12',
  DASHBOARD: 'application/json',
};

export const KEY_STORES: readonly ResourceType[] = ['JKS', 'PKCS_12'];
const FOR_CUSTOMERS: readonly ResourceType[] = ['IMAGE', 'JS_MODULE', 'DASHBOARD'];

/** A file of a tenant or of the system. An image is one too. */
export interface Resource extends Entity {
  /** Null for the system's. */
  readonly tenantId: Uuid | null;
  readonly title: string;
  readonly resourceType: ResourceType;
  readonly resourceSubType: ResourceSubType | null;
  /** Its name in links. It never changes. */
  readonly resourceKey: string;
  readonly fileName: string;
  readonly etag: string;
  readonly dataSize: number;
  /** An image's is an `ImageDescriptor`. */
  readonly descriptor: Document | null;
  readonly isPublic: boolean;
  readonly publicResourceKey: string | null;
}

/** What a link says. Which tenant it means depends on who follows it. */
export interface ResourceAddress {
  readonly resourceType: ResourceType;
  readonly owner: 'tenant' | 'system';
  readonly resourceKey: string;
}

export function addressOf({ resourceType, tenantId, resourceKey }: Resource): ResourceAddress {
  return { resourceType, owner: tenantId === null ? 'system' : 'tenant', resourceKey };
}

/** The key is not percent-encoded, as in ThingsBoard. */
export function linkTo({ resourceType, owner, resourceKey }: ResourceAddress): string {
  const folder = resourceType === 'IMAGE' ? 'images' : `resource/${resourceType.toLowerCase()}`;
  return `/api/${folder}/${owner}/${resourceKey}`;
}

export function linkOf(resource: Resource): string {
  return linkTo(addressOf(resource));
}

/** Whose resources the scope makes and changes. Null is the system. */
export function libraryOf(scope: Scope): Uuid | null {
  return scope.kind === 'sysadmin' ? null : homeTenantOf(scope);
}

const access: AccessRule<Resource> = {
  permits(scope, operation, { tenantId, resourceType }) {
    if (tenantId !== null && tenantId !== libraryOf(scope)) return false;
    if (scope.kind !== 'customer' && tenantId === libraryOf(scope)) return true;
    if (operation !== 'read') return false;
    if (scope.kind !== 'customer') return !KEY_STORES.includes(resourceType);
    return !isVisitor(scope) && FOR_CUSTOMERS.includes(resourceType);
  },
  listable(scope) {
    if (scope.kind === 'customer') return [];
    if (scope.kind === 'sysadmin') return [{ tenantId: IsNull() }];
    return [
      { tenantId: scope.tenantId },
      { tenantId: IsNull(), resourceType: Not(In(KEY_STORES)) },
    ];
  },
};

export const resourceKind = {
  type: 'TB_RESOURCE',
  label: 'Resource',
  table: entityTable<Resource>('resource', {
    tenantId: 'uuid',
    title: 'text',
    resourceType: 'text',
    resourceSubType: 'text',
    resourceKey: 'text',
    fileName: 'text',
    etag: 'text',
    dataSize: 'bigint',
    descriptor: 'json',
    isPublic: 'boolean',
    publicResourceKey: 'text',
  }),
  references: { tenantId: 'TENANT' },
  customer: 'none',
  deletion: 'cascade',
  isPrivate: true,
  access,
  nameProperty: 'title',
  queryFields: [],
  searched: ['title', 'fileName'],
  shortTexts: ['fileName', 'resourceKey'],
  sortAliases: { name: 'title' },
  tenantOf: ({ tenantId }) => tenantId,
  json: ({ id, tenantId }, row) => ({
    id,
    createdTime: row.createdTime,
    tenantId,
    title: row.title,
    name: row.title,
    resourceType: row.resourceType,
    resourceSubType: row.resourceSubType,
    resourceKey: row.resourceKey,
    fileName: row.fileName,
    etag: row.etag,
    descriptor: row.descriptor,
    externalId: null,
    public: row.isPublic,
    publicResourceKey: row.publicResourceKey,
    link: linkOf(row),
    publicLink: row.isPublic ? `/api/images/public/${row.publicResourceKey ?? ''}` : null,
  }),
} satisfies EntityKind<Resource>;
