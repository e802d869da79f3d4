import type { RuleMessage } from '@thornbill/model';
import type { NodeBehaviour, NodeContext, Origin, Outcome, WaitsFor } from '@thornbill/rule-engine';
import type { z } from 'zod';
import { Entities } from './entities.js';

/** A node that works on its tenant's entities. */
export abstract class EntityNode<Schema extends z.ZodType = z.ZodUnknown> implements NodeBehaviour {
  protected readonly entities: Entities;

  constructor(
    protected readonly settings: z.output<Schema>,
    protected readonly context: NodeContext,
  ) {
    this.entities = new Entities(context);
  }

  get waitsFor(): WaitsFor {
    return 'queries';
  }

  abstract onMessage(message: RuleMessage, origin: Origin): Outcome | Promise<Outcome>;
}
