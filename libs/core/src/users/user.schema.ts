import { apiJson, AUTHORITIES, type User, userKind } from '@thornbill/entities';
import { z } from 'zod';
import {
  document,
  entityFields,
  idOf,
  readOnly,
  reference,
  text,
  without,
} from '../rest/schemas.js';

export const userSchema = z
  .object({
    ...entityFields,
    tenantId: reference,
    customerId: reference,
    email: z.email({ pattern: z.regexes.unicodeEmail }),
    name: readOnly(z.string()),
    authority: z.enum(AUTHORITIES),
    readOnly: z.boolean().nullish(),
    firstName: text,
    lastName: text,
    phone: text,
    additionalInfo: document,
  })
  .transform(without('name'));

export type UserJson = z.input<typeof userSchema>;

export function userJson(user: User): UserJson {
  return apiJson(userKind, user);
}

export const userNameSchema = z.object({
  id: reference,
  email: z.string(),
  firstName: text,
  lastName: text,
});

export type UserNameJson = z.input<typeof userNameSchema>;

export function userNameJson({ id, email, firstName, lastName }: User): UserNameJson {
  return { id: idOf('USER', id), email, firstName, lastName };
}
