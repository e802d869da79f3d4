import { type Source, storeOf, type ValuesChanged } from '@thornbill/rules';
import type { Sight } from '@thornbill/telemetry';
import {
  type Calculation,
  entityIdOf,
  type Field,
  type FieldEvent,
  type Outcome,
  type Place,
  timeOfReceipt,
} from '../calculation.js';
import type { StoredValues } from '../stored-values.js';
import {
  HeldArguments,
  isOwnSeries,
  isRolling,
  isSeries,
  type StoredArguments,
} from './held-arguments.js';
import type { Stamp } from './held-value.js';
import { cameLate, loadLatest, loadWindows } from './load-arguments.js';

/** One event for one field and entity. */
export interface Input extends Place {
  readonly event: FieldEvent;
  readonly receivedUs: number;
}

interface Header {
  readonly edition: string;
  readonly basis: string;
  readonly ownerId: string;
  readonly startedUs: number;
  /** Of the last calculation. Each has a higher one, so that its results win over those before. */
  readonly receivedUs: number;
  readonly memory?: unknown;
  readonly dueAt?: number | undefined;
  readonly verifyAt?: number | undefined;
}

export type StoredState = Header & StoredArguments;

/** Other processes hear of a new field a moment later, so an attribute that they write meanwhile is read afterwards. */
const VERIFY_AFTER_MS = 5000;
const NONE: readonly string[] = [];

/** What a field knows of one entity, and how each event changes that. */
export class FieldState {
  /** Whether it must be written before the events so far count as done. */
  isDirty = false;
  /** Whether it holds a value that only the store has too. */
  private isAheadOfWritten = false;
  /** Whether an earlier run may have taken readings that the written state does not tell of. */
  private mayHaveGap = false;
  /** A reading that came after a newer one from that gap. */
  private late: ValuesChanged | undefined;
  private needsStart = false;
  private memoryBytes = 0;
  /** The arguments that a deletion has had read again. */
  private readonly reloaded: string[] = [];

  private constructor(
    private header: { -readonly [Key in keyof Header]: Header[Key] },
    private held: HeldArguments,
    private readonly stored: StoredValues,
  ) {}

  static async open(
    input: Input,
    known: StoredState | undefined,
    stored: StoredValues,
  ): Promise<FieldState> {
    const {
      values = [],
      windows = [],
      ...header
    } = known ?? { edition: '', basis: '', ownerId: '', startedUs: 0, receivedUs: 0 };
    const state = new FieldState(header, new HeldArguments(input, { values, windows }), stored);
    if (header.basis !== input.field.basis) return state;
    const lone = loneSeriesOf(input.field);
    if (lone) await loadLatest(state.held, [lone], input, stored);
    state.mayHaveGap = lone !== null;
    await loadWindows(state.held, input.field.held, input, stored, timeOfReceipt(input.receivedUs));
    return state;
  }

  get json(): StoredState {
    return Object.assign(this.held.stored, this.header);
  }

  get dueAt(): number | undefined {
    const first = Math.min(this.header.dueAt ?? Infinity, this.header.verifyAt ?? Infinity);
    return first < Infinity ? first : undefined;
  }

  /** Roughly what it takes of memory. */
  get bytes(): number {
    return this.held.bytes + this.memoryBytes;
  }

  get valueBytes(): number {
    return this.held.valueBytes;
  }

  get isNew(): boolean {
    return this.header.receivedUs === 0;
  }

  onWritten(): void {
    this.isDirty = this.isAheadOfWritten = false;
  }

  /** Reads from the store what the input needs. Most need nothing, and give no promise. */
  prepare(input: Input): Promise<void> | undefined {
    const { field, member, event, receivedUs } = input;
    const { header } = this;
    if (header.basis !== field.basis || (event.kind === 'joined' && header.startedUs < receivedUs))
      return this.startAnew(input);
    if (header.edition !== field.edition) this.needsStart = true;
    if (header.ownerId !== member.ownerId)
      return this.followOwner(input).then(() => this.prepare(input));
    if (event.kind !== 'values') return undefined;
    const { change } = event;
    if (change.kind === 'seriesDeleted') return this.reload(this.deletedBy(change, input), input);
    return this.mayHaveGap ? this.compareWithGap(change, input) : undefined;
  }

