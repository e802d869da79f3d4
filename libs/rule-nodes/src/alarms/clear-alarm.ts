import type { AlarmDraft } from '@thornbill/entities';
import type { RuleMessage } from '@thornbill/model';
import { type NodeContext, RuleNode } from '@thornbill/rule-engine';
import type { z } from 'zod';
import { expand } from '../common/patterns.js';
import {
  ALARM_DEFAULTS,
  alarmConfiguration,
  AlarmNode,
  type AlarmWrite,
  checkDetailsScript,
} from './alarm-node.js';

@RuleNode({
  type: 'org.thingsboard.rule.engine.action.TbClearAlarmNode',
  name: 'clear alarm',
  category: 'ACTION',
  description:
    "Clears the originator's active alarm of a type, or the originator if that is an alarm.",
  labels: ['Cleared', 'False'],
  configuration: alarmConfiguration,
  check: checkDetailsScript,
  defaults: ALARM_DEFAULTS,
})
export class ClearAlarm extends AlarmNode {
  protected readonly raises = false;

  constructor(
    private readonly settings: z.output<typeof alarmConfiguration>,
    context: NodeContext,
  ) {
    super(settings, context);
  }

  protected subjectOf(message: RuleMessage): Pick<AlarmDraft, 'originator' | 'type'> {
    const { originator } = message;
    const isAlarm = originator.entityType === 'ALARM';
    return { originator, type: isAlarm ? '' : expand(this.settings.alarmType, message) };
  }

  protected async plan(message: RuleMessage, isLate: boolean): Promise<AlarmWrite | undefined> {
    if (isLate) return undefined;
    const { originator, type } = this.subjectOf(message);
    const found = await (originator.entityType === 'ALARM'
      ? this.alarms.find(originator.id)
      : this.alarms.active(originator, type));
    if (found === null || found.cleared) return undefined;
    const details = await this.detailsFor(message, found);
    return async (transaction) => {
      const alarm = await this.alarms.clear(transaction, found, details);
      return alarm ? { alarm, change: 'Cleared' } : undefined;
    };
  }
}
