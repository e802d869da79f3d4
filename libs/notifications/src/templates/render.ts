import { dashboardPathOf, type Subject } from '@thornbill/dashboards/link';
import type { Document } from '@thornbill/entities';
import { escapeForSlack } from '@thornbill/outbound';
import type { DeliveryMethod } from '../vocabulary.js';
import { type Escape, ESCAPES, fill, type Parameters } from './fill.js';
import type { Button, MethodTemplates } from './template.js';

/** What one recipient gets. Each part is already escaped for its method. */
export interface Content {
  readonly subject: string;
  readonly body: string;
  /** The inbox's icon and button, or the colour and button of a card for Teams. */
  readonly additionalConfig: Document | null;
}

export const BODY_ESCAPES: Readonly<Record<DeliveryMethod, Escape>> = {
  WEB: ESCAPES.text,
  EMAIL: ESCAPES.html,
  SMS: ESCAPES.text,
  SLACK: escapeForSlack,
  MICROSOFT_TEAMS: ESCAPES.markdown,
  WEBHOOK: ESCAPES.json,
};

export type MethodTemplate = NonNullable<MethodTemplates[DeliveryMethod]>;

export function render(
  template: MethodTemplate,
  parameters: Parameters,
  about?: Subject | null,
): Content {
  const { method } = template;
  const subject = 'subject' in template ? (template.subject ?? '') : '';
  return {
    subject: fill(subject, parameters, method === 'MICROSOFT_TEAMS' ? ESCAPES.markdown : undefined),
    body: fill(template.body, parameters, BODY_ESCAPES[method]),
    additionalConfig: extrasOf(template, parameters, about),
  };
}

function extrasOf(
  template: MethodTemplate,
  parameters: Parameters,
  about?: Subject | null,
): Document | null {
  if (template.method === 'MICROSOFT_TEAMS') {
    const { themeColor, button } = template;
    return { themeColor, button: button?.enabled ? cardButton(button, parameters, about) : null };
  }
  if (template.method !== 'WEB') return null;
  const { additionalConfig: extras } = template;
  if (!extras?.actionButtonConfig) return extras;
  return { ...extras, actionButtonConfig: filledButton(extras.actionButtonConfig, parameters) };
}

function filledButton(button: Button, parameters: Parameters): Button {
  const { text, link } = button;
  return {
    ...button,
    ...(text && { text: fill(text, parameters) }),
    ...(link && { link: fill(link, parameters, ESCAPES.link) }),
  };
}

/** With a whole URL, since it is opened outside the console. */
function cardButton(
  button: Button,
  parameters: Parameters,
  about?: Subject | null,
): Document | null {
  const { text, link, linkType } = filledButton(button, parameters);
  const path = (linkType === 'DASHBOARD' ? dashboardPathOf(button, about) : link) ?? '';
  const url = path.startsWith('/') ? `${parameters.get('baseUrl') ?? ''}${path}` : path;
  return /^https?:\/\//i.test(url) ? { text: text || 'Open', url } : null;
}
