import type { NodeClass } from '@thornbill/rule-engine';
import { SaveAttributes } from './action/save-attributes.js';
import { SaveTimeSeries } from './action/save-time-series.js';
import { MessageTypeSwitch } from './filter/message-type-switch.js';

export const RULE_NODES: readonly NodeClass[] = [MessageTypeSwitch, SaveTimeSeries, SaveAttributes];
