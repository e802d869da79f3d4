// The way by which a viewer came to a state. It stands in the address as ThingsBoard writes it, so that its links work.
import {
  type Action,
  type EntityRef,
  entityRef,
  type Members,
  membersOf,
} from '@thornbill/dashboards';

export interface Step {
  /** Of a state. Without one, the first. */
  readonly id?: string | undefined;
  /** `entityId` is the state's entity, and `<parameter>.entityId` one that was stored under a name. */
  readonly params: Members;
}

export type Trail = readonly Step[];

const START: Step = { params: {} };
const MAX_STEPS = 20;

/** A text that is no trail is taken as a state's id. */
export function trailOf(text: string | null): Trail {
  if (!text) return [START];
  try {
    const bytes = Uint8Array.from(atob(text.replaceAll(' ', '+')), (each) => each.charCodeAt(0));
    const steps = (JSON.parse(new TextDecoder().decode(bytes)) as unknown[]).map(membersOf);
    return steps.slice(-MAX_STEPS).map(({ id, params }) => ({
      id: typeof id === 'string' ? id : undefined,
      params: membersOf(params),
    }));
  } catch {
    return [{ ...START, id: text }];
  }
}

export const lastOf = (trail: Trail): Step => trail.at(-1) ?? START;

export function entityOf({ params }: Step, parameter?: string): EntityRef | undefined {
  return entityRef.safeParse(membersOf(parameter ? params[parameter] : params).entityId).data;
}

/** `firstId` is that of the dashboard's first state. Opening a state that the trail holds goes back to it. */
export function follow(
  trail: Trail,
  { state, passesEntity, parameter, replaces }: Action,
  entity: EntityRef | undefined,
  firstId: string,
): Trail {
  const last = lastOf(trail);
  const passed = passesEntity && entity && { entityId: entity };
  const params = { ...last.params, ...(passed && parameter ? { [parameter]: passed } : passed) };
  const id = state ?? last.id ?? firstId;
  const earlier = trail.findIndex((step) => (step.id ?? firstId) === id);
  const kept = trail.slice(
    0,
    replaces || state === undefined ? -1 : earlier < 0 ? undefined : earlier,
  );
  return [...kept, { id, params }].slice(-MAX_STEPS);
}
