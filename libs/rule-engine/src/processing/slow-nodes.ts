import type { HeldLanes } from '@thornbill/entity-state';
import type { RuleMessage, Uuid } from '@thornbill/model';
import type { Branch } from '../delivery.js';
import { slowLane } from './lanes.js';

/** So many of one originator's messages that wait for the database at one node are a backlog of its own. */
const CROWD = 100;

/** Keeps a slow node from filling a partition's memory: what it cannot take yet waits in the held table. */
export class SlowNodes {
  /** Nodes at which something waits long for another system. */
  private hanging: ReadonlySet<Uuid | undefined> = new Set();

  constructor(private readonly held: Pick<HeldLanes, 'isEmpty' | 'has'>) {}

  get isQuiet(): boolean {
    return this.hanging.size === 0 && this.held.isEmpty;
  }

  laneBefore(nodeId: Uuid, { originator }: RuleMessage): string | undefined {
    const lane = slowLane(nodeId, originator.id);
    return this.hanging.has(nodeId) || this.held.has(lane) ? lane : undefined;
  }

  /**
   * Takes all the branches that are slow just now. Of those that wait for the database it gives only
   * crowds: holding the others would give a slow database more to write.
   */
  toPark(slow: readonly Branch[]): Branch[] {
    const hanging = slow.filter(({ waitsFor }) => waitsFor === 'others');
    this.hanging = new Set(hanging.map(({ nodeId }) => nodeId));
    const crowds = new Map<string, Branch[]>();
    for (const branch of slow.filter(({ waitsFor }) => waitsFor === 'queries')) {
      const lane = slowLane(branch.nodeId as Uuid, branch.message.originator.id);
      const crowd = crowds.get(lane) ?? [];
      if (crowd.push(branch) === 1) crowds.set(lane, crowd);
    }
    return [...hanging, ...[...crowds.values()].filter(({ length }) => length >= CROWD).flat()];
  }
}
