import { z } from 'zod';
import { checkStorable } from '../rest/input-pipe.js';
import { orElse } from '../rest/schemas.js';
import { type CommandKind, SOCKET_COMMANDS } from './commands.js';

export interface Command {
  readonly type: string;
  readonly cmdId: number;
  readonly kind: CommandKind;
  readonly fields: Readonly<Record<string, unknown>>;
}

export interface Envelope {
  readonly token?: string | undefined;
  readonly commands: readonly Command[];
}

/** The arrays of the older endpoint, in the order in which they run. */
const ARRAY_TYPES = {
  attrSubCmds: 'ATTRIBUTES',
  tsSubCmds: 'TIMESERIES',
  historyCmds: 'TIMESERIES_HISTORY',
  entityDataCmds: 'ENTITY_DATA',
  entityDataUnsubscribeCmds: 'ENTITY_DATA_UNSUBSCRIBE',
  alarmDataCmds: 'ALARM_DATA',
  alarmDataUnsubscribeCmds: 'ALARM_DATA_UNSUBSCRIBE',
  entityCountCmds: 'ENTITY_COUNT',
  entityCountUnsubscribeCmds: 'ENTITY_COUNT_UNSUBSCRIBE',
  alarmCountCmds: 'ALARM_COUNT',
  alarmCountUnsubscribeCmds: 'ALARM_COUNT_UNSUBSCRIBE',
};

/** The older endpoint for notifications takes one command of each kind. */
const INBOX_TYPES = {
  unreadSubCmd: 'NOTIFICATIONS',
  unreadCountSubCmd: 'NOTIFICATIONS_COUNT',
  markAsReadCmd: 'MARK_NOTIFICATIONS_AS_READ',
  markAllAsReadCmd: 'MARK_ALL_NOTIFICATIONS_AS_READ',
  unsubCmd: 'NOTIFICATIONS_UNSUBSCRIBE',
};

const cmdId = orElse(z.coerce.number().int(), 0);
const given = z.looseObject({ cmdId, type: z.string().nullish() });
const commands = orElse(z.array(given), []);

const typed = z.strictObject({
  authCmd: z
    .strictObject({ cmdId, token: z.string().nullish(), apiKey: z.string().nullish() })
    .nullish(),
  cmds: commands,
});
const single = given.nullish().transform((command) => (command ? [command] : []));

/** Each endpoint's reader of messages. It throws on one that is to be refused whole. */
export const ENDPOINTS: ReadonlyMap<string, (text: string) => Envelope> = new Map([
  [
    '/api/ws',
    (text): Envelope => {
      const { authCmd, cmds } = typed.parse(parse(text));
      return {
        token: authCmd?.token ?? authCmd?.apiKey ?? undefined,
        commands: cmds.map((each) => commandOf(each.type ?? '', each)),
      };
    },
  ],
  ['/api/ws/plugins/telemetry', byMember(ARRAY_TYPES, commands)],
  ['/api/ws/plugins/notifications', byMember(INBOX_TYPES, single)],
]);

/** For an endpoint on which the member that holds a command gives its type. */
function byMember(
  types: Readonly<Record<string, string>>,
  member: z.ZodType<z.output<typeof given>[]>,
): (text: string) => Envelope {
  const schema = z.strictObject(
    Object.fromEntries(Object.keys(types).map((name) => [name, member])),
  );
  return (text) => {
    const members = schema.parse(parse(text));
    return {
      commands: Object.entries(types).flatMap(([name, type]) =>
        (members[name] ?? []).map((each) => commandOf(type, each)),
      ),
    };
  };
}

function parse(text: string): unknown {
  const json: unknown = JSON.parse(text);
  checkStorable(json, 0);
  return json;
}

function commandOf(
  type: string,
  { cmdId: id, type: _, ...fields }: z.output<typeof given>,
): Command {
  const kind = SOCKET_COMMANDS.get(type);
  if (kind === undefined || Object.keys(fields).some((field) => !kind.fields.has(field)))
    throw new Error('Unknown command or field');
  return { type, cmdId: id, kind, fields };
}
