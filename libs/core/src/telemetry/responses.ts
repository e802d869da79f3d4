import { applyDecorators, Header } from '@nestjs/common';
import { ApiOkResponse } from '@nestjs/swagger';
import { type Value, valueToJson, valueToText } from '@thornbill/model';
import type { Attribute } from '@thornbill/telemetry';
import type { z } from 'zod';

/** A named key without data has one point with a null value. */
export type Series = ReadonlyMap<
  string,
  readonly { readonly ts: number; readonly value: Value | null }[]
>;

/** For a method that writes its own JSON, as `JSON.stringify` would change the numbers in it. */
export function ReturnsJsonText(schema: z.ZodType): MethodDecorator {
  return applyDecorators(
    Header('content-type', 'application/json; charset=utf-8'),
    ApiOkResponse({ standardSchema: schema }),
  );
}

export function seriesJson(series: Series, isTyped: boolean): string {
  const write = isTyped
    ? valueToJson
    : (value: Value): string => JSON.stringify(valueToText(value));
  const members = [...series].map(([key, points]) => {
    const elements = points.map(
      ({ ts, value }) => `{"ts":${ts},"value":${value === null ? 'null' : write(value)}}`,
    );
    return `${JSON.stringify(key)}:[${elements.join()}]`;
  });
  return `{${members.join()}}`;
}

export function attributesJson(attributes: readonly Attribute[]): string {
  const elements = attributes.map(
    ({ lastUpdateTs, key, value }) =>
      `{"lastUpdateTs":${lastUpdateTs},"key":${JSON.stringify(key)},"value":${valueToJson(value)}}`,
  );
  return `[${elements.join()}]`;
}
