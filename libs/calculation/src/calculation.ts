import type { TenantLimits } from '@thornbill/entities';
import type { EntityId, UsageFeature, Uuid, Values } from '@thornbill/model';
import type { CalculatedField, Source, ValuesChanged, Verdict } from '@thornbill/rules';
import type { Awaitable } from '@thornbill/runtime';
import type { FieldScriptInput } from '@thornbill/scripting';
import type { Sight, TimeRange } from '@thornbill/telemetry';

/** An entity that fields run for. */
export interface Member {
  readonly tenantId: Uuid;
  readonly entityId: EntityId;
  readonly profileId: Uuid | null;
  /** Its customer, or else its tenant. */
  readonly ownerId: Uuid;
  /** Set if some of its history is hidden from its customer. */
  readonly sight?: Sight | undefined;
  readonly name: string;
  readonly label: string | null;
}

/** What a tenant's profile and quotas allow. */
export interface Terms {
  readonly limits: TenantLimits;
  readonly disabledFeatures: readonly UsageFeature[];
  readonly defaultTtlSeconds: number;
}

/** A stored field, compiled. */
export interface Field {
  readonly definition: CalculatedField;
  /** Changes with each edit that may change its results. */
  readonly edition: string;
  /** Changes with each edit after which what it remembers is of no use. */
  readonly basis: string;
  readonly sources: readonly Source[];
  /** The sources whose values are held, and given to the calculator as its arguments. */
  readonly held: readonly Source[];
  readonly calculator: Calculator;
  /** Why it cannot work, or warnings about its scripts. */
  readonly problems: readonly string[];
}

export type FieldEvent =
  | { readonly kind: 'values'; readonly change: ValuesChanged }
  | { readonly kind: 'relation'; readonly related: EntityId; readonly isAdded: boolean }
  /** Somebody else has raised or ended an alarm of the rule's type. */
  | { readonly kind: 'alarm'; readonly hasEnded: boolean }
  /** The field was saved, or the entity has another owner. */
  | { readonly kind: 'edited' }
  /** The entity has become a member of the field's profile. */
  | { readonly kind: 'joined' }
  | { readonly kind: 'timer' };

export interface Arguments extends FieldScriptInput {
  /** Those with neither a value nor a default. */
  readonly missing: readonly string[];
  readonly isOversize: boolean;
}

/** A field for one entity. */
export interface Place {
  readonly field: Field;
  readonly member: Member;
  readonly terms: Terms;
}

/** One occasion to calculate. */
export interface Calculation<Memory = unknown> extends Place {
  readonly event: FieldEvent;
  /** The field is new for the entity, or has been edited. */
  readonly isStart: boolean;
  /** The arguments that the event has set. */
  readonly changed: readonly string[];
  readonly receivedUs: number;
  readonly arguments: Arguments;
  readonly memory: Memory | undefined;
}

export interface Sample {
  /** Without it, the time of receipt. */
  readonly ts?: number | undefined;
  readonly values: Values;
}

export interface Result {
  readonly samples: readonly Sample[];
  /** In place of the entity itself. */
  readonly targets?: readonly EntityId[];
  /** The fields that it stems from, where the event does not tell of them. */
  readonly stemsFrom?: readonly Uuid[] | undefined;
}

/** Earlier results of the entity's series that no longer hold. */
export interface Removal extends TimeRange {
  readonly key: string;
}

export interface Outcome<Memory = unknown> {
  /** JSON. Unchanged if absent. */
  readonly memory?: Memory | undefined;
  /** Asks for a `timer` event then. A timer that is set for sooner stays. */
  readonly dueAt?: number | undefined;
  readonly result?: Result | undefined;
  readonly removals?: readonly Removal[];
  readonly verdicts?: readonly Verdict[];
  /** Nothing was calculated, so there is no debug event. */
  readonly isIdle?: boolean;
}

/** The logic of one type of field. It writes nothing that could not be repeated. */
export interface Calculator<Memory = unknown> {
  calculate(calculation: Calculation<Memory>): Awaitable<Outcome<Memory>>;
  /** For a type that reads history itself: the results of the start of a range, and where they end. */
  overHistory?(place: Place, range: TimeRange): Promise<{ samples: Sample[]; doneTs: number }>;
}

/** The field's own fault, or that of its values. Trying again would not help. */
export class CalculationError extends Error {}

export class MissingArgumentsError extends CalculationError {}

export const OVERSIZE =
  'Single value size exceeds the maximum allowed limit. The argument will not be used for calculation.';

/** Throws unless each has a value, used or not. */
export function complete(all: Arguments): Arguments {
  if (all.isOversize) throw new CalculationError(OVERSIZE);
  if (all.missing.length > 0)
    throw new MissingArgumentsError(`Required arguments are missing: ${all.missing.join(', ')}`);
  return all;
}

/** Undefined for related entities, of which there may be many. */
export function entityIdOf({ from }: Source, member: Member): Uuid | undefined {
  if (from.role === 'own') return member.entityId.id;
  if (from.role === 'owner') return member.ownerId;
  return from.role === 'named' ? from.entity.id : undefined;
}

/** A receive time is an order, which a corrected clock can leave ahead of the time. */
export function timeOfReceipt(receivedUs: number): number {
  return Math.min(Math.floor(receivedUs / 1000), Date.now());
}
