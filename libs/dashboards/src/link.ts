// Links into a dashboard. This has an entry of its own, so that a link needs none of the schemas.

/** The address's `state`, as ThingsBoard writes it: the steps by which a viewer came, in Base64. */
export function encodeTrail(steps: readonly object[]): string {
  return btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(steps))));
}

/** A notification's button. */
export interface DashboardButton {
  readonly dashboardId?: string | null | undefined;
  readonly dashboardState?: string | null | undefined;
  readonly setEntityIdInState?: boolean | null | undefined;
}

/** What the notification is about. An alarm's rule may name a dashboard. */
export interface Subject {
  readonly dashboardId?: { readonly id: string } | null | undefined;
  readonly stateEntityId?: object | null | undefined;
}

/** Undefined if neither names a dashboard. */
export function dashboardPathOf(
  button: DashboardButton,
  subject: Subject | null | undefined,
): string | undefined {
  const dashboardId = button.dashboardId || subject?.dashboardId?.id;
  if (!dashboardId) return undefined;
  const path = `/dashboards/${encodeURIComponent(dashboardId)}`;
  const id = button.dashboardState || undefined;
  const entityId = (button.setEntityIdInState && subject?.stateEntityId) || undefined;
  if (id === undefined && entityId === undefined) return path;
  return `${path}?state=${encodeURIComponent(encodeTrail([{ id, params: { entityId } }]))}`;
}
