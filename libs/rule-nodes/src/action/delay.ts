import type { RuleMessage } from '@thornbill/model';
import {
  failure,
  type NodeBehaviour,
  type Outcome,
  RuleNode,
  SUCCESS,
} from '@thornbill/rule-engine';
import { z } from 'zod';
import { expand } from '../common/patterns.js';
import { booleanField, integerField, textField } from '../configuration-fields.js';

const MAX_SECONDS = 365 * 86_400;

const configuration = z.object({
  periodInSeconds: integerField.describe('How long to hold each message, up to a year.'),
  useMetadataPeriodInSecondsPatterns: booleanField.describe(
    'Takes the period from `periodInSecondsPattern` instead.',
  ),
  periodInSecondsPattern: textField.describe('A pattern that gives the period in seconds.'),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.delay.TbMsgDelayNode',
  name: 'delay',
  category: 'ACTION',
  description: 'Holds each message in the database for a time.',
  labels: SUCCESS.labels,
  configuration,
  harmless: { maxPendingMsgs: 1000 },
  defaults: {
    periodInSeconds: 60,
    maxPendingMsgs: 1000,
    useMetadataPeriodInSecondsPatterns: false,
  },
})
export class Delay implements NodeBehaviour {
  constructor(private readonly settings: z.output<typeof configuration>) {}

  onMessage(message: RuleMessage): Outcome {
    const { periodInSeconds, useMetadataPeriodInSecondsPatterns, periodInSecondsPattern } =
      this.settings;
    const period = useMetadataPeriodInSecondsPatterns
      ? expand(periodInSecondsPattern, message)
      : String(periodInSeconds);
    if (!/^\d+$/.test(period) || Number(period) > MAX_SECONDS) {
      return failure(
        new Error(`The delay ${JSON.stringify(period)} is not a number of seconds up to a year`),
      );
    }
    return { ...SUCCESS, via: { kind: 'hold', dueAt: Date.now() + Number(period) * 1000 } };
  }
}