  /** Gives nothing if the input calls for no calculation. */
  take(input: Input, verified: readonly string[] = NONE): Calculation | undefined {
    const { field, member, terms, event } = input;
    const { header, needsStart: isStart } = this;
    const changed = event.kind === 'values' ? this.takeValues(event.change, input) : verified;
    if (!isStart && changed.length === 0 && !this.isForCalculator(input)) return undefined;
    if (isStart) {
      if (changed.length === 0) this.held.countStoredAsTaken();
      Object.assign(header, { edition: field.edition, dueAt: undefined });
      [this.isDirty, this.needsStart] = [true, false];
    }
    const receivedUs = (header.receivedUs = Math.max(input.receivedUs, header.receivedUs) + 1);
    const now = timeOfReceipt(receivedUs);
    const sight = sightAt(receivedUs, input);
    const all = this.held.resolve(field.held, now, timeOfReceipt(header.startedUs), sight);
    return {
      field,
      member,
      terms,
      event,
      isStart,
      changed,
      receivedUs,
      arguments: all,
      memory: header.memory,
    };
  }

  /** For a timer: the attributes that turn out to have changed unheard. */
  async verify(input: Input): Promise<string[]> {
    this.isDirty = true;
    if ((this.header.verifyAt ?? Infinity) > Date.now()) return [];
    this.header.verifyAt = undefined;
    const sources = input.field.held.filter((source) => !isSeries(source));
    const found = await Promise.all(
      sources.map((source) => this.stored.latest(input.member, source)),
    );
    return sources.flatMap((source, index) => {
      const [stored, held] = [found[index], this.held.held(source.name)];
      const isNews =
        stored &&
        stored.ts !== held?.ts &&
        this.held.take(source, stored, stored.value, input.terms) !== 'old';
      return isNews ? source.name : [];
    });
  }

  remember({ memory, dueAt = Infinity }: Outcome, memoryBytes = this.memoryBytes): void {
    this.memoryBytes = memoryBytes;
    const { header } = this;
    if (memory !== undefined) [header.memory, this.isDirty] = [memory, true];
    if (dueAt < (header.dueAt ?? Infinity)) [header.dueAt, this.isDirty] = [Math.ceil(dueAt), true];
  }

  private isForCalculator({ field, member, event }: Input): boolean {
    if (event.kind === 'timer') {
      const isDue = (this.header.dueAt ?? Infinity) <= Date.now();
      if (isDue) this.header.dueAt = undefined;
      return isDue;
    }
    if (event.kind !== 'values') return event.kind === 'relation' || event.kind === 'alarm';
    return field.sources.some(
      (source) => !field.held.includes(source) && isReadBy(source, event.change, member),
    );
  }

  /** Gives the names of the arguments that call for a calculation. */
  private takeValues(change: ValuesChanged, input: Input): string[] {
    if (change.kind === 'seriesDeleted') return this.reloaded.splice(0);
    const { field, member, terms } = input;
    const changed: string[] = [];
    for (const source of field.held) {
      if (change === this.late || !isReadBy(source, change, member)) continue;
      const value = change.values.get(source.key) ?? null;
      const standing = this.held.take(source, change, value, terms);
      const window = this.held.windows.get(source.name);
      const isAdded =
        window !== undefined &&
        value !== null &&
        window.add(change.ts, value, timeOfReceipt(input.receivedUs));
      if (window && isAdded && change.isUnstored) window.hasUnstored = true;
      if (standing === 'old' && !isAdded) {
        // Its replay must find it old too.
        this.isDirty ||= this.isAheadOfWritten;
        continue;
      }
      const isLone = source === loneSeriesOf(field);
      if (isLone) this.mayHaveGap = false;
      if (isLone && !change.isUnstored) this.isAheadOfWritten = true;
      else this.isDirty = true;
      const isHidden =
        isOwnSeries(source) && sightAt(input.receivedUs, input)?.sees(change.ts) === false;
      if (!isHidden && !change.supersededKeys?.includes(source.key)) changed.push(source.name);
    }
    return changed;
  }

