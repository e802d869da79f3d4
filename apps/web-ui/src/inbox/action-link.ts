import { dashboardPathOf } from '@thornbill/dashboards/link';
import type { Notice } from './unread.js';

export interface ActionLink {
  readonly text: string;
  /** A path of the console, or else an http or https URL. */
  readonly href: string;
}

/** As a template stores it. */
export interface ActionButton {
  enabled?: boolean | null;
  text?: string | null;
  linkType?: 'LINK' | 'DASHBOARD' | null;
  link?: string | null;
  dashboardId?: string | null;
  dashboardState?: string | null;
  setEntityIdInState?: boolean | null;
}

/** A browser reads `//host` and `/\host` as another site, and skips tabs and line breaks. */
const CONSOLE_PATH = /^\/(?![/\\\s])/;
const WEB_URL = /^https?:\/\//i;

export const isSafeLink = (href: string): boolean => CONSOLE_PATH.test(href) || WEB_URL.test(href);

/** Undefined without a button that is safe to follow. A device's data may have supplied the link. */
export function actionLinkOf({
  additionalConfig,
  info,
}: Pick<Notice, 'additionalConfig' | 'info'>): ActionLink | undefined {
  const button = additionalConfig?.actionButtonConfig as ActionButton | null | undefined;
  if (!button?.enabled) return undefined;
  const text = button.text || 'Open';
  if (button.linkType === 'DASHBOARD') {
    const path = dashboardPathOf(button, info);
    return path === undefined ? undefined : { text, href: path };
  }
  const href = button.link?.trim() ?? '';
  return isSafeLink(href) ? { text, href } : undefined;
}
