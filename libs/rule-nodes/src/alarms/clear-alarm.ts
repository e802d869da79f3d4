import type { RuleMessage } from '@thornbill/model';
import { type NodeContext, RuleNode } from '@thornbill/rule-engine';
import type { z } from 'zod';
import { expand } from '../common/patterns.js';
import { ALARM_DEFAULTS, alarmConfiguration, AlarmNode, type Changed } from './alarm-node.js';

@RuleNode({
  type: 'org.thingsboard.rule.engine.action.TbClearAlarmNode',
  name: 'clear alarm',
  category: 'ACTION',
  description:
    "Clears the originator's active alarm of a type, or the originator if that is an alarm.",
  labels: ['Cleared', 'False'],
  configuration: alarmConfiguration,
  defaults: ALARM_DEFAULTS,
})
export class ClearAlarm extends AlarmNode {
  constructor(
    private readonly settings: z.output<typeof alarmConfiguration>,
    context: NodeContext,
  ) {
    super(settings, context);
  }

  protected async change(message: RuleMessage): Promise<Changed | undefined> {
    const { originator } = message;
    const found = await (originator.entityType === 'ALARM'
      ? this.alarms.find(originator.id)
      : this.alarms.active(originator, expand(this.settings.alarmType, message)));
    if (found === null || found.cleared) return undefined;
    const alarm = await this.alarms.clear(found, await this.detailsFor(message, found));
    return alarm ? { alarm, change: 'Cleared' } : undefined;
  }
}
