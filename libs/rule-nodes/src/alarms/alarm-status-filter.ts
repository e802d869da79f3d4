import { ALARM_STATUSES } from '@thornbill/entities';
import type { RuleMessage } from '@thornbill/model';
import { FALSE, type Outcome, RuleNode, TRUE } from '@thornbill/rule-engine';
import { z } from 'zod';
import { EntityNode } from '../common/entity-node.js';
import { Alarms } from './alarms.js';

const configuration = z.object({
  alarmStatusList: z.array(z.enum(ALARM_STATUSES)).describe('The statuses that give `True`.'),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.filter.TbCheckAlarmStatusNode',
  name: 'alarm status filter',
  category: 'FILTER',
  description: 'Tests the stored status of the alarm in the body.',
  labels: ['True', 'False'],
  configuration,
  defaults: { alarmStatusList: ['ACTIVE_ACK', 'ACTIVE_UNACK'] },
})
export class AlarmStatusFilter extends EntityNode<typeof configuration> {
  private readonly alarms = new Alarms(this.context);

  async onMessage(message: RuleMessage): Promise<Outcome> {
    const { status } = await this.alarms.inBody(message);
    return this.settings.alarmStatusList.includes(status) ? TRUE : FALSE;
  }
}
