import type { Command } from '../../action.js';
import { chosen, hue } from '../colors.js';
import { commandOf, legacyCommand, legacyReading, readingOf, rpcOf } from '../commands.js';
import type { Context, Draft } from '../context.js';
import { at, jsonText, number, text } from '../read.js';
import { dataSources, decimalsOf, targetOf, unitOf } from '../sources.js';
import { words } from '../words.js';

function control(context: Context): { alias?: string; caption?: string } {
  const { settings, omit } = context;
  if ((at(settings, 'disabledState').action ?? 'DO_NOTHING') !== 'DO_NOTHING')
    omit('The condition that disabled it is left out.');
  const label = settings.showLabel === false ? undefined : words(settings.label);
  return { alias: targetOf(context), caption: words(settings.title) ?? label };
}

export function legacySwitch(context: Context): Draft {
  const { retrieveValueMethod, valueKey } = context.settings;
  return {
    type: 'switch',
    ...control(context),
    ...legacyReading(context, retrieveValueMethod, valueKey),
    ...legacyCommand(context),
  };
}

export function onOffSwitch(context: Context): Draft {
  const { settings, omit } = context;
  const on = commandOf(at(settings.onUpdateState ?? settings.checkState), omit);
  const off = commandOf(at(settings.offUpdateState ?? settings.uncheckState), omit);
  const plain: Command = { ...on, sends: undefined };
  const isOneCommand =
    (on.sends ?? 'true') === 'true' &&
    (off.sends ?? 'false') === 'false' &&
    jsonText(plain) === jsonText({ ...off, sends: undefined });
  const checked = at(settings, 'checkedAppearance');
  return {
    type: 'switch',
    ...control(context),
    ...readingOf(context, 'boolean'),
    ...(isOneCommand ? plain : { ...on, off }),
    onLabel: words(settings.showOnLabel === true ? settings.onLabel : checked.label),
    offLabel: words(
      settings.showOffLabel === true
        ? settings.offLabel
        : at(settings, 'uncheckedAppearance').label,
    ),
    color: chosen(settings.switchColorOn ?? settings.mainColorOn ?? checked.mainColor),
  };
}

export function led(context: Context): Draft {
  const { retrieveValueMethod, valueAttribute, ledColor } = context.settings;
  const how = retrieveValueMethod === 'timeseries' ? 'timeseries' : 'attribute';
  return {
    type: 'indicator',
    ...control(context),
    ...legacyReading(context, how, valueAttribute),
    color: hue(ledColor),
  };
}

export function status(context: Context): Draft {
  const [on, off] = [at(context.settings, 'onState'), at(context.settings, 'offState')];
  return {
    type: 'indicator',
    ...control(context),
    ...readingOf(context, 'boolean'),
    caption: on.showLabel === false ? undefined : words(on.label),
    onLabel: words(on.status),
    offLabel: words(off.status),
    color: chosen(at(on, 'background').color),
  };
}

function stepOf(decimals = 0): number {
  return Number(`1e-${decimals}`);
}

export function knob(context: Context): Draft {
  const { config, settings, omit } = context;
  return {
    type: 'slider',
    ...control(context),
    ...(settings.initialState ? readingOf(context, 'number') : legacyReading(context, 'rpc', '')),
    ...(settings.valueChange ? commandOf(at(settings.valueChange), omit) : legacyCommand(context)),
    min: number(settings.minValue),
    max: number(settings.maxValue),
    step: stepOf(decimalsOf(config.decimals)),
  };
}

export function slider(context: Context): Draft {
  const { settings, omit } = context;
  const decimals = decimalsOf(settings.valueDecimals);
  return {
    type: 'slider',
    ...control(context),
    ...readingOf(context, 'number'),
    ...commandOf(at(settings, 'valueChange'), omit),
    min: number(settings.tickMin),
    max: number(settings.tickMax),
    step: stepOf(decimals),
    unit: unitOf(settings.valueUnits, omit),
    decimals,
    color: chosen(settings.mainColor),
  };
}

export function stepper(context: Context): Draft {
  const { settings, omit } = context;
  const appearance = at(settings, 'appearance');
  const up = commandOf(at(settings, 'rightButtonClick'), omit);
  if (jsonText(up) !== jsonText(commandOf(at(settings, 'leftButtonClick'), omit)))
    omit('Lowering the value sends the same command as raising it.');
  return {
    type: 'slider',
    ...control(context),
    ...readingOf(context, 'number'),
    ...up,
    min: number(appearance.minValueRange),
    max: number(appearance.maxValueRange),
    step: Math.abs(number(appearance.valueStep) ?? 0) || undefined,
    unit: unitOf(appearance.valueUnits, omit),
    decimals: decimalsOf(appearance.valueDecimals),
  };
}

/** What is not JSON is sent as a string. */
function asJson(given: unknown): string {
  const typed = text(given);
  if (typed === undefined) return typeof given === 'object' && given ? jsonText(given) : '{}';
  try {
    JSON.parse(typed);
    return typed;
  } catch {
    return jsonText(typed);
  }
}

function legacyButton(context: Context): Draft<'button'> {
  const { buttonText, styleButton } = context.settings;
  const color = chosen(at(styleButton).bgColor);
  return { type: 'button', ...control(context), label: words(buttonText), color };
}

export function rpcButton(context: Context): Draft {
  const { settings } = context;
  return {
    ...legacyButton(context),
    ...rpcOf(text(settings.methodName) ?? 'rpcCommand', settings),
    twoWay: settings.oneWayElseTwoWay === false,
    sends: asJson(settings.methodParams),
  };
}

export function attributeButton(context: Context): Draft {
  const { entityAttributeType, entityParameters } = context.settings;
  return {
    ...legacyButton(context),
    target: entityAttributeType === 'SHARED_SCOPE' ? 'shared' : 'server',
    sends: asJson(entityParameters),
  };
}

/** A command button sends something. An action button only runs its `click` action. */
export function button(context: Context): Draft {
  const { typeName, settings, omit } = context;
  const { label, mainColor } = at(settings, 'appearance');
  const stored = { valueToData: { type: 'NONE' }, ...at(settings, 'onClickState') };
  return {
    type: 'button',
    ...control(context),
    ...(typeName === 'command_button' ? commandOf(stored, omit) : dataSources(context)),
    title: context.config.showTitle === false ? words(label) : undefined,
    label: words(label),
    color: chosen(mainColor),
  };
}
