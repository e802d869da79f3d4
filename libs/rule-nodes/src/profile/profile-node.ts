import { ProfileRules, type Rules } from '@thornbill/entities';
import type { RuleMessage, Uuid } from '@thornbill/model';
import type { Origin, Outcome } from '@thornbill/rule-engine';
import { EntityNode } from '../common/entity-node.js';

/** A node that acts by the rules of the originating device's profile. */
export abstract class ProfileNode extends EntityNode {
  protected readonly profiles = this.context.use(ProfileRules);
  private readonly loading = new Map<Uuid, Promise<Rules | null>>();

  /**
   * Synchronous once the rules are cached. A device that is gone has no rules, and its message
   * goes on: it may have been given to another tenant, who gets its readings.
   */
  protected byRules(message: RuleMessage, origin: Origin): Outcome | Promise<Outcome> {
    const { id } = message.originator;
    // Messages that wait for a load must not be overtaken.
    let load = this.loading.get(id);
    if (load === undefined) {
      const rules = this.profiles.peek(this.context.scope, id);
      if (rules !== undefined) return this.apply(rules, message, origin);
      load = this.profiles.load(this.context.scope, id).finally(() => this.loading.delete(id));
      this.loading.set(id, load);
    }
    const none = { tenantId: this.context.tenantId, edition: '', alarms: [], model: undefined };
    return load.then((rules) => this.apply(rules ?? none, message, origin));
  }

  protected abstract apply(
    rules: Rules,
    message: RuleMessage,
    origin: Origin,
  ): Outcome | Promise<Outcome>;
}
