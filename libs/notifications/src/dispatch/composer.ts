import { displayNameOf } from '@thornbill/entities';
import { BadInputError, deriveId } from '@thornbill/model';
import type { Notification } from '../notification.js';
import type { NotificationRequest } from '../requests/request.js';
import { isWanted } from '../settings/preferences.js';
import type { NotificationTarget } from '../targets/target.js';
import { eventParameters, setRecipient } from '../templates/parameters.js';
import { type Content, type MethodTemplate, render } from '../templates/render.js';
import type { TemplateContent } from '../templates/template.js';
import { subjectNameOf, topicOf } from '../triggers/info.js';
import { USER_METHODS } from '../vocabulary.js';
import type { Recipient } from './recipients.js';

/** A notification that is not stored yet. */
export interface Draft {
  readonly notification: Notification;
  /** Absent if it is never to be summed up with others. */
  readonly storm?: Storm | undefined;
  /** To be sent when its alarm clears, unless it ends up in a digest. */
  readonly followUp?: Notification | undefined;
}

export interface Storm {
  /** The rule, or else the template. */
  readonly sourceId: string;
  readonly sourceName: string;
  readonly topic: string;
  /** The template's own, for a webhook. */
  readonly digestBody: string | undefined;
}

type Addressee = Pick<Notification, 'recipientId' | 'recipientName'>;

const NOTHING: Content = { subject: '', body: '', additionalConfig: null };
const MAX_ABOUT_LENGTH = 300;

/** Makes the notifications of one request. */
export class Composer {
  private readonly parameters: Map<string, string>;
  private readonly topic: string;
  private readonly about: string;

  constructor(
    private readonly request: NotificationRequest,
    private readonly template: TemplateContent,
    private readonly context: {
      ruleName?: string | undefined;
      baseUrl: string;
      isMuted: boolean;
      now: number;
    },
  ) {
    const { info } = request;
    this.parameters = eventParameters(info, context.baseUrl);
    this.topic = info ? topicOf(info) : '';
    const about = [info && subjectNameOf(info), this.topic].filter(Boolean).join(': ');
    this.about = (about || context.ruleName || template.name || '')
      .slice(0, MAX_ABOUT_LENGTH)
      .toWellFormed();
  }

  forUser(user: Recipient): Draft[] {
    const { notificationType, configuration } = this.template;
    const addressee = { recipientId: user.id, recipientName: displayNameOf(user) };
    setRecipient(this.parameters, user);
    return USER_METHODS.flatMap((method) => {
      const template = configuration.deliveryMethodsTemplates[method];
      if (!template?.enabled) return [];
      const notification = this.made(addressee, template);
      if (isWanted(user.preferences, notificationType, method)) return this.draftOf(notification);
      const error = 'The user has turned these notifications off';
      return { notification: { ...notification, ...unsent('SKIPPED', error) } };
    });
  }

  /** A line in the log for a target whose chosen users are all gone, since a page is lost there. */
  forNobody({ id, name, configuration }: NotificationTarget): Draft[] {
    const filter = configuration.type === 'PLATFORM_USERS' ? configuration.usersFilter.type : '';
    if (filter !== 'USER_LIST' && filter !== 'CUSTOMER_USERS') return [];
    const failed = { ...NOTHING, ...unsent('FAILED', 'The target has no users') };
    return USER_METHODS.flatMap((method) => {
      const template = this.template.configuration.deliveryMethodsTemplates[method];
      if (!template?.enabled) return [];
      const made = this.made({ recipientId: id, recipientName: name }, template);
      return { notification: { ...made, ...failed } };
    });
  }

  forChannel({ id, name, configuration: { type } }: NotificationTarget): Draft[] {
    const template =
      type === 'PLATFORM_USERS'
        ? undefined
        : this.template.configuration.deliveryMethodsTemplates[type];
    if (!template?.enabled) return [];
    const addressee = { recipientId: id, recipientName: name };
    setRecipient(this.parameters, name);
    if (template.method !== 'WEBHOOK') return [this.draftOf(this.made(addressee, template))];

    const { clearedBody, digestBody } = template;
    const { alarmId, info } = this.request;
    // The follow-up of an earlier message says so, and `body` would raise the alarm again.
    if (clearedBody && info?.cleared === true) return [];
    const { notification, storm } = this.draftOf(this.made(addressee, template));
    const draft = {
      notification,
      storm: storm && digestBody ? { ...storm, digestBody } : undefined,
    };
    if (!clearedBody || alarmId === null || notification.state !== 'PENDING') return [draft];
    const cleared = new Map([
      ...this.parameters,
      ['action', 'cleared'],
      ['alarmStatus', 'CLEARED'],
    ]);
    const word = this.made(addressee, { ...template, body: clearedBody }, cleared);
    const waiting = {
      id: deriveId(word.id, 'cleared'),
      about: `${word.about}, cleared`,
      dueAt: null,
    };
    return [
      { ...draft, followUp: { ...word, ...waiting, state: word.error ? 'FAILED' : 'WAITING' } },
    ];
  }

  private draftOf(notification: Notification): Draft {
    const { info, ruleId, templateId } = this.request;
    const isGoingOut = notification.state === 'SENT' || notification.state === 'PENDING';
    if (info === null || !isGoingOut || this.template.configuration.neverDigest)
      return { notification };
    const sourceName = this.context.ruleName ?? this.template.name ?? '';
    const sourceId = ruleId ?? templateId ?? sourceName;
    return {
      notification,
      storm: { sourceId, sourceName, topic: this.topic, digestBody: undefined },
    };
  }

  private made(
    addressee: Addressee,
    template: MethodTemplate,
    parameters = this.parameters,
  ): Notification {
    const { id: requestId, tenantId, alarmId } = this.request;
    const { now, isMuted } = this.context;
    const { method } = template;
    const notification: Notification = {
      ...{
        id: deriveId(requestId, addressee.recipientId, method),
        createdTime: now,
        tenantId,
        requestId,
      },
      ...{ type: this.template.notificationType, method, ...addressee, about: this.about, alarmId },
      ...{
        attempts: 0,
        isHeldUp: false,
        error: null,
        digestId: null,
        digestCount: null,
        ...NOTHING,
      },
      ...(method === 'WEB'
        ? { state: 'SENT', inboxStatus: 'SENT', dueAt: null, sentTime: now }
        : { state: 'PENDING', inboxStatus: null, dueAt: now, sentTime: null }),
    };
    try {
      return {
        ...notification,
        ...render(template, parameters, this.request.info),
        ...(isMuted && unsent('MUTED')),
      };
    } catch (error) {
      if (!(error instanceof BadInputError)) throw error;
      return { ...notification, ...unsent('FAILED', error.message) };
    }
  }
}

export function unsent(
  state: Notification['state'],
  error: string | null = null,
): Partial<Notification> {
  return { state, error, inboxStatus: null, dueAt: null, sentTime: null };
}
