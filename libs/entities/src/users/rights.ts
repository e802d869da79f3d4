export const ROLES = ['VIEWER', 'OPERATOR', 'FULL'] as const;

export type Role = (typeof ROLES)[number];

/** How much of what its authority allows a user or an API key may do. */
export interface Rights {
  /** May read, and change nothing. */
  readonly readOnly: boolean;
  /** Is read-only, but for handling alarms, calling devices and using dashboards' controls. */
  readonly mayOperate: boolean;
}

/** What is absent is left as it is, so that a client that knows nothing of it does not lift it. */
export type RightsDraft = { readonly [Right in keyof Rights]?: boolean | null | undefined };

export function rightsOf(role: Role): Rights {
  return { readOnly: role !== 'FULL', mayOperate: role === 'OPERATOR' };
}

export function roleOf({ readOnly, mayOperate }: Rights): Role {
  return mayOperate ? 'OPERATOR' : readOnly ? 'VIEWER' : 'FULL';
}

export function savedRights(draft: RightsDraft, old: Rights = rightsOf('FULL')): Rights {
  const mayOperate = draft.mayOperate ?? (old.mayOperate && draft.readOnly !== false);
  return { readOnly: mayOperate || (draft.readOnly ?? old.readOnly), mayOperate };
}

export function lesserRights(first: Rights, second: Rights): Rights {
  const rank = (rights: Rights): number => ROLES.indexOf(roleOf(rights));
  return rightsOf(roleOf(rank(first) < rank(second) ? first : second));
}
