import type { Alarm } from '@thornbill/entities';
import { type RuleMessage, stringifyJson, type Uuid } from '@thornbill/model';
import {
  FALSE,
  type NodeBehaviour,
  type NodeContext,
  type Origin,
  type Outcome,
  routeTo,
} from '@thornbill/rule-engine';
import { z } from 'zod';
import { Once } from '../common/applied.js';
import { Entities } from '../common/entities.js';
import { NodeScript, scriptLangField } from '../common/node-script.js';
import { jsField, tbelField, textField } from '../configuration-fields.js';
import { alarmMessage, Alarms, alarmText } from './alarms.js';

export const alarmConfiguration = z.object({
  alarmType: textField,
  scriptLang: scriptLangField,
  alarmDetailsBuildJs: jsField,
  alarmDetailsBuildTbel: tbelField,
});

const KEEP_DETAILS =
  'var details = {};\nif (metadata.prevAlarmDetails != null) {\n  details = JSON.parse(metadata.prevAlarmDetails);\n}\nreturn details;';

export const ALARM_DEFAULTS = {
  alarmType: 'General Alarm',
  scriptLang: 'TBEL',
  alarmDetailsBuildJs: KEEP_DETAILS,
  alarmDetailsBuildTbel: KEEP_DETAILS,
};

const ANNOUNCED_AS = {
  Created: 'ENTITY_CREATED',
  Updated: 'ENTITY_UPDATED',
  Cleared: 'ALARM_CLEAR',
};

export interface Changed {
  readonly alarm: Alarm;
  readonly change: keyof typeof ANNOUNCED_AS;
}

/** A node that changes an alarm, with details from a script, and passes the alarm on. */
export abstract class AlarmNode implements NodeBehaviour {
  protected readonly alarms: Alarms;
  private readonly script: NodeScript;
  private readonly entities: Entities;
  private readonly once: Once<readonly [Changed['change'], Uuid]>;

  constructor(
    settings: z.output<typeof alarmConfiguration>,
    protected readonly context: NodeContext,
  ) {
    const { scriptLang, alarmDetailsBuildJs, alarmDetailsBuildTbel } = settings;
    this.script = new NodeScript(
      {
        scriptLang,
        jsScript: alarmDetailsBuildJs || KEEP_DETAILS,
        tbelScript: alarmDetailsBuildTbel || KEEP_DETAILS,
      },
      context,
    );
    this.alarms = new Alarms(context);
    this.entities = new Entities(context);
    this.once = new Once(context);
  }

  start(): Promise<void> {
    return this.script.compile();
  }

  async onMessage(message: RuleMessage, origin: Origin): Promise<Outcome> {
    let changed: Changed | undefined;
    const result = await this.once.apply(message, origin, async () => {
      changed = await this.change(message);
      if (changed)
        await this.entities.announce(
          message,
          ANNOUNCED_AS[changed.change],
          alarmText(changed.alarm),
        );
      return { result: changed && ([changed.change, changed.alarm.id] as const) };
    });
    const alarm = result && (changed?.alarm ?? (await this.alarms.find(result[1])));
    return alarm ? routeTo(result[0], alarmMessage(message, alarm, result[0])) : FALSE;
  }

  protected abstract change(message: RuleMessage): Promise<Changed | undefined>;

  protected async detailsFor(message: RuleMessage, known: Alarm | null): Promise<unknown> {
    const previous = known?.details
      ? { prevAlarmDetails: JSON.stringify(known.details) }
      : undefined;
    const input = { ...message, metadata: { ...message.metadata, ...previous } };
    return JSON.parse(await this.script.run(input, stringifyJson));
  }
}
