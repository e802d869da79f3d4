// How a control reads its value, and what it sends.
import type { Command } from '../action.js';
import type { Members } from '../json.js';
import type { Key } from '../source.js';
import type { Widget } from '../widget.js';
import type { Context } from './context.js';
import type { Report } from './report.js';
import { bodyIf, bodyOf, called } from './functions.js';
import { at, ifAny, ifTrue, integer, jsonText, lookUp, number, text, texts } from './read.js';
import { SCOPES } from './sources.js';

export type Reading = Partial<
  Pick<
    Widget<'switch'>,
    'keys' | 'readMethod' | 'parse' | 'initial' | 'onWhen' | 'severities' | 'alarmTypes'
  >
>;

/** These change nothing, and are not worth starting the sandbox for. */
const STOCK_BODIES = ['return data ? true : false;', 'return value;'];

function ownBody(json: unknown, omit: Report): string | undefined {
  const body = bodyOf(json, omit);
  return body && !STOCK_BODIES.includes(body.trim()) ? body : undefined;
}

/** ThingsBoard parses a reading that is JSON before its function gets it. */
function onParsed(body: string, after = ''): string {
  return `try { if (typeof data === 'string') data = JSON.parse(data); } catch (notJson) {}
return ${called(body, 'data', 'data')}${after};`;
}

function initialOf(json: unknown): boolean | number | undefined {
  return typeof json === 'boolean' ? json : number(json);
}

export function rpcOf(method: string, { requestTimeout, requestPersistent }: Members): Command {
  return {
    method,
    twoWay: false,
    persistent: ifTrue(requestPersistent),
    timeoutMs: integer(requestTimeout, 0, 2 ** 31 - 1) || undefined,
  };
}

/** Of the controls from before 3.6. */
export function legacyReading({ settings, omit }: Context, how: unknown, key: unknown): Reading {
  const body = ownBody(settings.parseValueFunction, omit);
  const reading = { parse: body && onParsed(body), initial: initialOf(settings.initialValue) };
  if (how === 'attribute' || how === 'timeseries')
    return { ...reading, keys: [{ name: text(key) ?? 'value', type: how }] };
  if (how === 'none') return reading;
  return { ...reading, readMethod: text(settings.getValueMethod) ?? 'getValue' };
}

export function legacyCommand({ settings, omit }: Context): Command {
  return {
    ...rpcOf(text(settings.setValueMethod) ?? 'setValue', settings),
    convert: ownBody(settings.convertValueFunction, omit),
  };
}

/** Of a control's `initialState`. An on-off control compares what it reads with a set value. */
export function readingOf({ settings, omit }: Context, holds: 'boolean' | 'number'): Reading {
  const stored = at(settings, 'initialState');
  const { type, dataToValueFunction, compareToValue = true } = at(stored, 'dataToValue');
  const body = bodyIf(type === 'FUNCTION', dataToValueFunction, omit);
  const isOnOff = holds === 'boolean';
  const isCompared = isOnOff && !body && compareToValue !== true;
  return {
    ...originOf(stored, omit),
    initial: initialOf(stored.defaultValue),
    parse: body && onParsed(body, isOnOff ? ` === ${jsonText(compareToValue)}` : ''),
    onWhen: isCompared ? (text(compareToValue) ?? jsonText(compareToValue)) : undefined,
  };
}

function originOf(stored: Members, omit: Report): Reading {
  const named = ({ key }: Members, type: Key['type']): Reading => ({
    keys: [{ name: text(key) ?? 'state', type }],
  });
  switch (stored.action ?? 'EXECUTE_RPC') {
    case 'EXECUTE_RPC':
      return { readMethod: text(at(stored, 'executeRpc').method) ?? 'getState' };
    case 'GET_ATTRIBUTE': {
      const attribute = at(stored, 'getAttribute');
      return named(attribute, lookUp(SCOPES, attribute.scope) ?? 'attribute');
    }
    case 'GET_TIME_SERIES':
      return named(at(stored, 'getTimeSeries'), 'timeseries');
    case 'GET_ALARM_STATUS': {
      const { severityList, typeList } = at(stored, 'getAlarmStatus');
      return {
        keys: [{ name: 'alarms', type: 'alarmCount' }],
        severities: ifAny(texts(severityList)),
        alarmTypes: ifAny(texts(typeList)),
      };
    }
    case 'DO_NOTHING':
      return {};
    default:
      omit('It does not follow the dashboard’s state.');
      return {};
  }
}

/** Of the actions of 3.6 and later. */
export function commandOf(stored: Members, omit: Report): Command {
  const { type, constantValue, valueToDataFunction } = at(stored, 'valueToData');
  const sent = type === 'CONSTANT' ? constantValue : null;
  return {
    ...destinationOf(stored),
    sends: type === 'CONSTANT' || type === 'NONE' ? jsonText(sent) : undefined,
    convert: bodyIf(type === 'FUNCTION', valueToDataFunction, omit),
  };
}

function destinationOf(stored: Members): Command {
  if (stored.action === 'SET_ATTRIBUTE') {
    const { key, scope } = at(stored, 'setAttribute');
    return { target: scope === 'SHARED_SCOPE' ? 'shared' : 'server', saveAs: text(key) ?? 'state' };
  }
  if (stored.action === 'ADD_TIME_SERIES')
    return { target: 'timeseries', saveAs: text(at(stored, 'putTimeSeries').key) ?? 'state' };
  const rpc = at(stored, 'executeRpc');
  return rpcOf(text(rpc.method) ?? 'setState', rpc);
}
