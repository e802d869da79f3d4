import { DeviceTasks } from '@thornbill/entities';
import { STATE_EVENTS } from '@thornbill/messages';
import { BadInputError, eventTimeOf, type RuleMessage } from '@thornbill/model';
import { type Outcome, routeTo, RuleNode, SUCCESS } from '@thornbill/rule-engine';
import { RateLimits, whenDone } from '@thornbill/runtime';
import { z } from 'zod';
import { EntityNode } from '../common/entity-node.js';

const RATES_PER_DEVICE = '1:1,30:60,60:3600';
const RATE_LIMITED = 'Rate limited';

const configuration = z.object({
  event: z.enum(STATE_EVENTS).describe('What to report about the device.'),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.action.TbDeviceStateNode',
  name: 'device state',
  category: 'ACTION',
  description:
    'Reports that the originator, a device, connected, disconnected, was active or turned inactive.',
  labels: ['Success', RATE_LIMITED],
  configuration,
  defaults: { event: 'ACTIVITY_EVENT' },
})
export class DeviceStateNode extends EntityNode<typeof configuration> {
  private readonly tasks = this.context.use(DeviceTasks);
  private readonly limits = new RateLimits();

  async onMessage(message: RuleMessage): Promise<Outcome> {
    const { entityType, id } = message.originator;
    if (entityType !== 'DEVICE')
      throw new BadInputError('Message originator is not a device entity!');
    if (!this.limits.tryTake(id, RATES_PER_DEVICE)) return routeTo(RATE_LIMITED);
    // A time in the future would make the device deaf to all that happens until then.
    const at = Math.min(eventTimeOf(message), Date.now());
    const task = { kind: 'stateReport', event: this.settings.event, at } as const;
    await whenDone((done) => this.tasks.send(this.context.tenantId, id, task, done));
    return SUCCESS;
  }
}
