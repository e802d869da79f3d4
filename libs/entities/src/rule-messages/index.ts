import { Feature } from '../common/feature.js';
import { RuleMessages } from './rule-messages.js';

export * from './rule-messages.js';

export const ruleMessagesFeature = new Feature({
  services: [RuleMessages],
});
