import { type Account, apiJson, AUTHORITIES, type User, userKind } from '@thornbill/entities';
import { z } from 'zod';
import {
  document,
  entityFields,
  idOf,
  readOnly,
  reference,
  rightsFields,
  text,
  without,
} from '../rest/schemas.js';

const ACCOUNT_STATE = ['userCredentialsEnabled', 'userActivated', 'lastLoginTs'];

export const userSchema = z
  .object({
    ...entityFields,
    tenantId: reference,
    customerId: reference,
    email: z.email({ pattern: z.regexes.unicodeEmail }),
    name: readOnly(z.string()),
    authority: z.enum(AUTHORITIES),
    ...rightsFields,
    firstName: text,
    lastName: text,
    phone: text,
    // A client sends back the state that it read, which is not the user's to store.
    additionalInfo: document.transform(
      (info) =>
        info &&
        Object.fromEntries(Object.entries(info).filter(([key]) => !ACCOUNT_STATE.includes(key))),
    ),
  })
  .transform(without('name'));

export type UserJson = z.input<typeof userSchema>;

export function userJson(user: User): UserJson {
  return apiJson(userKind, user);
}

/** With the state of its account in `additionalInfo`. */
export function accountJson({ user, credentials }: Account): UserJson {
  const userActivated = credentials.passwordHash !== null;
  const additionalInfo = {
    ...user.additionalInfo,
    userCredentialsEnabled: userActivated && credentials.enabled,
    userActivated,
    lastLoginTs: credentials.lastLoginTime,
  };
  return userJson({ ...user, additionalInfo });
}

export const userNameSchema = z.object({
  id: reference,
  email: z.string(),
  firstName: text,
  lastName: text,
});

export type UserNameJson = z.input<typeof userNameSchema>;

/** In lists of users, unlike in an alarm, ThingsBoard gives an unset name as the empty text. */
export function listedUserJson({ id, email, firstName, lastName }: User): UserNameJson {
  return { id: idOf('USER', id), email, firstName: firstName ?? '', lastName: lastName ?? '' };
}