  /** Where the store is ahead of a reading, only history tells whether it is late or was just waiting. */
  private compareWithGap(change: ValuesChanged & Stamp, input: Input): Promise<void> | undefined {
    const lone = loneSeriesOf(input.field);
    const latest = lone && isReadBy(lone, change, input.member) && this.held.held(lone.name);
    if (!latest || latest.takenUntil === undefined || latest.ts <= change.ts) return undefined;
    return cameLate(change, latest, lone, input, this.stored).then((isLate) => {
      this.late = isLate ? change : undefined;
    });
  }

  private async startAnew(input: Input): Promise<void> {
    const { field, member, receivedUs } = input;
    const verifyAt = field.held.every(isSeries) ? undefined : Date.now() + VERIFY_AFTER_MS;
    const started = {
      edition: '',
      basis: field.basis,
      ownerId: member.ownerId,
      startedUs: receivedUs,
      verifyAt,
    };
    this.header = { ...started, receivedUs: this.header.receivedUs };
    this.held = new HeldArguments(input);
    this.needsStart = true;
    await this.load(field.held, input);
  }

  private async followOwner(input: Input): Promise<void> {
    const isOwners = ({ from }: Source): boolean => from.role === 'owner';
    const sources = input.field.held.filter(isOwners);
    this.header.ownerId = input.member.ownerId;
    this.isDirty = true;
    this.needsStart ||= input.field.sources.some(isOwners);
    this.forget(sources);
    await this.load(sources, input);
  }

  private async reload(sources: readonly Source[], input: Input): Promise<void> {
    if (sources.length === 0) return;
    this.forget(sources);
    await this.load(sources, input);
    this.held.countStoredAsTaken();
    this.reloaded.push(...sources.map(({ name }) => name));
    this.isDirty = true;
  }

  private deletedBy(
    change: ValuesChanged & { kind: 'seriesDeleted' },
    { field, member }: Input,
  ): Source[] {
    return field.held.filter((source) => {
      const held = this.held.held(source.name);
      const isCovered =
        held &&
        held.receivedUs <= change.receivedUs &&
        held.ts >= change.startTs &&
        held.ts < change.endTs;
      return isReadBy(source, change, member) && (isRolling(source) || isCovered);
    });
  }

  private forget(sources: readonly Source[]): void {
    for (const { name } of sources) this.held.forget(name);
  }

  private async load(sources: readonly Source[], input: Input): Promise<void> {
    await loadLatest(this.held, sources, input, this.stored);
    await loadWindows(this.held, sources, input, this.stored, timeOfReceipt(input.receivedUs));
  }
}

/** Whether the change is of a value that the source stands for. Of related entities, the caller knows that. */
export function isReadBy(source: Source, change: ValuesChanged, member: Place['member']): boolean {
  if (source.store !== storeOf(change)) return false;
  const hasKey =
    change.kind === 'seriesDeleted'
      ? change.keys.includes(source.key)
      : change.values.has(source.key);
  if (!hasKey) return false;
  const isOwn = change.entityId.id === member.entityId.id;
  return source.from.role === 'related'
    ? !isOwn
    : entityIdOf(source, member) === change.entityId.id;
}

/** A result that the customer will see must not stem from another's readings. An alarm is always the present customer's. */
function sightAt(receivedUs: number, { field, member: { sight } }: Place): Sight | undefined {
  const isSeen = field.definition.type === 'ALARM' || sight?.sees(timeOfReceipt(receivedUs));
  return isSeen ? sight : undefined;
}

const loneSeries = new WeakMap<Field, Source | null>();

/**
 * A field's only series, if it has just one. Its readings need no write of the state: the store has
 * the latest, and no other series could be paired with the wrong one of them in a replay.
 */
function loneSeriesOf(field: Field): Source | null {
  let lone = loneSeries.get(field);
  if (lone === undefined) {
    const [first, ...others] = field.held.filter(isSeries);
    loneSeries.set(
      field,
      (lone = first && others.length === 0 && !isRolling(first) ? first : null),
    );
  }
  return lone;
}
