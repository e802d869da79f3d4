import { type RuleMessage } from '@thornbill/model';
import {
  type NodeBehaviour,
  type Outcome,
  RuleNode,
  SUCCESS,
  success,
} from '@thornbill/rule-engine';
import { z } from 'zod';
import { expand } from '../common/patterns.js';
import { textField } from '../configuration-fields.js';

const configuration = z.object({
  ...{
    fromTemplate: textField.describe('The sender. A pattern.'),
    toTemplate: textField.describe('The recipients, separated by commas. A pattern.'),
    ccTemplate: textField.describe('The recipients of a copy. A pattern.'),
    bccTemplate: textField.describe('The recipients of a blind copy. A pattern.'),
  },
  ...{
    subjectTemplate: textField.describe('The subject. A pattern.'),
    bodyTemplate: textField.describe('The body. A pattern.'),
    isHtmlTemplate: textField.describe('With `dynamic`, a pattern that gives `true` for HTML.'),
  },
  mailBodyType: z.coerce
    .string()
    .optional()
    .describe('`true` for HTML, `false` for plain text, or `dynamic`.'),
});

const escapeHtml = (text: string): string =>
  text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
const oneLine = (text: string): string => text.replace(/[\r\n]+/g, ' ');

@RuleNode({
  type: 'org.thingsboard.rule.engine.mail.TbMsgToEmailNode',
  name: 'to email',
  category: 'TRANSFORMATION',
  description: 'Makes a `SEND_EMAIL` message from templates, for the send email node.',
  labels: SUCCESS.labels,
  configuration,
  defaults: {
    fromTemplate: 'info@example.com',
    toTemplate: '${userEmail}',
    subjectTemplate: 'News from ${deviceName}',
    bodyTemplate: '${deviceName} sent $[*]',
    mailBodyType: 'false',
  },
})
export class ToEmail implements NodeBehaviour {
  constructor(private readonly settings: z.output<typeof configuration>) {}

  onMessage(message: RuleMessage): Outcome {
    const { settings } = this;
    const header = (template: string): string | null =>
      template ? expand(template, message, oneLine) : null;
    const choice =
      settings.mailBodyType === 'dynamic'
        ? expand(settings.isHtmlTemplate, message)
        : settings.mailBodyType;
    const html = choice?.toLowerCase() === 'true';
    const { images } = message.metadata;
    const email = {
      from: header(settings.fromTemplate),
      to: header(settings.toTemplate),
      cc: header(settings.ccTemplate),
      bcc: header(settings.bccTemplate),
      subject: header(settings.subjectTemplate),
      body: expand(settings.bodyTemplate, message, html ? escapeHtml : undefined),
      html,
      images: images ? (JSON.parse(images) as unknown) : null,
    };
    return success({ ...message, type: 'SEND_EMAIL', data: JSON.stringify(email) });
  }
}
