import type { Members } from '../../json.js';
import type { Input, Key, KeyType } from '../../source.js';
import type { Context, Draft } from '../context.js';
import { bodyIf, called, withContext } from '../functions.js';
import { at, ifAny, ifTrue, integer, lookUp, number, objects, text } from '../read.js';
import { dataSources } from '../sources.js';
import { words } from '../words.js';

/** By a key's setting, or by the word in a type's name. */
const INPUT_TYPES: Record<string, Input['type']> = {
  double: 'number',
  integer: 'integer',
  boolean: 'boolean',
  booleanCheckbox: 'boolean',
  booleanSwitch: 'boolean',
  select: 'choice',
  radio: 'choice',
  date: 'date',
  dateTime: 'dateTime',
  time: 'time',
  color: 'color',
  json: 'json',
  JSON: 'json',
  image: 'image',
};

function limitsOf({ minValue, maxValue }: Members): Pick<Input, 'min' | 'max'> {
  return { min: number(minValue), max: number(maxValue) };
}

/** Its type's name, such as `update_shared_integer_attribute`, says what it edits. */
export function singleInput(context: Context): Draft {
  const { typeName, settings } = context;
  const holds = typeName.split('_').at(-2);
  const type = storageOf(context);
  const form = { type: 'form', title: words(settings.widgetTitle) } as const;
  if (holds === 'location') {
    const coordinate = (name: unknown, label: unknown, usual: string, max: number): Key => ({
      name: text(name) ?? usual.toLowerCase(),
      type,
      label: words(label) ?? usual,
      input: { type: 'number', min: -max, max },
    });
    const keys = [
      coordinate(settings.latKeyName, settings.latLabel, 'Latitude', 90),
      coordinate(settings.lngKeyName, settings.lngLabel, 'Longitude', 180),
    ];
    return { ...form, ...dataSources(context), keys };
  }
  const hasTime = holds === 'date' && settings.showTimeInput !== false;
  const input: Input = {
    type: hasTime ? 'dateTime' : (lookUp(INPUT_TYPES, holds) ?? 'text'),
    required: ifTrue(settings.isRequired ?? settings.attributeRequired),
    ...limitsOf(settings),
  };
  const label = words(settings.labelValue)?.trim();
  return {
    ...form,
    ...dataSources(context, (key) => ({ ...key, type, label: label ?? key.label, input })),
  };
}

function storageOf({ typeName, settings }: Context): KeyType {
  if (typeName.endsWith('timeseries') || settings.widgetMode === 'TIME_SERIES') return 'timeseries';
  const isShared = typeName.includes('_shared_') || settings.attributeScope === 'SHARED_SCOPE';
  return isShared ? 'shared' : 'server';
}

export function multipleInput(context: Context): Draft {
  const { settings } = context;
  return {
    type: 'form',
    ...dataSources(context, (key, stored) => fieldOf(key, at(stored, 'settings'), context)),
    title: words(settings.widgetTitle),
    columns:
      settings.fieldsAlignment === 'column' ? 1 : (integer(settings.fieldsInRow, 1, 12) ?? 2),
  };
}

function fieldOf(key: Key, own: Members, { settings, omit }: Context): Key {
  const stored = own.dataKeyType ?? (settings.attributesShared === true ? 'shared' : 'server');
  const shown = withContext(bodyIf(own.useGetValueFunction, own.getValueFunctionBody, omit));
  const saved = withContext(bodyIf(own.useSetValueFunction, own.setValueFunctionBody, omit));
  const needsOrigin = saved?.includes('originValue');
  if (needsOrigin) omit('A function that converts an entry does not get the earlier value.');
  const choices = objects(own.selectOptions).map(({ value, label }) => ({
    value: text(value) ?? number(value)?.toString() ?? '',
    label: words(label),
  }));
  const type =
    lookUp(INPUT_TYPES, own.dataKeyValueType) ?? (own.inputTypeNumber === true ? 'number' : 'text');
  return {
    ...key,
    type: stored === 'shared' || stored === 'timeseries' ? stored : 'server',
    role: own.dataKeyHidden === true ? 'hidden' : undefined,
    transform:
      key.transform && shown
        ? `value = ${called(key.transform)};\nreturn ${called(shown)};`
        : (shown ?? key.transform),
    input: {
      type,
      required: ifTrue(own.required),
      readOnly: ifTrue((own.isEditable ?? 'editable') !== 'editable' || own.readOnly === true),
      ...limitsOf(own),
      choices: type === 'choice' ? ifAny(choices) : undefined,
      enabledBy: text(own.disabledOnDataKey),
      convert: saved && needsOrigin ? `return ${called(saved, 'originValue')};` : saved,
    },
  };
}
