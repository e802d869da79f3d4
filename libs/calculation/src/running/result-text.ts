import { type Uuid, type Values, valueToJson } from '@thornbill/model';
import type { Calculation, FieldEvent, Sample } from '../calculation.js';

export function valuesText(values: Values): string {
  return `{${Array.from(values, ([key, value]) => `${JSON.stringify(key)}:${valueToJson(value)}`).join()}}`;
}

/** As a device would upload them. */
export function samplesText(samples: readonly Sample[]): string {
  const texts = samples.map(({ ts, values }) =>
    ts === undefined ? valuesText(values) : `{"ts":${ts},"values":${valuesText(values)}}`,
  );
  return texts.length === 1 ? texts.join() : `[${texts.join()}]`;
}

/** The fields that an event's values have passed through. */
export function causesOf(event: FieldEvent): readonly Uuid[] {
  const cause = event.kind === 'values' && 'cause' in event.change ? event.change.cause : undefined;
  return cause?.fieldIds ?? [];
}

/** The fields that a result has passed through. They skip it, so that a loop runs each once. */
export function lineageOf(
  { field, event }: Pick<Calculation, 'field' | 'event'>,
  stemsFrom = causesOf(event),
): Uuid[] {
  return [...stemsFrom, field.definition.id];
}
