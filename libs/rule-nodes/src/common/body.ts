import { type JsonObject, parseJson, type RuleMessage } from '@thornbill/model';

/** A fresh copy of the body's members. Undefined if the body is not an object. */
export function membersOf({ data }: RuleMessage): JsonObject | undefined {
  const body = parseJson(data);
  return body instanceof Map ? body : undefined;
}
